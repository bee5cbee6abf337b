"""Where one hand is in three dimensions, from its outline alone."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.gestures.features.silhouette import palm_of
from appliance.vision.frame import Frame
from appliance.vision.layout import border_share

RASTER_PX = 48  # the root of the area at which a hand is drawn to find its palm
CUT_SHARE = 0.15  # of an outline on the picture's border; a wrist alone makes half of that
# A hand that looks e times as large counts as this many hand sizes nearer. The true figure is about
# four, but size is measured less precisely than position.
DEPTH = 2.5


class HandPosition(NamedTuple):
    time_s: float
    place_px: complex  # of the palm, from the picture's middle
    size_px: float  # the root of the area
    palm_px: float
    at_border: bool  # within a hand's size of it


def position_of(outline_px: NDArray[np.float32], frame: Frame) -> HandPosition | None:
    """Returns None for a hand that the border cuts, whose position and shape are unknown."""
    height_px, width_px = frame.bgr.shape[:2]
    size_px = math.sqrt(cv2.contourArea(outline_px))
    if (
        size_px < 8
        or border_share(outline_px.view(np.complex64)[:, 0], (width_px, height_px)) > CUT_SHARE
    ):
        return None
    low, high, zoom = outline_px.min(axis=0), outline_px.max(axis=0), RASTER_PX / size_px
    mask = np.zeros((zoom * (high - low) + 2).astype(int)[::-1], np.uint8)
    cv2.fillPoly(mask, [np.rint(16 * zoom * (outline_px - low)).astype(np.int32)], (1,), shift=4)
    middle, radius = palm_of(mask)
    whole_px = np.array((width_px, height_px))
    place_px = middle / zoom + complex(*(low - whole_px / 2))
    at_border = bool(min(*low, *(whole_px - high)) < size_px)
    return HandPosition(frame.time_s, place_px, size_px, radius / zoom, at_border)


def offset(start: HandPosition, end: HandPosition) -> tuple[float, float, float]:
    """The movement to the right, down and toward the lens, in hand sizes."""
    # Fingers change the area and closed gaps change the palm, but only approaching changes both.
    growth = sorted(
        (0, math.log(end.size_px / start.size_px), math.log(end.palm_px / start.palm_px))
    )[1]
    # A hand that comes straight down moves outward in the picture, and one aimed at the lens does
    # not. Taking out half of the perspective serves both.
    step = (end.place_px * math.exp(-growth / 2) - start.place_px) / start.size_px
    return step.real, step.imag, DEPTH * growth


def separation(start: HandPosition, end: HandPosition) -> float:
    return math.hypot(*offset(start, end))
