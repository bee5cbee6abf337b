"""Reduces a camera view to palette pixels: a grey room, coloured hands and the field's edges."""

from typing import NamedTuple

import cv2
import numpy as np

from appliance.clients.monitor.screen import Colours
from appliance.instrument.field_view import Shares, field_view
from appliance.service.control.views import ViewContent
from appliance.vision.hands import Role

ROLE_COLOURS = {Role.PITCH: 39, Role.VOLUME: 77, Role.NONE: 208}
FIELD_COLOUR, IGNORED_COLOUR = 220, 170
GREYS = np.arange(232, 256, dtype=np.int16)  # the grey ramp of the 256-colour palette
# A pixel keeps its grey until it is this many greys off, or sensor noise would redraw the room.
HYSTERESIS_GREYS = 0.9
SUBPIXEL_BITS = 4


class PaintedView(NamedTuple):
    pixels: Colours
    labels: list[tuple[str, int, int]]  # a note, and the x and y of its line's lower end


class Painter:
    """Paints views, and remembers the last greys so that it changes as few pixels as it can."""

    def __init__(self) -> None:
        self._greys = np.zeros((0, 0))

    def draw(self, viewed: ViewContent, max_width_px: int, max_height_px: int) -> PaintedView:
        frame, hands, _ = viewed.moment
        frame_px = frame.bgr.shape[1], frame.bgr.shape[0]
        orientation, lines, ignored = field_view(viewed.settings, viewed.calibration, frame_px)
        grey = orientation.picture(
            np.asarray(cv2.cvtColor(frame.bgr, cv2.COLOR_BGR2GRAY), np.uint8)
        )
        scale = min(max_width_px / grey.shape[1], max_height_px / grey.shape[0])
        size_px = max(1, round(scale * grey.shape[1])), 2 * max(1, round(scale * len(grey) / 2))
        pixels = self._room(cv2.resize(grey, size_px, interpolation=cv2.INTER_AREA))

        def points(shares: Shares) -> list[np.ndarray]:
            return [np.rint((shares * size_px - 0.5) * 2**SUBPIXEL_BITS).astype(np.int32)]

        for corners in ignored:
            cv2.polylines(pixels, points(corners), True, (IGNORED_COLOUR,), shift=SUBPIXEL_BITS)
        for _, ends in lines:
            cv2.polylines(pixels, points(ends), False, (FIELD_COLOUR,), shift=SUBPIXEL_BITS)
        for outline, role in zip(hands.outlines_px, hands.roles, strict=True):
            # The mask is filled at full size and then shrunk, or the fingers would run together.
            mask = np.zeros(grey.shape, np.uint8)
            corners = orientation.shares(outline, frame_px) * grey.shape[::-1]
            cv2.fillPoly(mask, [corners.astype(np.int32)], (255,))
            pixels[cv2.resize(mask, size_px, interpolation=cv2.INTER_AREA) > 127] = ROLE_COLOURS[
                role
            ]
        feet_px = ((name, ends[1] * size_px) for name, ends in lines)
        return PaintedView(pixels, [(name, int(x_px), int(y_px)) for name, (x_px, y_px) in feet_px])

    def _room(self, grey: np.ndarray) -> Colours:
        exact = grey * ((len(GREYS) - 1) / 255)
        if exact.shape != self._greys.shape:
            self._greys = np.rint(exact)
        moved = abs(exact - self._greys) > HYSTERESIS_GREYS
        self._greys = np.where(moved, np.rint(exact), self._greys)
        return GREYS[self._greys.astype(int)]
