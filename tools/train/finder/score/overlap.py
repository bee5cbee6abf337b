"""How well a network's mask matches a photo's label."""

from collections.abc import Callable

import numpy as np

from appliance.vision.detection.network import Logits
from appliance.vision.detection.search import hand_mask
from appliance.vision.frame import Picture
from tools.train.data.parts import Part
from tools.train.data.stock import Photo

Model = Callable[[Picture], Logits]


def iou(model: Model, photo: Photo) -> float:
    return mask_iou(hand_mask(model, photo.bgr), photo)


def mask_iou(mask: np.ndarray, photo: Photo) -> float:
    """Unknown pixels count neither way. Finding nothing where there is nothing scores 1."""
    found = (mask > 0) & (photo.label != Part.UNKNOWN)
    labelled = photo.label >= Part.HAND
    union_px = np.count_nonzero(found | labelled)
    return float(np.count_nonzero(found & labelled) / union_px) if union_px else 1.0
