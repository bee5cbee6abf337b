"""The part of a hand that may set the pitch: its fingers, thumb and knuckles.

The wrist has no visible edge, so it must not count. The palm is therefore pared away, more deeply
toward the wrist. The cut leaves the outline at a tangent and is rounded, so the outermost point
slides along it without a jump as the hand turns.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.vision.frame import Picture
from tools.train.data.parts import WRIST

Landmarks = NDArray[np.floating]  # 21 rows in MediaPipe's order, in pixels

KNUCKLES = [5, 9, 13, 17]
DIGITS = [[2, 3, 4], *(list(range(knuckle, knuckle + 4)) for knuckle in KNUCKLES)]
# Paring starts at this share of the way from the wrist to the knuckles. At 0.45 of the way it has
# reached the middle of the palm.
PARING_START, PARING_SIZES = 0.7, 5.0


def fingers_of(coverage: Picture, marks: Landmarks, size_px: float) -> Picture:
    """From the coverage of a whole hand to that of this part, both from 0 to 255."""
    left, top, width, height = cv2.boundingRect(coverage)
    box = np.s_[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]
    hand, marks = coverage[box], marks[:, :2] - (box[1].start, box[0].start)
    rows, columns = np.indices(hand.shape, np.float32)
    to_wrist_px = np.hypot(columns - marks[WRIST, 0], rows - marks[WRIST, 1])
    # A digit counts only close by, or the fingers of a fist would bring the heel of the hand in.
    to_fingers_px = np.minimum(
        _distances_px(hand, marks, [KNUCKLES]), 2 * _distances_px(hand, marks, DIGITS)
    )
    progress = cv2.blur(to_wrist_px / (to_wrist_px + to_fingers_px + 1e-3), (3, 3))
    pared_px = PARING_SIZES * size_px * np.maximum(PARING_START - progress, 0) ** 2
    depth_px = cv2.distanceTransform((hand > 127).view(np.uint8), cv2.DIST_L2, 5)
    depth_px = np.maximum(depth_px - 1, 0) + hand / 255
    fingers = np.zeros_like(coverage)
    fingers[box] = np.rint(255 * np.clip(depth_px - pared_px, 0, 1))
    return fingers


def _distances_px(like: Picture, marks: Landmarks, chains: list[list[int]]) -> NDArray[np.float32]:
    lines = np.ones_like(like)
    cv2.polylines(lines, [np.rint(marks[chain]).astype(np.int32) for chain in chains], False, 0)
    return np.asarray(cv2.distanceTransform(lines, cv2.DIST_L2, 5), np.float32)
