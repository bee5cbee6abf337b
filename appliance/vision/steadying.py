"""Take the networks' noise out of a measurement, without delaying it.

Laying the last frame over this one gives the step between them far more finely than two runs of a
network do. Such steps drift when they are added up, so they only ever move the measurement by a
small offset, which fades within a few frames.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from appliance.vision.frame import Picture
from appliance.vision.measuring import Edge, Floats, Measurement

RIVAL_ROW_PX = 1.5  # of the strip: rows that end this near to the outermost move with the edge
RIM_PX, BEYOND_RIM_PX = 3.0, 1.5  # of the strip: the band that is compared, inside and outside
# In squared grey levels. It holds a step at zero where the picture has no detail to show one.
_STIFFNESS = np.diag((30.0, 30.0, 3e4, 1e-3, 1e-3))


class Step(NamedTuple):
    """From one crop to another that is nearly the same."""

    right_px: float
    log_growth: float


class Offset:
    """What to add to each measurement of one quantity, to steady it."""

    def __init__(self, memory_s: float, usual: float) -> None:
        """An offset of the size `usual` fades twice as fast as a small one, and so on."""
        self._memory_s, self._usual = memory_s, usual
        self._value = 0.0

    def update(self, missed: float, elapsed_s: float) -> float:
        """`missed` is the true step from the last frame, less the step between measurements."""
        value = self._value + missed
        self._value = value / (1 + elapsed_s / self._memory_s * (1 + abs(value) / self._usual))
        return self._value


def missed_growth(last_bgr: Picture, last: Measurement, hand: Measurement) -> float:
    """The log of how much more the hand has grown than its two measurements say."""
    window, zoom = hand.window, last.size_px / hand.size_px
    corner = last.centre + (window.corner - hand.centre) * zoom
    then = window._replace(corner=corner, across=window.across * zoom, down=window.down * zoom)
    weights = np.asarray(cv2.resize(hand.hand, hand.bgr.shape[1::-1]), np.float32)
    return _step(then.sample(last_bgr), hand.bgr, weights).log_growth


def missed_reach_px(last_bgr: Picture, edge: Edge, moved_px: complex) -> float:
    """How much further outward the edge has gone than `moved_px`, its measured step."""
    then = edge.strip._replace(corner=edge.strip.corner - moved_px).sample(last_bgr)
    ends = edge.row_ends.repeat(2)[:, None]
    depths = ends - _places(edge.bgr.shape[:2])[1, : edge.strip.columns] - 0.5
    band = np.minimum(depths + BEYOND_RIM_PX, RIM_PX - depths).clip(0, 1)
    weights = band * np.exp((ends - ends.max()) / RIVAL_ROW_PX)
    return _step(then, edge.bgr, weights).right_px * abs(edge.strip.across)


@cache
def _places(shape: tuple[int, ...]) -> Floats:
    """The row, and the column, of each pixel."""
    return np.indices(shape, np.float32).reshape(2, -1)


def _grey(bgr: Picture) -> Floats:
    grey = cv2.transform(bgr.astype(np.float32), np.full((1, 3), 1 / 3))
    return np.asarray(cv2.GaussianBlur(grey, (3, 3), 0), np.float32)


def _step(before: Picture, now: Picture, weights: Floats) -> Step:
    """One step of Lucas and Kanade's method, for a shift, a growth and a change of light."""
    left, top, width, height = cv2.boundingRect((weights > 0.01).view(np.uint8))
    if not width:
        return Step(0, 0)
    box = np.s_[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
    old, new, flat = _grey(before[box]), _grey(now[box]), weights[box].ravel()
    both = old + new
    across = cv2.Sobel(both, -1, 1, 0, ksize=1, scale=0.25).ravel()
    down = cv2.Sobel(both, -1, 0, 1, ksize=1, scale=0.25).ravel()
    places = _places(weights.shape).reshape(2, *weights.shape)[:, *box].reshape(2, -1)
    rows, columns = places - places.dot(flat)[:, None] / flat.sum()
    outward = across * columns + down * rows
    terms = np.array((across, down, outward, both.ravel(), np.ones_like(flat), (old - new).ravel()))
    sums = (terms * flat).dot(terms.T).astype(float)
    step = cv2.solve(sums[:5, :5] + _STIFFNESS, sums[:5, 5:])[1][:, 0]
    return Step(float(step[0]), float(step[2]))
