"""The newest motion, and the time at which a block will sound, become that block."""

import math

import numpy as np
from numpy.typing import NDArray

from appliance.instrument.field import volume
from appliance.instrument.motion import Motion
from appliance.instrument.prediction import advance
from appliance.settings import Settings
from appliance.sound.oscillator import Oscillator
from appliance.vision.hands import DROPOUT_S

FADE_IN_S, FADE_OUT_S = 0.3, 0.02
# Prediction stops this many frame intervals after a motion arrived, if no newer one has.
PATIENCE = 1.25


class Renderer:
    def __init__(self, settings: Settings, rate_hz: int) -> None:
        self._rate_hz = rate_hz
        self._oscillator = Oscillator(rate_hz, settings.sound.ceiling_db)
        self._motion: Motion | None = None  # the last that had both hands
        self._stale_s = -math.inf
        self._fresh = False
        self._delay_s: float | None = None  # usual time from capture to a motion's first sample
        self._gate = 0.0

    def accept(self, motion: Motion, arrival_s: float) -> None:
        numbers = (
            motion.time_s,
            motion.interval_s,
            motion.lead_s,
            *motion.pitch_cents,
            *motion.height,
        )
        if not motion.tracked:
            self.hush()
        elif math.isfinite(sum(numbers)):
            self._fresh = self._motion is None or motion.time_s != self._motion.time_s
            self._motion = motion
            self._stale_s = arrival_s + max(DROPOUT_S, 0.5 * motion.interval_s) + motion.interval_s

    def hush(self) -> None:
        """Fade out, until the next motion."""
        self._stale_s = -math.inf

    def restart(self) -> None:
        """The device ran dry, so the next block rises from silence."""
        self._oscillator.cut()

    def render(self, now_s: float, sound_s: float, count: int) -> NDArray[np.float32]:
        """`now_s` is on the clock of arrivals, and `sound_s` on that of the frames."""
        motion, wanted = self._motion, now_s < self._stale_s
        if motion is None:
            return np.zeros(count, np.float32)
        steps = self._oscillator.steps(count)
        into_s = np.arange(1, steps + 1) * (count / self._rate_hz / steps)
        gates = self._gate + into_s / (FADE_IN_S if wanted else -FADE_OUT_S)
        gates = np.minimum(np.maximum(gates, 0), 1)
        self._gate = gates[-1]
        ahead_s = self._ahead_s(motion, sound_s - motion.time_s, into_s)
        with np.errstate(all="ignore"):  # the oscillator bounds whatever comes of absurd numbers
            levels = volume(advance(motion.height, ahead_s)) * gates * gates * (3 - 2 * gates)
            return self._oscillator.render(advance(motion.pitch_cents, ahead_s), levels, count)

    def _ahead_s(
        self, motion: Motion, age_s: float, into_s: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """How far to carry the motion: up to the moment of sounding, or a steady time short of it."""
        if self._fresh or self._delay_s is None:
            usual_s = age_s if self._delay_s is None else self._delay_s
            self._delay_s = usual_s + 0.05 * min(max(age_s - usual_s, -0.05), 0.05)
            self._fresh = False
        delay_s = self._delay_s + Oscillator.LAG_S
        short_s = max(delay_s + motion.interval_s / 2 - motion.lead_s, 0)
        furthest_s = min(delay_s + PATIENCE * motion.interval_s - short_s, 2 * motion.lead_s)
        ahead_s = into_s + (age_s + Oscillator.LAG_S - short_s)
        return np.minimum(np.maximum(ahead_s, 0), furthest_s)
