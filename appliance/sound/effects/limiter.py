"""A look-ahead limiter, which keeps a sound within 1 without clipping it."""

import math

import numpy as np

from appliance.sound.ramp import Samples

HOLD_S, RELEASE_S = 0.07, 0.25  # the hold outlasts a cycle of C0, so a steady note is not bent
# A peak this near the held one renews the hold. The release takes many pieces to meet a lower one.
NEAR = 0.9


class Limiter:
    """Holds the recent peak and one piece of sound, which it returns one piece late."""

    def __init__(self, rate_hz: int, silence: Samples) -> None:
        """`silence` has a piece's shape. Left and right get the same gain."""
        piece = silence.shape[-1]
        self._piece_s, self._silence = piece / rate_hz, silence
        self._turn = np.sin(np.arange(1, piece + 1) * (math.pi / 2 / piece)) ** 2
        self.clear()

    def clear(self) -> None:
        self._waiting: Samples = self._silence
        self._peak, self._held_s = 1.0, 0.0

    def limit(self, samples: Samples) -> Samples:
        before, peak = self._peak, float(np.maximum.reduce(np.abs(samples), None))
        self._held_s = 0.0 if peak > NEAR * before else self._held_s + self._piece_s
        if self._held_s > HOLD_S:
            self._peak *= math.exp(-self._piece_s / RELEASE_S)
        self._peak = max(self._peak, peak, 1.0)
        due, self._waiting = self._waiting, samples
        if self._peak == before:
            return due if before == 1 else due / before
        return due * (1 / before + (1 / self._peak - 1 / before) * self._turn)
