"""How bright the hands and the room are in a frame, and whether that is too dark to play."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.vision.frame import Frame, Picture

STEP_PX = 16  # between samples, which puts about 60 on a hand
OVERSAMPLING = 4  # outlines are filled on a finer grid, or their border would let the ceiling in
GAMMA = 2.2
DARK_LEVEL, LIT_LEVEL = 25, 36  # of 255, at the most exposure that the camera has
LASTING_S = 1.0


class LightReading(NamedTuple):
    """The brightness of one frame, in grey levels from 0 to 255."""

    time_s: float
    levels: Picture  # a grid over the whole frame
    room: float  # their median
    shade: float  # the darkest twentieth lies under this
    hands: float | None


def read(frame: Frame, outlines_px: Sequence[NDArray[np.float32]]) -> LightReading:
    height_px, width_px = frame.bgr.shape[:2]
    columns, rows = max(1, width_px // STEP_PX), max(1, height_px // STEP_PX)
    samples = cv2.resize(frame.bgr, (columns, rows), interpolation=cv2.INTER_NEAREST)
    levels = np.asarray(cv2.cvtColor(samples, cv2.COLOR_BGR2GRAY), np.uint8)
    fine_columns, fine_rows = columns * OVERSAMPLING, rows * OVERSAMPLING
    scale = np.array([fine_columns / width_px, fine_rows / height_px], np.float32)
    hands = []
    for outline_px in outlines_px:
        inside = np.zeros((fine_rows, fine_columns), np.uint8)
        cv2.fillPoly(inside, [np.rint(outline_px * scale).astype(np.int32)], (1,))
        if (skin := levels[inside[::OVERSAMPLING, ::OVERSAMPLING].view(bool)]).size:
            hands.append(median(skin))
    ranked = np.sort(levels, axis=None, kind="stable")  # a radix sort, for bytes
    room, shade = float(ranked[ranked.size // 2]), float(ranked[ranked.size // 20])
    hand_level = sum(hands) / len(hands) if hands else None
    return LightReading(frame.time_s, levels, room, shade, hand_level)


def median(levels: Picture) -> float:
    return float(np.sort(levels)[levels.size // 2])  # a tenth of np.median's time


class DarknessDetector:
    """Decides, with hysteresis, whether the hands, or else the room, are too dark to play."""

    def __init__(self) -> None:
        self._dark = False
        self._agreed_s: float | None = None

    def update(self, reading: LightReading, headroom: float = 1) -> bool:
        """`headroom` is how many times more exposure the camera could give."""
        level = reading.room if reading.hands is None else reading.hands
        dark = level * headroom ** (1 / GAMMA) < (LIT_LEVEL if self._dark else DARK_LEVEL)
        if dark == self._dark or self._agreed_s is None:
            self._agreed_s = reading.time_s
        elif reading.time_s - self._agreed_s >= LASTING_S:
            self._dark, self._agreed_s = dark, reading.time_s
        return self._dark
