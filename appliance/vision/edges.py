"""Find edges to a fraction of a pixel, along short lines that cross an outline."""

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.vision.frame import Picture

Floats = NDArray[np.float32]

REACH_PX = 6  # an edge is found this far to either side
_STEPS_PX = np.arange(-REACH_PX - 2, REACH_PX + 3, dtype=np.float32)
_PLACES_PX = np.arange(-REACH_PX, REACH_PX + 1, dtype=np.float32)
_BLUR_PX = 1.1
_ONES = np.ones(3, np.float32)
_NEIGHBOURS = np.array([[-1], [0], [1]])


def _bell(offsets_px: Floats, width_px: float) -> Floats:
    return np.asarray(np.exp(-0.5 * (offsets_px / width_px) ** 2), np.float32)


def _slope_filter() -> Floats:
    """Steps by places: a blurred derivative, scaled to give about the height of a sharp fall."""
    offsets_px = _STEPS_PX[:, None] - _PLACES_PX
    taps = -offsets_px * _bell(offsets_px, _BLUR_PX)
    inner, outer = np.maximum(taps, 0), np.minimum(taps, 0)
    return np.asarray(inner / inner.sum(axis=0) - outer / outer.sum(axis=0), np.float32)


_SLOPE = _slope_filter()
# Of two edges, the one nearer to where it was expected wins unless it is much the weaker.
_NEARNESS = _bell(_PLACES_PX[1:-1], 3.0)
_SIDES = np.array([_bell(_STEPS_PX - side_px, 1.2) for side_px in (-4, 4)])
_SIDES /= _SIDES.sum(axis=1, keepdims=True)


class Probes:
    """One line across each point. Points and normals are complex numbers: x + iy, in pixels."""

    def __init__(self, normals: NDArray[np.complex64], room_bgr: Picture) -> None:
        self._offsets = normals[:, None] * _STEPS_PX
        self._room_bgr = room_bgr
        self._first_slopes = np.arange(len(normals)) * len(_PLACES_PX) + 1 + _NEIGHBOURS
        # Two steps inside the first place that can be chosen.
        self._first_insides = np.arange(len(normals)) * len(_STEPS_PX) + 1

    def sides(self, bgr: Picture, points: NDArray[np.complex64]) -> tuple[Floats, Floats]:
        """The colours just inside and just outside each point."""
        both = _SIDES @ sample(bgr, points[:, None] + self._offsets)
        return both[:, 0], both[:, 1]

    def locate(
        self, bgr: Picture, points: NDArray[np.complex64], contrasts: Floats
    ) -> tuple[Floats, Floats]:
        """How far out each edge lies in pixels, and its height in grey levels.

        `contrasts` are unit colours, inside less outside: an edge the other way round is ignored.
        """
        places = points[:, None] + self._offsets
        lines = sample(bgr, places)
        slopes = (lines @ contrasts[:, :, None])[:, :, 0].dot(_SLOPE)
        best = (slopes[:, 1:-1] * _NEARNESS).argmax(axis=1)
        near = slopes.take(self._first_slopes + best)
        before, peak, after = near[0], near[1], near[2]
        tilt = after - before
        bend = np.maximum(2 * (peak + peak - before - after), np.abs(tilt) + 1e-3)
        offsets_px = _PLACES_PX[1:].take(best) + tilt / bend

        # An edge with the known room on its inner side belongs to the room.
        insides = self._first_insides + best
        gaps = lines.reshape(-1, 3).take(insides, axis=0)
        gaps -= sample(self._room_bgr, places.take(insides)[None])[0]
        covered = (gaps * gaps).dot(_ONES)
        return offsets_px, np.minimum(np.maximum(peak, 0), covered * 4 / (np.abs(peak) + 1))


def sample(bgr: Picture, places: NDArray[np.complex64]) -> Floats:
    grid = places.view(np.float32).reshape(*places.shape, 2)
    colours = cv2.remap(bgr, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    return np.asarray(colours, np.float32)


def along(values: Floats) -> Floats:
    """Smooth along a closed outline, so that one or two stray points count for nothing."""
    closed = np.concatenate((values[-4:], values, values[:4]))[None]
    return np.asarray(cv2.blur(cv2.medianBlur(closed, 5), (3, 1))[0, 4:-4], np.float32)
