"""A level that changes along a straight line, so that no setting can click."""

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float64]

RAMP_S = 0.03
RISE_S = 2.0  # long enough to take the headphones off


class Ramp:
    """A value that moves linearly to its target over `RAMP_S`."""

    def __init__(self, value: float, rate_hz: int) -> None:
        self.length = round(RAMP_S * rate_hz)
        self.jump(value)

    def jump(self, value: float) -> None:
        self.value = self.target = value
        self.left = 0  # samples until the target is reached

    def set_target(self, target: float) -> None:
        if target != self.target:
            self.target, self.left = target, self.length

    def take(self, count: int) -> float | Samples:
        """The values for the next samples, or one float while it is steady, which is cheaper."""
        if not self.left:
            return self.value
        to_go = np.maximum(np.arange(self.left - 1, self.left - 1 - count, -1), 0) / self.left
        values = self._between(to_go)
        self.value, self.left = float(values[-1]), max(self.left - count, 0)
        return values

    def _between(self, to_go: Samples) -> Samples:
        return self.target + (self.value - self.target) * to_go


class GainRamp(Ramp):
    """An amplitude above zero, which falls at once but rises slowly, and evenly in decibels."""

    def __init__(self, value: float, rate_hz: int) -> None:
        super().__init__(value, rate_hz)
        self._rise_length = round(RISE_S * rate_hz)

    def set_target(self, target: float) -> None:
        if target != self.target:
            self.target = target
            self.left = self._rise_length if target > self.value else self.length

    def _between(self, to_go: Samples) -> Samples:
        if self.target > self.value:
            return self.target * (self.value / self.target) ** to_go
        return super()._between(to_go)
