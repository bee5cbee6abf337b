"""An owner's labelled photos: which are held out, and the stock that the rest are trained in."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np

from appliance.errors import ThereminError
from appliance.vision.detection.preprocess import INPUT_SIZE
from appliance.vision.frame import Picture
from tools.train.data.drawn import drawn_sprite
from tools.train.data.parts import Part
from tools.train.data.stock import Photo, Stock

T = TypeVar("T")
LEAST_PICTURES = 10
STRETCH_PICTURES = 25  # each stretch of this many ends in a held-out run
DRAWN_HANDS, BACKDROPS = 80, 24


def as_seen(photo: Photo) -> Photo:
    """In the proportions that the network sees, with pixels to spare for zooming in."""
    sides_px = 2 * INPUT_SIZE[0], 2 * INPUT_SIZE[1]
    size_px = sides_px[::-1] if photo.label.shape[0] > photo.label.shape[1] else sides_px
    bgr = cv2.resize(photo.bgr, size_px, interpolation=cv2.INTER_AREA)
    label = cv2.resize(photo.label, size_px, interpolation=cv2.INTER_NEAREST_EXACT)
    return Photo(np.asarray(bgr, np.uint8), np.asarray(label, np.uint8))


def hold_out(items: Sequence[T]) -> tuple[list[T], list[T]]:
    """Those to train on and those to score on, from items in the order of filming.

    Neighbouring frames are nearly alike, so whole runs are held out, and the picture on either
    side of a run is used for neither.
    """
    if len(items) < LEAST_PICTURES:
        raise ThereminError(
            f"{len(items)} labelled pictures are too few to train and score on. "
            f"Label at least {LEAST_PICTURES}; 50 or more are better."
        )
    stretches = np.array_split(np.arange(len(items)), max(len(items) // STRETCH_PICTURES, 1))
    held = [int(index) for stretch in stretches for index in stretch[-(len(stretch) // 5) :]]
    near = {index + step for index in held for step in (-1, 0, 1)}
    return [item for n, item in enumerate(items) if n not in near], [items[n] for n in held]


def rehearsal_stock(photos: list[Photo]) -> Stock:
    """Without the public data, drawn hands of every skin tone stand for other people's."""
    rng = np.random.default_rng(0)
    hands = [drawn_sprite(rng) for _ in range(DRAWN_HANDS)]
    rooms = [_without_hands(photo) for photo in photos[:: -(-len(photos) // BACKDROPS)]]
    return Stock([(1, photos)], [(1, hands)], rooms=rooms, faces=rooms, textures=rooms)


def mixed_in(photos: list[Photo], public: Stock) -> Stock:
    """The owner's photos are drawn twice as often as all the public ones together."""
    public.photos.append((2 * sum(weight for weight, _ in public.photos), photos))
    return public


def _without_hands(photo: Photo) -> Picture:
    bgr = cv2.resize(photo.bgr, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    marked = cv2.dilate((photo.label != Part.NOTHING).view(np.uint8), np.ones((15, 15), np.uint8))
    holes = np.ascontiguousarray(marked[::2, ::2])
    return np.asarray(cv2.inpaint(bgr, holes, 2, cv2.INPAINT_TELEA), np.uint8)
