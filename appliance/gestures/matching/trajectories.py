"""The distance between two movements, whatever their position, size and speed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from appliance.gestures.features.examples import TRACK_POINTS
from appliance.gestures.matching.dtw import Rows, resample, unordered_distances

DETAIL = 0.08  # of a track's extent; smaller steps are tremor
STRAIGHT = 0.85  # the distance between its ends, over its length
OTHER_HAND = 0.05
COST_OF_LENGTH = 0.1  # added for a track that covers the same path e times as often
SHORTLIST = 128
_MIRROR = np.array([-1, 1, 1, -1, 1, 1], np.float32)


def track_of(points: NDArray[np.floating]) -> bytes:
    """Packs rows of (right, down, toward the lens) for storing. They must not all be equal."""
    least = DETAIL * np.linalg.norm(np.ptp(points, axis=0))
    kept = [points[0]]
    for point in points[1:]:
        if np.linalg.norm(point - kept[-1]) > least:
            kept.append(point)
    spaced = resample(np.array(kept), TRACK_POINTS)
    spaced -= spaced.mean(axis=0)
    return np.rint(127 * spaced / np.abs(spaced).max()).astype(np.int8).tobytes()


def is_straight(track: bytes) -> bool:
    points = _points(track)
    return bool(np.linalg.norm(points[-1] - points[0]) > STRAIGHT * _length(points))


def _points(track: bytes) -> Rows:
    points = np.frombuffer(track, np.int8).reshape(-1, 3).astype(np.float32)
    points -= points.mean(axis=0)
    return points / np.sqrt(np.square(points).sum(axis=1).mean())


def _length(points: Rows) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def _rows(track: bytes) -> Rows:
    """The position and direction at each point. Neither depends on where a loop began."""
    points = _points(track)
    along = np.gradient(points, axis=0)
    along /= np.linalg.norm(along, axis=1, keepdims=True) + 1e-6
    return np.asarray(np.c_[0.7 * points, along], np.float32)


def _summary(rows: Rows) -> Rows:
    """Sums over the points, which are quick to compare and independent of their order."""
    products = np.einsum("...pi,...pj->...ij", rows, rows).reshape(*rows.shape[:-2], 36)
    return np.asarray(np.concatenate((rows.sum(axis=-2), products), axis=-1))


class TrackIndex:
    """One or more tracks and their mirror images, prepared for matching."""

    def __init__(self, tracks: Sequence[bytes]) -> None:
        rows = np.array([_rows(track) for track in tracks])
        self._rows = np.concatenate((rows, rows * _MIRROR))
        self._summaries = _summary(self._rows)
        self._lengths = np.array([_length(_points(track)) for track in tracks])
        # The other hand signs in mirror image, but a mirrored swipe is a different gesture.
        self._mirror_costs = np.array([np.inf if is_straight(t) else OTHER_HAND for t in tracks])

    def distances(self, track: bytes) -> Rows:
        """The distance to each track. It is infinite for those that miss the shortlist."""
        rows = _rows(track)
        near = np.argsort(np.square(self._summaries - _summary(rows)).sum(axis=1))[:SHORTLIST]
        distances = np.full(len(self._rows), np.inf, np.float32)
        distances[near] = unordered_distances(rows, self._rows[near])
        own, other = distances.reshape(2, -1)
        repeats = np.abs(np.log(self._lengths / _length(_points(track))))
        return np.asarray(np.minimum(own, other + self._mirror_costs) + COST_OF_LENGTH * repeats)
