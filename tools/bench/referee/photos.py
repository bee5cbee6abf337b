"""Read a LabelMe photo, and split it into hands that can be moved and an empty room."""

import json
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from appliance.errors import ThereminError
from appliance.media.pictures import read_picture

WIDTH_PX, HEIGHT_PX = 640, 480
# In many of the paper's other photos, the outer edge is the wrist and not the hand.
FAIR_PHOTOS = (
    *("ml01003", "ml01010", "ml01011", "ml01013", "ml01018", "ml01021"),
    *("ml02007", "ml02017", "ml02020", "ml02032"),
)


class LabelledPhoto(NamedTuple):
    path: Path
    picture: np.ndarray  # BGR
    hands: list[np.ndarray]  # boolean masks, left to right


def read_photo(label: Path) -> LabelledPhoto:
    if not label.is_file():
        raise ThereminError(f"There is no {label}. Name the folder of LabelMe photos.")
    document = json.loads(label.read_text())
    path = label.with_name(Path(document["imagePath"]).name)
    picture, hands = read_picture(path), []
    for shape in document["shapes"]:
        mask = np.zeros(picture.shape[:2], np.uint8)
        cv2.fillPoly(mask, [np.round(shape["points"]).astype(np.int32)], (1,))
        hands.append(mask.astype(bool))
    return LabelledPhoto(path, picture, sorted(hands, key=lambda mask: np.nonzero(mask)[1].mean()))


def two_hands(photo: LabelledPhoto) -> list["PhotoHand"]:
    """The volume hand, then the pitch hand."""
    if len(photo.hands) != 2:
        raise ThereminError(f"{photo.path} needs two labelled hands, and has {len(photo.hands)}.")
    return [PhotoHand(photo.picture, mask) for mask in photo.hands]


def over(frame: np.ndarray, layer: np.ndarray) -> np.ndarray:
    """Lay a premultiplied BGRA layer on a frame."""
    return frame * (1 - layer[..., 3:]) + layer[..., :3]


class PhotoHand:
    """One hand, its wrist drawn out into a forearm, ready to be laid on a frame."""

    def __init__(self, picture: np.ndarray, mask: np.ndarray) -> None:
        rows, columns = np.nonzero(mask)
        self.area_px, self.right_px = rows.size, columns.max()
        self.centre_px = columns.mean(), rows.mean()
        wrist = int(rows.max() - 0.08 * np.ptp(rows))
        source_row = np.minimum(np.arange(3 * len(picture)), wrist)
        alpha = cv2.erode(mask.astype(np.float32), np.ones((3, 3)))
        layer = np.dstack([picture * alpha[..., None], alpha]).astype(np.float32)
        layer[wrist] = cv2.blur(layer[wrist][None], (5, 1))[0]
        self.layer = cv2.GaussianBlur(layer[source_row], (0, 0), 1.0)

    def lay(
        self, frame: np.ndarray, size: float, anchor_px: float, x_px: float, reach_px: float = 0
    ) -> np.ndarray:
        """Put the photo's column `anchor_px` at `x_px`, and widen its right by `reach_px`."""
        zoom = size * np.sqrt(WIDTH_PX * HEIGHT_PX / self.area_px)
        columns = anchor_px + (np.arange(WIDTH_PX) - x_px) / zoom
        half = self.right_px - self.centre_px[0]
        columns -= np.maximum(columns - self.centre_px[0], 0) * (
            1 - half / (half + reach_px / zoom)
        )
        rows = self.centre_px[1] + (np.arange(HEIGHT_PX) - HEIGHT_PX / 2) / zoom
        map_x, map_y = np.meshgrid(columns.astype(np.float32), rows.astype(np.float32))
        return over(frame, cv2.remap(self.layer, map_x, map_y, cv2.INTER_LINEAR))


def empty_room(photo: LabelledPhoto) -> np.ndarray:
    """The photo's background, with hands and forearms painted out."""
    covered: np.ndarray = np.maximum.accumulate(np.any(photo.hands, axis=0), axis=0).astype(
        np.uint8
    )
    covered = cv2.dilate(cv2.resize(covered, (WIDTH_PX, HEIGHT_PX)), np.ones((25, 91)))
    return cv2.inpaint(
        cv2.resize(photo.picture, (WIDTH_PX, HEIGHT_PX)), covered, 3, cv2.INPAINT_TELEA
    )
