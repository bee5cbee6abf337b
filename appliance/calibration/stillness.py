"""Detects when the possible hands in view hold still, and averages each over that time."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from appliance.vision.hands import AnyHand, Hands
from appliance.vision.layout import Points, Reaches, centroid, extent

HOLD_S = 1.0
# A hold needs several network runs, since the first may have seen the hand still moving.
MIN_RUNS = 3
# A still hand may tremble this much, in pixels and as a share of its size. It must not drift: the
# means of the two halves of a hold must agree to a quarter of this.
TREMOR_PX, TREMOR_SHARE = 12.0, 0.08
MISSING_S = 0.25  # a blob that the tracker loses for longer counts as a new one
SAMPLE_S = 1 / 35  # more samples would add work and no accuracy


class Sample(NamedTuple):
    time_s: float
    runs: int  # how many times the network has answered so far
    points: Points
    centre: complex
    hand: AnyHand
    extent: Reaches


class HeldBlob(NamedTuple):
    """The samples of one blob over the time for which it held still."""

    samples: tuple[Sample, ...]

    @property
    def centre(self) -> complex:
        return complex(np.mean([sample.centre for sample in self.samples]))

    @property
    def size(self) -> float:
        return float(np.mean([sample.hand.size for sample in self.samples]))

    @property
    def palm_share(self) -> float:
        return float(np.mean([sample.hand.palm_share for sample in self.samples]))

    @property
    def whole(self) -> bool:
        return sum(sample.hand.whole for sample in self.samples) > 0.8 * len(self.samples)

    @property
    def extent(self) -> Reaches:
        return np.asarray(np.median([sample.extent for sample in self.samples], axis=0))


class Blob:
    """The recent samples of one object that may be a hand, back to its last movement."""

    def __init__(self, hold_s: float) -> None:
        self._hold_s = hold_s
        self._samples: deque[Sample] = deque()

    @property
    def last(self) -> Sample:
        return self._samples[-1]

    def add(self, new: Sample) -> None:
        samples = self._samples
        strays = [n for n, old in enumerate(samples) if _difference([old], [new]) > 1]
        for _ in range(strays[-1] + 1 if strays else 0):
            samples.popleft()
        samples.append(new)
        while len(samples) > 1 and self._enough_since(samples[1]):
            samples.popleft()

    def _enough_since(self, first: Sample) -> bool:
        last = self.last
        return last.time_s - first.time_s >= self._hold_s and last.runs - first.runs >= MIN_RUNS

    def held(self) -> HeldBlob | None:
        samples = tuple(self._samples)
        if not self._enough_since(samples[0]):
            return None
        if _difference(samples[: len(samples) // 2], samples[len(samples) // 2 :]) > 0.25:
            return None
        # The first samples are dropped, since they may come from the end of the movement.
        return HeldBlob(
            tuple(s for s in samples[len(samples) // 4 :] if s.runs > samples[0].runs + 1)
        )


def _difference(some: Sequence[Sample], others: Sequence[Sample]) -> float:
    """How far apart the means of two groups of samples are, in units of the allowed tremor."""
    (centre, size), (other_centre, other_size) = (
        (sum(s.centre for s in group) / len(group), sum(s.hand.size for s in group) / len(group))
        for group in (some, others)
    )
    return max(abs(centre - other_centre) / TREMOR_PX, abs(size / other_size - 1) / TREMOR_SHARE)


class StillnessDetector:
    """Follows each blob from frame to frame by its position."""

    def __init__(self, hold_s: float = HOLD_S) -> None:
        self._hold_s = hold_s
        self._blobs: list[Blob] = []
        self._sampled_s = -np.inf
        self.runs = 0

    def update(self, hands: Hands) -> list[Blob] | None:
        """Returns the blobs in view, or None for a frame that is skipped."""
        self.runs += hands.looked
        if 0 <= hands.time_s - self._sampled_s < SAMPLE_S:
            return None
        self._sampled_s = hands.time_s
        known, seen = self._blobs, []
        for polygon, hand in zip(hands.outlines_px, hands.survey, strict=True):
            points, centre = polygon.view(np.complex64)[:, 0], centroid(polygon)
            near = [blob for blob in known if abs(blob.last.centre - centre) < 2 * TREMOR_PX]
            blob = near[0] if near else Blob(self._hold_s)
            known = [other for other in known if other is not blob]
            reaches = extent(points, hands.size_px)
            blob.add(Sample(hands.time_s, self.runs, points, centre, hand, reaches))
            seen.append(blob)
        self._blobs = seen + [t for t in known if 0 <= hands.time_s - t.last.time_s < MISSING_S]
        return seen


def all_held(blobs: list[Blob]) -> list[HeldBlob] | None:
    held = [one for blob in blobs if (one := blob.held())]
    return held if len(held) == len(blobs) else None
