"""Gives the phase and level at each sample, smoothed so that no control value can click."""

import functools
import math
from typing import NamedTuple

import numpy as np

from appliance.sound.ramp import Samples

LOWEST_CENTS, HIGHEST_CENTS = -6000.0, 4100.0  # from A4: C0 to C8 at any reference pitch
STEP_S = 0.0005  # controls are followed at about this pace, and joined by straight lines
LAG_S = 0.001  # the delay that the slew limiters add, which prediction must make up


class SlewLimiter:
    """Follows a control at a limited speed, through a low-pass filter that rounds the corners."""

    def __init__(self, max_per_s: float, low: float, high: float) -> None:
        self._max_per_s, self._low, self._high = max_per_s, low, high
        self.value = self._limited = 0.0

    def jump(self, value: float) -> None:
        self.value = self._limited = min(max(value, self._low), self._high)

    def follow(self, targets: list[float], step_s: float) -> list[float]:
        """The present value, then one for each target. NaN leaves the control where it is."""
        most, share = self._max_per_s * step_s, -math.expm1(-step_s / LAG_S)
        value, limited, low, high = self.value, self._limited, self._low, self._high
        values = [value]
        for target in targets:
            away = (low if target < low else high if target > high else target) - limited
            if -most <= away <= most:
                limited += away
            elif not math.isnan(away):
                limited += math.copysign(most, away)
            value += share * (limited - value)
            values.append(value)
        # The lag alone would approach silence for ever.
        self.value, self._limited = value if abs(value) > 1e-7 else 0.0, limited
        return values


class OscillatorBlock(NamedTuple):
    """One block of phases and levels. The lists hold the controls at its start and each step."""

    phases_rad: Samples
    levels: Samples
    preview_levels: Samples | None
    pitches_cents: list[float]
    volumes: list[float]


class Oscillator:
    """Holds the running phase, and the slew limiters of pitch, volume and preview."""

    def __init__(self, rate_hz: int) -> None:
        self._rate_hz = rate_hz
        highest_cents = min(HIGHEST_CENTS, 1200 * math.log2(0.45 * rate_hz / 440))
        self._pitch = SlewLimiter(60_000, LOWEST_CENTS, highest_cents)  # an octave in 20 ms
        self._volume = SlewLimiter(80, 0, 1)  # silence to full in 12 ms
        self._preview = SlewLimiter(80, 0, 1)
        self._phase_rad = 0.0

    def steps_s(self, count: int) -> list[float]:
        """The times into a block of this many samples at which it takes control values."""
        return _grid(count, self._rate_hz, 2)[0]

    def cut(self) -> None:
        """Call this after an underrun, so that the next block fades in from silence."""
        self._volume.jump(0)
        self._preview.jump(0)

    def generate(
        self, pitches_cents: list[float], volumes: list[float], previews: list[float] | None, n: int
    ) -> OscillatorBlock:
        """A block of `n` samples, from a value of each control for each of `steps_s(n)`."""
        previewing = bool(self._preview.value or (previews and any(previews)))
        steps_s, places, knots = _grid(n, self._rate_hz, 3 if previewing else 2)
        if not (self._volume.value or self._preview.value) and math.isfinite(pitches_cents[0]):
            # A new note starts on its pitch, without a swoop from the last one.
            self._pitch.jump(pitches_cents[0])
        pitches_cents = self._pitch.follow(pitches_cents, steps_s[0])
        volumes = self._volume.follow(volumes, steps_s[0])
        a4_rad = math.tau * 440 / self._rate_hz
        values = [a4_rad * 2.0 ** (cents / 1200.0) for cents in pitches_cents] + volumes
        if previewing:
            values += self._preview.follow(previews or [0.0] * len(steps_s), steps_s[0])
        # The curves lie end to end, since one call to interp is nearly three times as fast as
        # three.
        curves = np.interp(places, knots, values)
        curves[0] += self._phase_rad
        phases_rad = np.add.accumulate(curves[:n])
        self._phase_rad = phases_rad.item(-1) % math.tau
        preview_levels = curves[2 * n :] if previewing else None
        return OscillatorBlock(
            phases_rad, curves[n : 2 * n], preview_levels, pitches_cents, volumes
        )


@functools.lru_cache(maxsize=16)
def _grid(count: int, rate_hz: int, curves: int) -> tuple[list[float], Samples, Samples]:
    """When each step ends, where each curve's samples lie among the values, and their numbers."""
    steps = math.ceil(count / rate_hz / STEP_S)
    steps_s = [step * (count / rate_hz / steps) for step in range(1, steps + 1)]
    places = np.arange(1, count + 1, dtype=np.float64) * (steps / count)
    knots = np.arange(curves * (steps + 1), dtype=np.float64)
    return steps_s, np.add.outer(knots[:: steps + 1], places).ravel(), knots
