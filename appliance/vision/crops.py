"""Cut the small pictures that the per-frame networks look at. Training uses the same steps.

Points are complex numbers, x + iy, in the frame's pixels. Every crop is turned so that higher notes
lie to its right, and is scaled by the hand's size, so a hand always looks about the same in it.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.vision.frame import Picture

Affine = NDArray[np.float64]

SKIN_BGR = np.array((105.0, 120.0, 150.0))  # the middle of a crop is toned toward this
LEAST_GAIN, MOST_GAIN = 0.6, 8.0
COLOUR_CAST_REMOVED = 0.75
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

    def to_frame(self, zoom: float = 1) -> Affine:
        """The map from the pixels of this grid, made `zoom` times as fine, to the frame's."""
        across, down = self.across / zoom, self.down / zoom
        first = self.corner + (across + down) / 2
        return np.array(
            ((across.real, down.real, first.real), (across.imag, down.imag, first.imag))
        )

    def sample(self, picture: Picture) -> Picture:
        """Black beyond the picture. Four samples to a pixel average out noise and fine patterns."""
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = (self.columns, self.rows)
        fine = cv2.warpAffine(picture, self.to_frame(2), (2 * size[0], 2 * size[1]), flags=flags)
        return np.asarray(cv2.resize(fine, size, interpolation=cv2.INTER_AREA), np.uint8)


class Crop(NamedTuple):
    """One kind of window. Its width and height are in hand sizes."""

    columns: int
    rows: int
    width_sizes: float
    height_sizes: float
    anchor_column: float

    def at(self, anchor: complex, size_px: float, outward: complex) -> Window:
        """With `anchor` on the anchor column, half way down."""
        across = outward * size_px * self.width_sizes / self.columns
        # Mirrored where a turn would stand the hand on its head.
        down = outward * (1j if outward.real >= 0 else -1j)
        down *= size_px * self.height_sizes / self.rows
        corner = anchor - self.anchor_column * across - self.rows / 2 * down
        return Window(corner, across, down, self.columns, self.rows)


HAND_CROP = Crop(64, 64, 2.5, 2.5, anchor_column=32)  # anchored at the middle of the hand
EDGE_STRIP = Crop(48, 96, 0.72, 2.1, anchor_column=30)  # anchored at its outer edge


def tone_curves(hand_crop: Picture) -> Picture:
    """A look-up table that makes any skin, in any light, look much alike. It clips nothing."""
    mean = np.clip(cv2.mean(hand_crop[22:42, 22:42])[:3], 1, 254)
    logs = np.log(SKIN_BGR * (255 - mean) / (mean * (255 - SKIN_BGR)))
    logs += (1 - COLOUR_CAST_REMOVED) * (logs.sum() / 3 - logs)
    lifted = _LEVELS * np.clip(np.exp(logs), LEAST_GAIN, MOST_GAIN)
    return np.asarray(255 * lifted / (lifted + 255 - _LEVELS) + 0.5, np.uint8)[None]


class Backdrop(NamedTuple):
    """The room without hands, as far as it is known."""

    bgra: Picture  # alpha is 255 where it is known, and 0 elsewhere
    gains: tuple[float, float, float] = (1, 1, 1)  # from its light to the frame's


def network_input(bgr: Picture, window: Window, curves: Picture, room: Backdrop | None) -> Picture:
    """The toned crop, and a fourth channel: 0 on the known room, 255 off it, 128 if unknown."""
    toned = cv2.LUT(bgr, curves)
    pixels = cv2.cvtColor(toned, cv2.COLOR_BGR2BGRA)
    if room is None:
        pixels[..., 3] = 128
    else:
        known = window.sample(room.bgra)
        relit = cv2.transform(known, np.eye(3, 4) * (*room.gains, 0))
        gaps = cv2.cvtColor(cv2.absdiff(toned, cv2.LUT(relit, curves)), cv2.COLOR_BGR2GRAY)
        pixels[..., 3] = np.where(known[..., 3] == 255, cv2.LUT(gaps, _CHANGE), 128)
    return np.asarray(pixels, np.uint8)
