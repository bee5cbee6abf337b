"""A video file becomes upright frames of the working size, timed from its first frame."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from appliance.errors import ThereminError
from appliance.media.container import MAX_MEGAPIXELS, open_video
from appliance.vision.frame import Frame, Picture, working_size

SHORTEST_SIDE_PX = 32
WIDEST_ASPECT = 4
UNSTATED_FPS = 25  # FFmpeg's own assumption for a stream that states no rate


def read_video(path: Path) -> Iterator[tuple[Frame, float]]:
    """Each frame, with the seconds that it lasts. One frame is in memory at a time."""
    with open_video(path) as (container, stream):
        stream.thread_type = "AUTO"
        decoded = _decode(path, container, stream)
        first = next(decoded, None)
        if first is None:
            raise ThereminError(
                f"{path} has no frame that can be decoded. "
                f"Convert it to H.264 of at most {MAX_MEGAPIXELS} megapixels."
            )
        shape = _FrameTransform(path, first, stream.sample_aspect_ratio or Fraction(1))
        for picture, time_s, length_s in _timed(itertools.chain([first], decoded), stream):
            yield Frame(time_s, shape.apply(picture)), length_s


def _decode(path: Path, container: InputContainer, stream: VideoStream) -> Iterator[av.VideoFrame]:
    count = 0
    for packet in container.demux(stream):
        try:
            pictures = packet.decode()
        except av.FFmpegError as error:
            if count == 0:  # a captured stream may begin between key frames
                continue
            raise ThereminError(
                f"{path} is damaged after frame {count}. Copy it again, or pass over the damage "
                "with `ffmpeg -i VIDEO whole.mp4`."
            ) from error
        count += len(pictures)
        yield from pictures


def _timed(
    pictures: Iterator[av.VideoFrame], stream: VideoStream
) -> Iterator[tuple[av.VideoFrame, float, float]]:
    """Times rise strictly from 0, even where stamps are absent or start over in a joined file."""
    is_avi = stream.container.format.name == "avi"
    tick_s = stream.time_base or Fraction(0)
    usual_s = 1 / Fraction(stream.guessed_rate or UNSTATED_FPS)
    last_stamp, time_s, length_s = None, Fraction(0), Fraction(0)
    for picture in pictures:
        # An AVI stores decoding times only, and FFmpeg's guesses at the others come out of order.
        stamp = picture.dts if is_avi else picture.best_effort_timestamp
        if stamp is None or last_stamp is None or stamp < last_stamp:
            time_s += length_s
        elif stamp == last_stamp:
            continue  # no player would show it either
        else:
            time_s += (stamp - last_stamp) * tick_s
        last_stamp, length_s = stamp, max(picture.duration, 0) * tick_s or usual_s
        yield picture, float(time_s), float(length_s)


class _FrameTransform:
    """Scales and turns every frame as the first one needs, so a change of resolution is unseen."""

    def __init__(self, path: Path, first: av.VideoFrame, pixel_aspect: Fraction) -> None:
        sides = round(first.width * pixel_aspect), first.height
        if min(sides) < SHORTEST_SIDE_PX or max(sides) > WIDEST_ASPECT * min(sides):
            raise ThereminError(
                f"{path} is {sides[0]}x{sides[1]}. Use a video of at least {SHORTEST_SIDE_PX} "
                f"pixels a side, and no more than {WIDEST_ASPECT} times as long as it is wide."
            )
        self._size_px = working_size(*sides)
        self._filter = "AREA" if max(sides) > max(self._size_px) else "BICUBIC"
        self._scaler = VideoReformatter()
        # This reads the whole display matrix, since `rotation` takes a mirror flip for half a turn.
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        self._flip_x, self._flip_y = (c < 0, b < 0) if self._transposed else (a < 0, d < 0)

    def apply(self, picture: av.VideoFrame) -> Picture:
        bgr: np.ndarray = self._scaler.reformat(
            picture, *self._size_px, "bgr24", interpolation=self._filter, threads=1
        ).to_ndarray()
        if self._transposed:
            bgr = cv2.transpose(bgr)
        if self._flip_x:
            bgr = cv2.flip(bgr, 1)
        if self._flip_y:
            bgr = cv2.flip(bgr, 0)
        return np.ascontiguousarray(bgr, np.uint8)
