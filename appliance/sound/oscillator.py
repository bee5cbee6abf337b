"""A sine that no control value can make click, hiss or pass its ceiling."""

import math

import numpy as np
from numpy.typing import NDArray

Curve = NDArray[np.float64]

LOWEST_CENTS, HIGHEST_CENTS = -5700.0, 3900.0  # C0 to C8, from A4
STEP_S = 0.0005  # controls are followed at about this pace, and joined by straight lines


class Glide:
    """Follows a control at a limited speed, through a lag that rounds the corners."""

    def __init__(self, most_per_s: float, lag_s: float) -> None:
        self._most_per_s, self._lag_s = most_per_s, lag_s
        self.value = self._limited = 0.0

    def jump(self, value: float) -> None:
        self.value = self._limited = value

    def follow(self, targets: list[float], step_s: float, low: float, high: float) -> list[float]:
        """The present value, then one for each target. NaN leaves the control where it is."""
        most, share = self._most_per_s * step_s, -math.expm1(-step_s / self._lag_s)
        value, limited = self.value, self._limited
        values = [value]
        for target in targets:
            if not math.isnan(target):
                limited += min(max(min(max(target, low), high) - limited, -most), most)
            value += share * (limited - value)
            values.append(value)
        # The lag alone would approach silence for ever.
        self.value, self._limited = value if abs(value) > 1e-7 else 0.0, limited
        return values


class Oscillator:
    LAG_S = 0.001  # what the glides add; whoever predicts should look this much further

    def __init__(self, rate_hz: int, ceiling_db: float) -> None:
        self._rate_hz, self._peak = rate_hz, 10 ** (ceiling_db / 20)
        self._highest_cents = min(HIGHEST_CENTS, 1200 * math.log2(0.45 * rate_hz / 440))
        self._pitch = Glide(60_000, self.LAG_S)  # an octave in 20 ms
        self._volume = Glide(80, self.LAG_S)  # silence to full in 12 ms
        self._phase_rad = 0.0

    def steps(self, count: int) -> int:
        """How many control values a block of this many samples takes."""
        return math.ceil(count / self._rate_hz / STEP_S)

    def cut(self) -> None:
        """The sound has stopped outside, so the next block rises from silence."""
        self._volume.jump(0)

    def render(self, pitch_cents: Curve, volume: Curve, count: int) -> NDArray[np.float32]:
        """The controls are evenly spaced, and the last belongs to the end of the block."""
        step_s = count / self._rate_hz / len(volume)
        if self._volume.value == 0 and math.isfinite(pitch_cents[0]):
            # A new note starts on its pitch, without a swoop from the last one.
            self._pitch.jump(min(max(pitch_cents[0], LOWEST_CENTS), self._highest_cents))
        cents = self._pitch.follow(pitch_cents.tolist(), step_s, LOWEST_CENTS, self._highest_cents)
        levels = self._volume.follow(volume.tolist(), step_s, 0, 1)
        places, knots = np.arange(1, count + 1) * (len(volume) / count), np.arange(len(levels))
        turns_rad = np.exp2(np.array(cents) / 1200) * (2 * math.pi * 440 / self._rate_hz)
        phases_rad = self._phase_rad + np.interp(places, knots, turns_rad).cumsum()
        self._phase_rad = phases_rad[-1] % (2 * math.pi)
        samples = self._peak * np.interp(places, knots, levels) * np.sin(phases_rad)
        return np.asarray(samples, np.float32)
