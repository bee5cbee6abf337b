"""What the pixels of a label picture mean, and where a hand ends."""

from enum import IntEnum

import cv2
import numpy as np
from numpy.typing import NDArray

WRIST, KNUCKLE = 0, 9  # rows of a hand's 21 landmarks; the knuckle is the middle finger's


class Part(IntEnum):
    NOTHING = 0
    UNKNOWN = 1  # may be a hand; left out of the loss
    ARM = 2
    HAND = 3  # the first hand; further ones count up from here


def split_at_wrist(limb: NDArray[np.bool_], marks: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The part of a limb on the fingers' side of the wrist crease."""
    axis = marks[KNUCKLE] - marks[WRIST]
    rows, columns = np.indices(limb.shape)
    x, y = columns - marks[WRIST, 0], rows - marks[WRIST, 1]
    along = (x * axis[0] + y * axis[1]) / (axis @ axis)
    across = (x * axis[1] - y * axis[0]) / (axis @ axis)
    # The crease curves round the heel of the hand; far to the side lies the thumb, not the arm.
    arm = (along < 0.3 * across**2 - 0.04) & (np.abs(across) < 0.6 - along)
    count, numbered, stats, _ = cv2.connectedComponentsWithStats((limb & ~arm).astype(np.uint8))
    if count == 1:
        return np.zeros_like(limb)
    return np.asarray(numbered == 1 + stats[1:, cv2.CC_STAT_AREA].argmax())
