"""Take the networks' noise out of a measurement, without delaying it.

Laying the last frame over this one gives the step between them far more finely than two runs of a
network do. Such steps drift when they are added up, so they only ever move the measurement by a
small offset, which fades within a few frames.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from appliance.vision.frame import Picture
from appliance.vision.measurement.crops import Affine, warped
from appliance.vision.measurement.measurer import Edge, Floats, Measurement

RIVAL_ROW_PX = 1.5  # of the strip: rows that end this near to the outermost move with the edge
RIM_PX, BEYOND_RIM_PX = 3.0, 1.5  # of the strip: the band that is compared, inside and outside
# In squared grey levels. It holds a step at zero where the picture has no detail to show one.
_STIFFNESS = np.diag((30.0, 30.0, 3e4, 1e-3, 1e-3))
_GREY = np.array([(1 / 3, 1 / 3, 1 / 3, 0)])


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


def log_growth(last: Measurement, hand: Measurement) -> float:
    """How much larger the hand's picture has become."""
    window, zoom = hand.window, last.rough_size_px / hand.rough_size_px
    corner = last.centre + (window.corner - hand.centre) * zoom
    then = window._replace(corner=corner, across=window.across * zoom, down=window.down * zoom)
    weights = np.asarray(cv2.resize(hand.hand, (window.columns, window.rows)), np.float32)
    step = _step(last.pixels, then.onto(last.window), hand.pixels, weights)
    return step.log_growth - math.log(zoom)


def missed_reach_px(last: Edge, edge: Edge, moved_px: complex) -> float:
    """How much further outward the edge has gone than `moved_px`, its measured step."""
    strip, ends = edge.strip, edge.row_ends.repeat(2)[:, None]
    then = strip._replace(corner=strip.corner - moved_px)
    depths = ends - np.arange(0.5, strip.columns, dtype=np.float32)
    band = np.minimum(depths + BEYOND_RIM_PX, RIM_PX - depths).clip(0, 1)
    weights = band * np.exp((ends - ends.max()) / RIVAL_ROW_PX)
    step = _step(last.pixels, then.onto(last.strip), edge.pixels, weights)
    return step.right_px * abs(strip.across)


def _grey(pixels: Picture) -> np.ndarray:
    return cv2.transform(pixels.astype(np.float32), _GREY)


def _step(before: Picture, to_before: Affine, now: Picture, weights: Floats) -> Step:
    """One step of Lucas and Kanade's method, for a shift, a growth and a change of light."""
    left, top, width, height = cv2.boundingRect((weights > 0.01).view(np.uint8))
    if not width:
        return Step(0, 0)
    box = np.s_[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
    weights = weights[box]
    to_before[:, 2] = to_before.dot((box[1].start, box[0].start, 1))
    old, new = warped(_grey(before), to_before, weights.shape[::-1]), _grey(now[box])
    both, change = (cv2.GaussianBlur(plane, (3, 3), 0) for plane in (old + new, old - new))
    across = cv2.Sobel(both, -1, 1, 0, ksize=1, scale=0.25)
    down = cv2.Sobel(both, -1, 0, 1, ksize=1, scale=0.25)
    sums = cv2.moments(weights)
    rows, columns = (
        np.arange(count, dtype=np.float32) - sums[moment] / sums["m00"]
        for count, moment in zip(weights.shape, ("m01", "m10"), strict=True)
    )
    outward = across * columns + down * rows[:, None]
    terms = np.array((across, down, outward, both, np.ones_like(both), change)).reshape(6, -1)
    products = (terms * weights.ravel()).dot(terms.T).astype(float)
    step = cv2.solve(products[:5, :5] + _STIFFNESS, products[:5, 5:])[1][:, 0]
    return Step(float(step[0]), float(step[2]))
