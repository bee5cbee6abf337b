"""Segments an enlarged crop of one hand, to show gaps between fingers that a whole frame loses."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.gestures.features.silhouette import normalised
from appliance.vision.detection.network import Logits
from appliance.vision.detection.preprocess import INPUT_SIZE
from appliance.vision.detection.silhouettes import Silhouette, silhouettes
from appliance.vision.frame import Picture

Segmenter = Callable[[Picture], Logits]
Polygon = NDArray[np.float32]
Affine = NDArray[np.float64]

LENGTH_PX = 170  # of the hand in the crop
# The network was not trained on hands that fill the picture, so a picture in which it finds none is
# shrunk to these lengths and tried again.
DISTANT_LENGTHS_PX = (192, 120)
RIVAL_SHARE = 0.6  # of the largest hand's area; a smaller one is a bystander's, or no hand
_LIGHTS, _HUES = 11, 32  # histogram bins for lightness, and for each of Lab's two colour axes


def silhouettes_in(network: Segmenter, bgr: Picture) -> list[bytes]:
    """The silhouettes of the main hands in a still picture."""
    for view, to_view in _views(bgr):
        hands = [hand for hand in silhouettes(network(view), *view.shape[1::-1]) if hand.sure]
        back, largest = (
            np.asarray(cv2.invertAffineTransform(to_view), np.float64),
            max(map(_area, hands), default=0),
        )
        found = [
            close_up_silhouette(network, bgr, _cells_px(hand, back), tracked=False)
            for hand in hands
            if _area(hand) > RIVAL_SHARE * largest
        ]
        if any(found):
            return [each for each in found if each]
    return []


def close_up_silhouette(
    network: Segmenter, bgr: Picture, outline_px: Polygon, tracked: bool
) -> bytes | None:
    """The silhouette within a rough outline. Unless `tracked`, the network must be sure of it."""
    crop = _crop(bgr, _framing(outline_px, LENGTH_PX))
    hands = [hand for hand in silhouettes(network(crop), *INPUT_SIZE) if hand.sure or tracked]
    if not hands:
        return None
    hand = max(hands, key=_area)
    # Where the network fills a gap between two fingers, it is still less sure along the gap.
    valleys = cv2.morphologyEx(hand.logits, cv2.MORPH_BLACKHAT, np.ones((5, 5), np.uint8))
    logits, valleys = (
        cv2.warpAffine(cells, hand.to_picture(), INPUT_SIZE, None, cv2.INTER_CUBIC, 0, (beyond,))
        for cells, beyond in ((hand.logits, -6), (valleys, 0))
    )
    logits = np.minimum(logits, 4) - 2 * np.maximum(valleys - 0.5, 0) + _by_colour(logits, crop)
    return normalised((cv2.GaussianBlur(logits, (0, 0), 0.8) > 0).view(np.uint8))


def _by_colour(logits: np.ndarray, bgr: Picture) -> NDArray[np.float32]:
    """The log-odds that each pixel is hand, from the colours of this hand and its surroundings."""
    light, *hues = cv2.split(cv2.cvtColor(bgr, cv2.COLOR_BGR2Lab))
    red, yellow = (np.clip((hue.astype(np.int16) - 92) // 3, 0, _HUES - 1) for hue in hues)
    cells = (light.astype(np.int16) // 24 * _HUES + red) * _HUES + yellow

    def frequencies(where: NDArray[np.bool_]) -> NDArray[np.floating]:
        counts = np.bincount(cells[where], minlength=_LIGHTS * _HUES**2).astype(np.float32)
        smooth = cv2.GaussianBlur(counts.reshape(-1, _HUES), (3, 3), 0.7)
        return np.asarray(smooth.ravel() / max(counts.sum(), 1) + 2e-4)

    near = cv2.dilate((logits > 0).view(np.uint8), np.ones((25, 25), np.uint8)) > 0
    odds = frequencies(logits > 3) / frequencies(near & (logits < -1.4))
    # Colour may open a gap, but add little: the arm and much wood have the hand's colours.
    return np.asarray(np.clip(np.log(odds), -4, 1).astype(np.float32)[cells])


def _views(bgr: Picture) -> Iterator[tuple[Picture, Affine]]:
    yield bgr, np.eye(2, 3)
    for length_px in DISTANT_LENGTHS_PX:
        to_view = _framing(np.array([(0, 0), bgr.shape[1::-1]], np.float32), length_px)
        yield _crop(bgr, to_view), to_view


def _area(hand: Silhouette) -> int:
    return int(np.count_nonzero(hand.logits > 0))


def _cells_px(hand: Silhouette, to_picture: Affine) -> Polygon:
    cells = np.argwhere(hand.logits > 0)[None, :, ::-1].astype(np.float32)
    return np.asarray(cv2.transform(cv2.transform(cells, hand.to_picture()), to_picture)[0])


def _framing(points_px: Polygon, length_px: float) -> Affine:
    """The map that puts these points in the middle of the network's input."""
    low, high = points_px.min(axis=0), points_px.max(axis=0)
    zoom = length_px / max(float((high - low).max()), 1)
    return np.asarray(np.c_[zoom * np.eye(2), np.divide(INPUT_SIZE, 2) - zoom * (low + high) / 2])


def _crop(bgr: Picture, to_crop: Affine) -> Picture:
    while to_crop[0, 0] < 0.5:  # warping does not average, so a large photo would alias
        bgr, to_crop = np.asarray(cv2.pyrDown(bgr), np.uint8), to_crop * (2, 2, 1)
    return np.asarray(cv2.warpAffine(bgr, to_crop, INPUT_SIZE, borderMode=cv2.BORDER_REPLICATE))
