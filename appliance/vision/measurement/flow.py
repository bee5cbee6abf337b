"""Optical flow: the small step between two crops of one hand, to a hundredth of a pixel."""

import math
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from appliance.vision.frame import Picture
from appliance.vision.measurement.crops import Affine, warped
from appliance.vision.measurement.measurer import Edge, Floats, Measurement

UNAIDED_GROWTH = 0.03
RIVAL_ROW_PX = 2.0  # of the strip: rows that end this near to the outermost move with the edge
RIM_PX, BEYOND_RIM_PX = 3.0, 1.5  # of the strip: the band that is compared, inside and outside
# In squared grey levels. It holds a step at zero where the picture has no detail to show one.
_STIFFNESS = np.diag((30.0, 30.0, 3e4, 3e4, 3e4, 3e4, 1e-3, 1e-3))
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_SAME = np.eye(2, 3)
_GREY = np.array([(1 / 3, 1 / 3, 1 / 3, 0)])


class Step(NamedTuple):
    """From one crop to another that is nearly the same."""

    right_px: float
    log_growth: float
    log_distortion: float  # half the difference between the growths of two directions


def growth_between(last: Measurement, hand: Measurement) -> Step:
    """How much larger the hand's picture has become, and how unevenly."""
    # Only a large step needs a first guess, which would pass the network's noise on to a small one.
    guess = math.log(hand.size_px / last.size_px)
    window, zoom = hand.window, math.exp(median((-UNAIDED_GROWTH, guess, UNAIDED_GROWTH)) - guess)
    corner = last.centre + (window.corner - hand.centre) * zoom
    then = window._replace(corner=corner, across=window.across * zoom, down=window.down * zoom)
    with_rim = cv2.dilate(cv2.resize(hand.hand, (window.columns, window.rows)), _CROSS)
    weights = np.asarray(with_rim, np.float32)
    step = _step(last.pixels, then.onto(last.window), hand.pixels, weights)
    return step._replace(log_growth=step.log_growth - math.log(zoom))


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
    """One step of the Lucas-Kanade method, for an affine map and a change of light."""
    left, top, width, height = cv2.boundingRect((weights > 0.01).view(np.uint8))
    if not width:
        return Step(0, 0, 0)
    box = np.s_[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
    weights = weights[box]
    # Each picture moves half way, so that both are blurred alike. Otherwise blur passes for a step.
    half = (to_before - _SAME) / 2
    corner = (box[1].start, box[0].start, 1)
    old, new = (
        warped(_grey(pixels), np.c_[way[:, :2], way.dot(corner)], weights.shape[::-1])
        for pixels, way in ((before, _SAME + half), (now, _SAME - half))
    )
    both, change = (cv2.GaussianBlur(plane, (3, 3), 0) for plane in (old + new, old - new))
    across = cv2.Sobel(both, -1, 1, 0, ksize=1, scale=0.25)
    down = cv2.Sobel(both, -1, 0, 1, ksize=1, scale=0.25)
    sums = cv2.moments(weights)
    rows, columns = (
        np.arange(count, dtype=np.float32) - sums[moment] / sums["m00"]
        for count, moment in zip(weights.shape, ("m01", "m10"), strict=True)
    )
    wider, taller = across * columns, down * rows[:, None]
    leaning, sloping = across * rows[:, None], down * columns
    stretches = wider + taller, wider - taller, leaning + sloping, leaning - sloping
    terms = np.array((across, down, *stretches, both, np.ones_like(both), change)).reshape(9, -1)
    products = (terms * weights.ravel()).dot(terms.T).astype(float)
    step = cv2.solve(products[:8, :8] + _STIFFNESS, products[:8, 8:])[1][:, 0].tolist()
    return Step(step[0], step[2], math.hypot(step[3], step[4]))
