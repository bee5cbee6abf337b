"""Durations counted in bins 2% wide: percentiles of any run, in fixed memory."""

import math
from array import array
from bisect import bisect_left
from itertools import accumulate

SHORTEST_S = 1e-5
GROWTH = 1.02
BINS = 640  # to 3 seconds


class Histogram:
    """Counts of durations in logarithmic bins."""

    def __init__(self) -> None:
        self._counts = array("I", [0]) * BINS

    def add(self, duration_s: float) -> None:
        index = math.ceil(math.log(max(duration_s / SHORTEST_S, 1), GROWTH))
        index = min(index, BINS - 1)
        self._counts[index] = (self._counts[index] + 1) % 2**32  # months of play would overflow

    def since(self, earlier: "Histogram") -> "Histogram":
        added = Histogram()
        pairs = zip(self._counts, earlier._counts, strict=True)
        added._counts = array("I", ((now - then) % 2**32 for now, then in pairs))
        return added

    def percentile_s(self, percent: float) -> float:
        """The percentile, rounded up to its bin's edge. NaN if nothing was counted."""
        running = list(accumulate(self._counts))
        if not running[-1]:
            return math.nan
        return SHORTEST_S * GROWTH ** bisect_left(running, running[-1] * percent / 100)
