"""Compares curves, given as rows of features, by dynamic time warping or as sets of points."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float32]


def resample(points: NDArray[np.floating], count: int) -> Rows:
    """This many points, evenly spaced along the line through these rows."""
    travelled = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]
    stops = (np.arange(count) + 0.5) / count * travelled[-1]
    return np.array([np.interp(stops, travelled, axis) for axis in points.T], np.float32).T


def point_distances(curve: Rows, others: Rows) -> Rows:
    """The distance from each point of `curve` to each point of each of the `others`."""
    flat = others.transpose(1, 0, 2).reshape(-1, curve.shape[1])
    squares = curve @ (-2 * flat.T)
    squares += np.square(flat).sum(axis=1)
    squares += np.square(curve).sum(axis=1)[:, None]
    np.sqrt(np.abs(squares, out=squares), out=squares)
    return squares.reshape(len(curve), others.shape[1], len(others))


def unordered_distances(curve: Rows, others: Rows) -> Rows:
    """The rms gap from each point to the nearest of the other curve, whichever way is worse."""
    apart = point_distances(curve, others)
    there, back = (np.square(apart.min(axis=axis)).mean(axis=0) for axis in (1, 0))
    return np.sqrt(np.maximum(there, back))


def warped_distances(all_gaps: Rows) -> Rows:
    """The mean gap after dynamic time warping, which may stretch either curve up to threefold."""
    count, _, pairs = all_gaps.shape
    apart = np.pad(all_gaps, ((2, 0), (2, 0), (0, 0)))
    twice = 2 * apart
    total = np.full((count + 3, count + 3, pairs), np.inf, np.float32)
    total[2, 2] = 0
    # Every step leaves its row, so a whole row is worked out at once.
    for row in range(2, count + 2):
        here = apart[row, 2:]
        best = total[row, 2:-1] + here
        for way in (
            total[row, 1:-2] + twice[row, 1:-1],
            total[row - 1, 2:-1] + twice[row - 1, 2:],
            total[row, :-3] + twice[row, :-2] + apart[row, 1:-1],
            total[row - 2, 2:-1] + twice[row - 2, 2:] + apart[row - 1, 2:],
        ):
            np.minimum(best, way, out=best)
        total[row + 1, 3:] = best + here
    return np.asarray(total[-1, -1] / (2 * count))
