"""Cut-out hands, moved over a room before a camera with noise and a shutter."""

import cmath
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

from appliance.vision.frame import Picture
from tools.bench.rendered.studio import EXPOSURE_S, lay, smeared

FPS = 30
WIDTH_PX, HEIGHT_PX = 640, 480


class Cutout:
    """A picture of one hand, with the position and width of its palm."""

    def __init__(self, bgra: Picture, hand: Picture) -> None:
        """`hand` is 255 on the hand, and not on the arm."""
        self.bgra = cv2.cvtColor(bgra, cv2.COLOR_RGBA2mRGBA)
        depths = cv2.distanceTransform((hand > 127).view(np.uint8), cv2.DIST_L2, 5)
        moments = cv2.moments(depths**4)
        self.palm_px = complex(moments["m10"], moments["m01"]) / moments["m00"]
        self.palm_width_px = 2 * float(depths.max())


class Stand(NamedTuple):
    """Where a cutout is drawn in one frame."""

    cutout: Cutout
    place_px: complex  # of the palm
    palm_width_px: float = 70  # an open hand's root area is about one and a half times this
    turn_rad: float = 0  # clockwise
    mirrored: bool = False


Act = Callable[[float], Sequence[Stand]]  # the hands that are in view at each second


def picture(room: Picture, stands: Sequence[Stand], travels_px: Iterable[complex] = ()) -> Picture:
    view, travels = room.copy(), iter(travels_px)
    for cutout, place_px, width_px, turn_rad, mirrored in stands:
        down = cmath.rect(width_px / cutout.palm_width_px, turn_rad) * 1j
        across = down * (1j if mirrored else -1j)
        corner = place_px - across * cutout.palm_px.real - down * cutout.palm_px.imag
        rows, columns = cutout.bgra.shape[:2]
        ends = corner + np.array([0, across * columns, down * rows, across * columns + down * rows])
        left, right = np.clip((ends.real.min() - 9, ends.real.max() + 9), 0, WIDTH_PX).astype(int)
        top, foot = np.clip((ends.imag.min() - 9, ends.imag.max() + 9), 0, HEIGHT_PX).astype(int)
        travel_px = next(travels, 0j)
        if left < right and top < foot:
            axes = np.array([across, down, corner - complex(left, top)])
            layer = cv2.warpAffine(
                cutout.bgra, np.array([axes.real, axes.imag]), (right - left, foot - top)
            )
            layer = smeared(np.asarray(layer, np.uint8), np.array([travel_px.real, travel_px.imag]))
            lay(view[top:foot, left:right], layer)
    return view


def pictures(room: Picture, act: Act, length_s: float) -> Iterator[Picture]:
    for number in range(round(length_s * FPS)):
        now, soon = act(number / FPS), act(number / FPS + EXPOSURE_S)
        steps_px = [b.place_px - a.place_px for a, b in zip(now, soon, strict=False)]
        yield picture(room, now, [step if abs(step) < 30 else 0j for step in steps_px])


def write_video(path: Path, frames: Iterable[Picture]) -> Path:
    with av.open(str(path), "w") as container:
        options = {"preset": "ultrafast", "crf": "20", "threads": "1"}
        stream = container.add_stream("libx264", FPS, options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = WIDTH_PX, HEIGHT_PX
        for bgr in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(bgr, "bgr24")))
        container.mux(stream.encode())
    return path


def tremor(time_s: float) -> complex:
    """How a hand held in the air trembles, in palm widths. It comes to about 2 mm."""
    return 0.02 * cmath.exp(2.3j * time_s) + 0.01 * math.sin(7.1 * time_s) * (1 + 1j)
