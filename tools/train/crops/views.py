"""Cut a close-up as the tracker would, twice, with other noise and other errors of placement."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import Dataset

from appliance.vision.frame import Picture
from appliance.vision.measurement.crops import (
    EDGE_STRIP,
    HAND_CROP,
    Backdrop,
    Window,
    halved,
    network_input,
    relighting,
    tone_curves,
)
from tools.train.crops.scenes import (
    SIDE_PX,
    CloseUp,
    CropStock,
    one_person,
    real_hand,
    without_hand,
)

# A batch starts with two poses of each rendered person, and has two views of every hand.
PEOPLE, REAL_HANDS, OTHERS = 5, 10, 16
NOISE_LEVELS = 12  # of the stored noise


class View(NamedTuple):
    """Places are measured from the hand's true middle and edge, in its true sizes."""

    crop: Picture
    crop_masks: Picture
    strip: Picture
    strip_mask: Picture
    crop_frame: NDArray[np.float32]  # its left, top, width and height
    strip_frame: NDArray[np.float32]
    near: bool  # whether the crop lies so well that the tracker would not cut it again
    size_is_exact: bool
    edge_is_exact: bool


@cache
def _noise() -> NDArray[np.int8]:
    noise = np.random.default_rng(0).normal(0, NOISE_LEVELS, (4 * SIDE_PX, 4 * SIDE_PX, 4))
    return np.rint(noise * (1, 1, 1, 0)).astype(np.int8)


@cache
def _colour_noise() -> NDArray[np.int8]:
    return _noise()[..., :3].copy()


def _sensed(picture: Picture, gain: float, noise_levels: float, rng: Generator) -> Picture:
    top, left = rng.integers(3 * SIDE_PX, size=2)
    noise = _noise() if picture.shape[2] == 4 else _colour_noise()
    noise = noise[top : top + SIDE_PX, left : left + SIDE_PX]
    share = noise_levels / NOISE_LEVELS
    return np.asarray(cv2.addWeighted(picture, gain, noise, share, 0, dtype=cv2.CV_8U), np.uint8)


def _senses(close_up: CloseUp, rng: Generator) -> tuple[Picture, Backdrop | None]:
    gain, noise_levels = float(np.exp(rng.normal(0, 0.04))), rng.uniform(0, 2.5)
    if rng.random() < 0.12:  # the light has jumped, and the exposure has not yet followed
        gain *= float(np.exp(rng.uniform(0.2, 1)))
    bgr = _sensed(close_up.bgr, gain, noise_levels, rng)
    if close_up.room is None or rng.random() < 0.2:
        return bgr, None
    gains = gain * np.exp(rng.normal(0, 0.015 if rng.random() < 0.85 else 0.15, 3))
    return bgr, Backdrop(_sensed(close_up.room, 1, noise_levels, rng), relighting(gains))


def _crop(bgr: Picture, window: Window, room: Backdrop | None) -> tuple[Picture, Picture]:
    fine = window.fine(bgr)
    curves = tone_curves(fine)
    return network_input(fine, window, curves, room), curves


def _error(rng: Generator, usual: float, rare: float) -> float:
    return float(rng.normal(0, usual if rng.random() < 0.8 else rare))


def views(close_up: CloseUp, rng: Generator) -> list[View]:
    size_px, (hand, fingers) = close_up.size_px, cv2.split(close_up.masks)
    moments = cv2.moments(hand)
    middle = complex(moments["m10"], moments["m01"]) / max(moments["m00"], 1)
    left, _, width, _ = cv2.boundingRect(fingers)
    start = max(left + width - 6, 0)  # the outline fades over fewer pixels than these
    rim = np.maximum.accumulate(fingers[:, start : max(left + width, 1)][:, ::-1], axis=1)
    edge = complex(start + rim.sum(axis=1).max() / 255 - 0.5, middle.imag)
    # The first network misplaces the strip in much the same way in both views.
    strip_error = complex(_error(rng, 0.025, 0.1), _error(rng, 0.04, 0.1))
    # Wide, or the network would learn to trust the crop's scale, which in play is its own guess.
    size_error = rng.normal(0, 0.13)

    def frame(window: Window) -> NDArray[np.float32]:
        corner = window.corner - edge
        sides = window.across.real * window.columns, window.down.imag * window.rows
        return np.array((corner.real, corner.imag, *sides), np.float32) / np.float32(size_px)

    found = []
    for _ in range(2):
        bgr, room = _senses(close_up, rng)
        near = rng.random() < 0.82
        x, y, growth = rng.normal(0, (0.045, 0.045, 0.05) if near else (0.27, 0.22, 0.18))
        crop_px = size_px * np.exp(size_error + growth)
        window = HAND_CROP.at(middle + size_px * complex(x, y), crop_px)
        crop, curves = _crop(bgr, window, room)
        masks = halved(halved(window.fine(close_up.masks)))
        error = strip_error + complex(_error(rng, 0.01, 0.035), _error(rng, 0.015, 0.04))
        strip_px = size_px * np.exp(size_error / 2 + rng.normal(0, 0.02))
        strip = EDGE_STRIP.at(edge + size_px * error, strip_px, 1)
        found.append(
            View(
                crop,
                masks,
                network_input(strip.fine(bgr), strip, curves, room),
                halved(strip.fine(np.asarray(fingers, np.uint8))),
                frame(window),
                frame(strip),
                near,
                close_up.size_is_exact,
                close_up.edge_is_exact,
            )
        )
    return found


def handless_crop(close_up: CloseUp, rng: Generator) -> Picture:
    bgr, room = _senses(close_up, rng)
    return _crop(bgr, HAND_CROP.at(SIDE_PX * (0.5 + 0.5j), close_up.size_px), room)[0]


def stacked(found: list[View]) -> dict[str, Tensor]:
    columns = zip(View._fields, zip(*found, strict=True), strict=True)
    return {name: torch.from_numpy(np.stack(column)) for name, column in columns}


class Batches(Dataset[dict[str, Tensor]]):
    """Seeded by the step, so that a resumed run sees what an unbroken one would."""

    def __init__(self, crops: CropStock) -> None:
        self._crops = crops

    def __getitem__(self, step: int) -> dict[str, Tensor]:
        cv2.setNumThreads(0)
        rng, crops = np.random.default_rng(step), self._crops
        hands = [hand for _ in range(PEOPLE) for hand in one_person(crops, rng)]
        hands += [real_hand(crops, rng) for _ in range(REAL_HANDS)]
        found = [view for hand in hands for view in views(hand, rng)]
        others = [handless_crop(without_hand(crops.stock, rng), rng) for _ in range(OTHERS)]
        return stacked(found) | {"handless": torch.from_numpy(np.stack(others))}
