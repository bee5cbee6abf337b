"""Normalises a hand's mask for position and size, which is how it is stored."""

import math

import cv2
import numpy as np

from appliance.gestures.features.examples import MIN_PX, SIDE_PX
from appliance.vision.frame import Picture

RMS_RADIUS_PX = 19  # a pointing finger reaches nearly three times as far from the middle


def normalised(mask: Picture) -> bytes | None:
    """The largest patch of a 0/1 mask as packed bits, or None if it is too small or thin."""
    count, numbered, stats, _ = cv2.connectedComponentsWithStats(mask)
    if count < 2 or stats[1:, cv2.CC_STAT_AREA].max() < MIN_PX:
        return None
    patch = np.uint8(255) * (numbered == 1 + stats[1:, cv2.CC_STAT_AREA].argmax())
    moments = cv2.moments(patch)
    middle = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    zoom = RMS_RADIUS_PX / math.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"])
    to_stored = np.c_[zoom * np.eye(2), (SIDE_PX - 1) / 2 - zoom * middle]
    smooth = cv2.GaussianBlur(patch, (0, 0), 0.5 / zoom)
    stored = cv2.warpAffine(smooth, to_stored, (SIDE_PX, SIDE_PX)) > 127
    return np.packbits(stored).tobytes() if stored.sum() >= MIN_PX else None


def mask_of(silhouette: bytes) -> Picture:
    return np.unpackbits(np.frombuffer(silhouette, np.uint8)).reshape(SIDE_PX, SIDE_PX)


def palm_of(mask: Picture) -> tuple[complex, float]:
    """The palm's middle as x + iy, and its radius, in pixels. Thin fingers hardly affect either."""
    depths = cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, cv2.DIST_MASK_5)
    moments = cv2.moments(np.square(np.square(depths)))
    middle = complex(moments["m10"], moments["m01"]) / moments["m00"] - (1 + 1j)
    return middle, float(depths.max())
