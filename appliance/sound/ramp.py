"""A level that changes along a straight line, so that no setting can click."""

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float64]

RAMP_S = 0.03
RISE_S = 2.0  # long enough to take the headphones off


class Ramp:
    def __init__(self, value: float, rate_hz: int) -> None:
        self.length = round(RAMP_S * rate_hz)
        self.jump(value)

    def jump(self, value: float) -> None:
        self.value = self.goal = value
        self.left = 0  # samples until the goal

    def aim(self, goal: float) -> None:
        if goal != self.goal:
            self.goal, self.left = goal, self.length

    def take(self, count: int) -> float | Samples:
        """For the next samples: one number while it is steady, which costs next to nothing."""
        if not self.left:
            return self.value
        to_go = np.maximum(np.arange(self.left - 1, self.left - 1 - count, -1), 0) / self.left
        values = self._between(to_go)
        self.value, self.left = float(values[-1]), max(self.left - count, 0)
        return values

    def _between(self, to_go: Samples) -> Samples:
        return self.goal + (self.value - self.goal) * to_go


class Level(Ramp):
    """An amplitude above zero, which falls at once but rises slowly, and evenly in decibels."""

    def __init__(self, value: float, rate_hz: int) -> None:
        super().__init__(value, rate_hz)
        self._rise_length = round(RISE_S * rate_hz)

    def aim(self, goal: float) -> None:
        if goal != self.goal:
            self.goal, self.left = goal, self._rise_length if goal > self.value else self.length

    def _between(self, to_go: Samples) -> Samples:
        if self.goal > self.value:
            return self.goal * (self.value / self.goal) ** to_go
        return super()._between(to_go)
