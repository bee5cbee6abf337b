"""List a V4L2 camera's modes, choose the one to play in, and set it."""

import errno
import math
from collections.abc import Iterator
from ctypes import Structure, c_uint32
from fcntl import ioctl
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple

import videodev2 as v4l2

CAPTURE = v4l2.V4L2_BUF_TYPE_VIDEO_CAPTURE
WANTED_PX = 640, 480
# Below this a pixel is over 12 cents of pitch; above it, decoding costs more than tracking.
MIN_PX, MAX_PX = 480 * 360, 1280 * 720


# videodev2 0.0.4 leaves out these two structures of linux/videodev2.h, and their requests.
class FrameSizes(Structure):
    _fields_ = (
        ("index", c_uint32),
        ("pixel_format", c_uint32),
        ("type", c_uint32),
        ("size", c_uint32 * 6),  # width and height, or least, most and step for each of them
        ("reserved", c_uint32 * 2),
    )


class FrameIntervals(Structure):
    _fields_ = (
        ("index", c_uint32),
        ("pixel_format", c_uint32),
        ("width", c_uint32),
        ("height", c_uint32),
        ("type", c_uint32),
        ("interval", v4l2.v4l2_fract * 3),  # the interval, or least, most and step
        ("reserved", c_uint32 * 2),
    )


VIDIOC_ENUM_FRAMESIZES = v4l2._IOWR("V", 74, FrameSizes)
VIDIOC_ENUM_FRAMEINTERVALS = v4l2._IOWR("V", 75, FrameIntervals)


class VideoMode(NamedTuple):
    fourcc: str
    width_px: int
    height_px: int
    fps: Fraction  # 0 where the driver does not say
    row_bytes: int = 0  # known once the mode is set

    def __str__(self) -> str:
        rate = f" at {float(self.fps):.4g} fps" if self.fps else ""
        return f"{self.width_px}x{self.height_px} {self.fourcc}{rate}"


def list_modes(fd: int) -> Iterator[VideoMode]:
    """Yields every format and size, each at its highest frame rate."""
    for description in _enumerate(fd, v4l2.VIDIOC_ENUM_FMT, v4l2.v4l2_fmtdesc, type=CAPTURE):
        code = description.pixelformat
        listed = _enumerate(fd, VIDIOC_ENUM_FRAMESIZES, FrameSizes, pixel_format=code)
        discrete = [s.size[:2] for s in listed if s.type == v4l2.V4L2_FRMSIZE_TYPE_DISCRETE]
        # A driver with a range of sizes, or no list, grants the nearest to what is asked.
        for width, height in discrete or [WANTED_PX]:
            size = {"pixel_format": code, "width": width, "height": height}
            intervals = _enumerate(fd, VIDIOC_ENUM_FRAMEINTERVALS, FrameIntervals, **size)
            fps = max((_fps(entry.interval[0]) for entry in intervals), default=Fraction(0))
            yield VideoMode(_fourcc(code), width, height, fps)


def best_mode(modes: list[VideoMode]) -> VideoMode:
    """The fastest of a usable size, then the nearest to 640x480, then one that needs no JPEG."""

    def rank(mode: VideoMode) -> tuple[float, ...]:
        pixels = mode.width_px * mode.height_px
        distance = abs(math.log(pixels / math.prod(WANTED_PX)))
        out_of_range = 0 if MIN_PX <= pixels <= MAX_PX else distance
        return out_of_range, -round(mode.fps), distance, mode.fourcc in ("MJPG", "JPEG")

    return min(modes, key=rank)


def set_mode(fd: int, wanted: VideoMode) -> VideoMode:
    """Asks for a mode, and returns the one that the driver granted."""
    request = v4l2.v4l2_format(type=CAPTURE)
    picture = request.fmt.pix
    picture.width, picture.height = wanted.width_px, wanted.height_px
    picture.pixelformat = v4l2.v4l2_fourcc(*wanted.fourcc)
    ioctl(fd, v4l2.VIDIOC_S_FMT, request)
    timing = v4l2.v4l2_streamparm(type=CAPTURE)
    if wanted.fps:
        interval = v4l2.v4l2_fract(wanted.fps.denominator, wanted.fps.numerator)
        timing.parm.capture.timeperframe = interval
        ioctl(fd, v4l2.VIDIOC_S_PARM, timing)
    fps = _fps(timing.parm.capture.timeperframe)
    fourcc = _fourcc(picture.pixelformat)
    return VideoMode(fourcc, picture.width, picture.height, fps, picture.bytesperline)


def _enumerate(fd: int, request: int, kind: type[Structure], **fields: int) -> Iterator[Any]:
    for index in count():
        entry = kind(index=index, **fields)
        try:
            ioctl(fd, request, entry)
        except OSError as error:
            if error.errno in (errno.EINVAL, errno.ENOTTY):  # the list's end, or no list
                return
            raise
        yield entry


def _fps(interval: Any) -> Fraction:
    return Fraction(interval.denominator, interval.numerator) if interval.numerator else Fraction(0)


def _fourcc(code: int) -> str:
    return code.to_bytes(4, "little").decode("latin-1")
