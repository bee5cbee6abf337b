"""The newest motion, and the time at which a block will sound, become that block."""

import math

import numpy as np
from numpy.typing import NDArray

from appliance.instrument.field import volume
from appliance.instrument.forecast import Forecast
from appliance.instrument.motion import Motion, State
from appliance.settings import Settings
from appliance.sound.oscillator import Oscillator
from appliance.vision.hands import DROPOUT_S

FADE_IN_S, FADE_OUT_S = 0.3, 0.02
LARGEST = 1e12  # no real motion holds such a number, and smaller ones cannot overflow


class Renderer:
    """It works as hard in silence as in play, so a slow board's underruns come before the music."""

    def __init__(self, settings: Settings, rate_hz: int) -> None:
        self._rate_hz = rate_hz
        self._oscillator = Oscillator(rate_hz, settings.sound.ceiling_db)
        self._forecast = Forecast(Motion(0, 0, State.NO_HANDS))
        self._stale_s = -math.inf
        self._gate = 0.0

    def accept(self, motion: Motion, arrival_s: float) -> None:
        numbers = (motion.time_s, motion.interval_s, motion.lead_s)
        if not motion.tracked:
            self.hush()
        elif math.hypot(*numbers, *motion.pitch_cents, *motion.height) < LARGEST:
            if self._gate == 0:
                self._forecast = Forecast(motion)
            self._forecast.accept(motion)
            self._stale_s = arrival_s + max(DROPOUT_S, 0.5 * motion.interval_s) + motion.interval_s

    def hush(self) -> None:
        """Fade out, until the next motion."""
        self._stale_s = -math.inf

    def restart(self) -> None:
        """The device ran dry, so the next block rises from silence."""
        self._oscillator.cut()

    def render(self, now_s: float, sound_s: float, count: int) -> NDArray[np.float32]:
        """`now_s` is on the clock of arrivals, and `sound_s` on that of the frames."""
        steps = self._oscillator.steps(count)
        into_s = np.arange(1, steps + 1, dtype=np.float64) * (count / self._rate_hz / steps)
        gates = self._gate + into_s / (FADE_IN_S if now_s < self._stale_s else -FADE_OUT_S)
        gates = np.minimum(np.maximum(gates, 0), 1)
        self._gate = gates[-1]
        cents, heights = self._forecast.at(sound_s + Oscillator.LAG_S, into_s)
        levels = volume(heights) * gates * gates * (3 - 2 * gates)
        return self._oscillator.render(cents, levels, count)
