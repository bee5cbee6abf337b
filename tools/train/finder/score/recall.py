"""Which boxed hands a detector finds, by one rule for ours and for MediaPipe."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from appliance.vision.detection.search import hands_in
from appliance.vision.frame import Picture
from tools.train.finder.score.overlap import Model

Box = NDArray[np.float64]  # [[x0, y0], [x1, y1]]
# In sqrt(hand area / picture area): from twice the height of full volume to just below silence.
PLAYING_SIZES = (0.10, 0.32)
HAND_SHARE_OF_BOX = 0.5


def box_of(points: NDArray[np.float64]) -> Box:
    return np.array([points.min(axis=0), points.max(axis=0)])


def accepted_boxes(model: Model, bgr: Picture) -> list[Box]:
    """A box round each hand that the instrument would accept."""
    return [box_of(hand.inside_px()) for hand in hands_in(model, bgr)]


def is_playing_size(box: Box, hand_count: int, bgr: Picture) -> bool:
    size = np.sqrt(HAND_SHARE_OF_BOX * _area_px(box) / hand_count / bgr[..., 0].size)
    return bool(PLAYING_SIZES[0] <= size <= PLAYING_SIZES[1])


def is_found(box: Box, hand_count: int, detections: Sequence[Box]) -> bool:
    """A detection lies at least half inside the box, and fills a fifth of one hand's part of it.

    Plain IoU would favour masks: a box round landmarks stops short of the skin.
    """
    for detection in detections:
        common = np.array([np.maximum(box[0], detection[0]), np.minimum(box[1], detection[1])])
        if _area_px(common) >= max(0.5 * _area_px(detection), 0.2 * _area_px(box) / hand_count):
            return True
    return False


def _area_px(box: Box) -> float:
    return float(np.maximum(box[1] - box[0], 0).prod())
