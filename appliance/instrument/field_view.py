"""The field as the tracker and the drawings need it, from a calibration or else the settings."""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from appliance.calibration.geometry import Calibration
from appliance.instrument.readout import edge_names
from appliance.settings.schema import Settings
from appliance.vision.layout import COMPASS, Layout, Orientation, Size, middle_px

Shares = NDArray[np.float64]  # (x, y) rows, from 0 to 1 across the player's view


class FieldView(NamedTuple):
    orientation: Orientation  # its `picture` turns a frame, and its `shares` an outline
    lines: tuple[tuple[str, Shares], ...]  # the note and both ends, of each edge that is in view
    ignored: tuple[Shares, ...]  # a polygon round each object that the calibration ignores


def fitting(calibration: Calibration | None, size_px: Size) -> Calibration | None:
    return calibration if calibration and calibration.fits(*size_px) else None


def layout_of(settings: Settings, calibration: Calibration | None) -> Layout:
    loud = settings.volume.reversed
    if calibration is None:
        mirror = settings.camera.mirror
        outward = complex(-1 if mirror else 1)
        return Layout(outward, outward, orientation=Orientation(flip_x=mirror), low_is_loud=loud)
    outward, side, fingers = (
        cmath.rect(1, math.radians(degrees))
        for degrees in (calibration.outward_deg, calibration.side_deg, calibration.fingers_deg)
    )
    # The pitch hand goes on the right, and the fingers point up.
    if abs(side.imag) > abs(side.real):
        orientation = Orientation(True, side.imag < 0, fingers.real > 0)
    else:
        orientation = Orientation(False, side.real < 0, fingers.imag > 0)
    return Layout(outward, side, calibration.divide, orientation, calibration.ignored, loud)


def field_view(settings: Settings, calibration: Calibration | None, size_px: Size) -> FieldView:
    """`size_px` is the width and height of the camera's frame, before it is turned."""
    calibration = fitting(calibration, size_px)
    layout, edges = layout_of(settings, calibration), calibration or settings.pitch
    lines = []
    for name, edge in zip(edge_names(settings), (edges.low_edge, edges.high_edge), strict=True):
        if (ends := line_at(edge, layout, size_px)) is not None:
            lines.append((name, ends))
    # Each corner is where the sides of two neighbouring directions meet.
    octagons = (
        COMPASS * (reaches + 1j * (math.sqrt(2) * np.roll(reaches, -1) - reaches))
        for reaches in map(np.array, layout.ignored)
    )
    ignored = tuple(_shares(corners, layout, size_px) for corners in octagons)
    return FieldView(layout.orientation, tuple(lines), ignored)


def line_at(edge_share: float, layout: Layout, size_px: Size) -> Shares | None:
    """Where the line of one pitch meets the view's border, the upper end first."""
    through, along = (edge_share - 0.5) * layout.outward, 1j * layout.outward
    first, last = -math.inf, math.inf
    halves = 0.5, 0.5 * size_px[1] / size_px[0]
    for start, step, half in zip(
        (through.real, through.imag), (along.real, along.imag), halves, strict=True
    ):
        near, far = sorted((side * (half + 1e-6) - start) / (step or 1e-12) for side in (-1, 1))
        first, last = max(first, near), min(last, far)
    if first >= last:
        return None
    ends = _shares(through + along * np.array((first, last)), layout, size_px).clip(0, 1)
    return ends[ends[:, 1].argsort()]


def _shares(widths: NDArray[np.complex128], layout: Layout, size_px: Size) -> Shares:
    points = middle_px(size_px) + widths * size_px[0]
    return layout.orientation.shares(np.c_[points.real, points.imag], size_px)
