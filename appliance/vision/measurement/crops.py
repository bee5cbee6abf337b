"""Cut the small pictures that the per-frame networks look at. Training uses the same steps.

Points are complex numbers, x + iy, in the frame's pixels. Every crop is scaled by the hand's size.
The strip is also turned so that higher notes lie to its right. The hand crop is at most mirrored,
so that a hand has the same size in a calibration, before that direction is known.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.vision.frame import Picture

Affine = NDArray[np.float64]

SKIN_BGR = np.array((105.0, 120.0, 150.0))  # the middle of a crop is toned toward this
WHITE_DEVIATIONS, WHITE_PER_SKIN, DIMMEST_WHITE = 3.0, 1.8, 24.0
LEAST_GAIN, MOST_GAIN = 0.6, 5.0  # of the curve, in the shadows
COLOUR_CAST_REMOVED = 0.75
UNKNOWN_CHANGE = 128
HALF_CHANGE_LEVELS = 16  # a pixel this far from the remembered room is no evidence either way

_LEVELS = np.arange(256.0)[:, None]
_CHANGE = np.rint(255 * _LEVELS / (_LEVELS + HALF_CHANGE_LEVELS)).astype(np.uint8)


class Window(NamedTuple):
    """A grid of pixels laid on the frame."""

    corner: complex  # the outer corner of the first pixel
    across: complex  # from one column to the next
    down: complex  # from one row to the next
    columns: int
    rows: int

    def point(self, column: float, row: float) -> complex:
        """Columns and rows count from the corner, so the first pixel's middle is at 0.5, 0.5."""
        return self.corner + column * self.across + row * self.down

    @property
    def middle(self) -> complex:
        return self.point(self.columns / 2, self.rows / 2)

    def to_frame(self, zoom: float = 1) -> Affine:
        """The map from the pixels of this grid, made `zoom` times as fine, to the frame's."""
        across, down = self.across / zoom, self.down / zoom
        first = self.corner + (across + down) / 2
        return np.array(
            ((across.real, down.real, first.real), (across.imag, down.imag, first.imag))
        )

    def onto(self, other: "Window", zoom: float = 1) -> Affine:
        """The map from this grid's pixels to those of another, made `zoom` times as fine."""
        steps = self.across, self.down, self.point(0.5, 0.5) - other.corner
        to_other = np.array(
            [[zoom * (step / axis).real for step in steps] for axis in (other.across, other.down)]
        )
        to_other[:, 2] -= 0.5
        return to_other

    def fine(self, picture: Picture) -> Picture:
        """Four samples to a pixel, and black beyond the picture."""
        return warped(picture, self.to_frame(2), (2 * self.columns, 2 * self.rows))


def warped(picture: np.ndarray, to_picture: Affine, size: tuple[int, int]) -> np.ndarray:
    return cv2.warpAffine(picture, to_picture, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def halved(fine: Picture) -> Picture:
    """The mean of four samples has less noise than one, and no false patterns."""
    return np.asarray(cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


class Crop(NamedTuple):
    """One kind of window. Its width and height are in hand sizes."""

    columns: int
    rows: int
    width_sizes: float
    height_sizes: float
    anchor_column: float

    def at(self, anchor: complex, size_px: float, outward: complex = 1) -> Window:
        """With `anchor` on the anchor column, half way down."""
        across = outward * size_px * self.width_sizes / self.columns
        # Mirrored where a turn would stand the hand on its head.
        down = outward * (1j if outward.real >= 0 else -1j)
        down *= size_px * self.height_sizes / self.rows
        corner = anchor - self.anchor_column * across - self.rows / 2 * down
        return Window(corner, across, down, self.columns, self.rows)


HAND_CROP = Crop(64, 64, 2.5, 2.5, anchor_column=32)  # anchored at the middle of the hand
EDGE_STRIP = Crop(48, 96, 0.72, 2.1, anchor_column=30)  # anchored at its outer edge


def tone_curves(fine_hand_crop: Picture) -> Picture:
    """A look-up table that makes any skin, in any light, look much alike."""
    means, deviations = cv2.meanStdDev(halved(fine_hand_crop))
    skin = np.array(cv2.mean(fine_hand_crop[44:84, 44:84])[:3]) + 1
    # Dim light is made up for by a plain gain, and the skin's own tone by a curve.
    whites = np.maximum((means + WHITE_DEVIATIONS * deviations)[:, 0], WHITE_PER_SKIN * skin)
    whites = whites.clip(DIMMEST_WHITE, 257)
    logs = np.log(SKIN_BGR * (whites - skin) / (skin * (255 - SKIN_BGR)))
    logs += (1 - COLOUR_CAST_REMOVED) * (logs.sum() / 3 - logs)
    levels = np.minimum(_LEVELS, whites)
    lifted = levels * np.exp(logs).clip(LEAST_GAIN, MOST_GAIN)
    return np.asarray(255 * lifted / (lifted + whites - levels) + 0.5, np.uint8)[None]


class Backdrop(NamedTuple):
    """The room without hands, as far as it is known."""

    bgra: Picture  # alpha is 255 where it is known, and 0 elsewhere
    relighting: Picture  # a look-up table from its light to the frame's


def relighting(gains: NDArray[np.floating]) -> Picture:
    return np.asarray(np.minimum(_LEVELS * gains + 0.5, 255), np.uint8)[None]


def network_input(fine: Picture, window: Window, curves: Picture, room: Backdrop | None) -> Picture:
    """The toned crop, and a fourth channel: 0 on the known room, 255 off it, 128 if unknown."""
    pixels = cv2.cvtColor(cv2.LUT(halved(fine), curves), cv2.COLOR_BGR2BGRA)
    pixels[..., 3] = UNKNOWN_CHANGE
    if room:
        # One sample in four is enough here, if it is taken at the same place in both pictures.
        size = (window.columns, window.rows)
        known = warped(room.bgra, window.to_frame(2) * (2, 2, 1), size)
        then = cv2.LUT(cv2.cvtColor(known, cv2.COLOR_BGRA2BGR), cv2.LUT(room.relighting, curves))
        now = cv2.LUT(cv2.resize(fine, size, interpolation=cv2.INTER_NEAREST), curves)
        change = cv2.LUT(cv2.cvtColor(cv2.absdiff(now, then), cv2.COLOR_BGR2GRAY), _CHANGE)
        np.copyto(pixels[..., 3], change, where=known[..., 3] == 255)
    return np.asarray(pixels, np.uint8)
