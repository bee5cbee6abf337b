"""Which way round the player stands to the picture. Points are x + iy, in the camera's frame."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.vision.frame import Picture

Size = tuple[int, int]  # width and height in pixels
Polygon = NDArray[np.float32]  # (x, y) rows, in pixels
Points = NDArray[np.complex64]
Reaches = NDArray[np.float64]

COMPASS = np.exp(0.25j * np.pi * np.arange(8))
# Two masks of one still thing differ by less than this share of its width.
ALIKE = 0.05
BORDER_PX = 6  # an outline may end this far short of the border that cuts it
CUT_SHARE = 0.1  # of a cut hand's outline is on the border; a wrist alone makes about 0.07


class Orientation(NamedTuple):
    """From the camera's frame to the player's view: first the transposition, then the flips."""

    transposed: bool = False
    flip_x: bool = False
    flip_y: bool = False

    def picture(self, bgr: Picture) -> Picture:
        """A copy."""
        view = cv2.transpose(bgr) if self.transposed else bgr
        if self.flip_x or self.flip_y:
            view = cv2.flip(view, -1 if self.flip_x and self.flip_y else int(self.flip_x))
        return np.array(view, np.uint8)

    def shares(self, points_px: Polygon, size_px: Size) -> NDArray[np.float64]:
        """Rows of x and y, from 0 at the view's left or top to 1 at its right or foot."""
        shares = (np.asarray(points_px, float) + 0.5) / size_px
        shares = shares[..., ::-1] if self.transposed else shares
        return np.where((self.flip_x, self.flip_y), 1 - shares, shares)


UPRIGHT = Orientation()


class Layout(NamedTuple):
    outward: complex  # a unit step toward higher notes; 0 while that is unknown
    side: complex  # a unit step from the volume hand toward the pitch hand
    divide: float = 0.5  # between them, as a `place` along `side`
    orientation: Orientation = UPRIGHT
    ignored: tuple[tuple[float, ...], ...] = ()  # the `extent` of each thing that is no hand
    low_is_loud: bool = False


UNKNOWN = Layout(0j, 0j)


def middle_px(size_px: Size) -> complex:
    return complex(size_px[0] - 1, size_px[1] - 1) / 2


def place(reach_px: float, direction: complex, size_px: Size) -> float:
    """A reach from the frame's corner, as picture widths along a direction. The middle is 0.5."""
    return 0.5 + (reach_px - (middle_px(size_px) * direction.conjugate()).real) / size_px[0]


def extent(points: NDArray[np.complex64], size_px: Size) -> Reaches:
    """How far the points reach from the middle in eight directions, in picture widths."""
    reaches_px = ((points - middle_px(size_px))[:, None] / COMPASS).real
    return np.asarray(reaches_px.max(axis=0) / size_px[0])


def alike(one: Reaches, other: Reaches) -> bool:
    """Whether two extents are of the same thing in the same place."""
    return bool(np.abs(one - other).mean() < ALIKE * 2 * one.mean())


def border_share(points: Points, size_px: Size) -> float:
    """How much of an outline lies on the picture's border."""
    offsets = points - middle_px(size_px)
    across = np.abs(offsets.real) > size_px[0] / 2 - BORDER_PX
    down = np.abs(offsets.imag) > size_px[1] / 2 - BORDER_PX
    return int(np.count_nonzero(across | down)) / len(points)


def centroid(polygon: Polygon) -> complex:
    """Of its area. The mean of its points would lean toward the fingers."""
    moments = cv2.moments(polygon)
    if moments["m00"] < 1:
        return complex(*polygon[0])
    return complex(moments["m10"], moments["m01"]) / moments["m00"]
