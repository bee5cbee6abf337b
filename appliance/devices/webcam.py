"""A USB webcam through V4L2.

OpenCV's capture cannot list modes, skip to the newest frame or hold the frame rate in dim light.
"""

import errno
import math
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from fcntl import ioctl
from pathlib import Path
from time import monotonic

import videodev2 as v4l2

from appliance.devices.camera import Camera, Capture, not_a_camera
from appliance.devices.v4l2_modes import Mode, best_mode, list_modes, set_mode
from appliance.devices.v4l2_stream import Stream, streaming
from appliance.devices.webcam_pixels import FOURCCS, decode
from appliance.errors import ThereminError
from appliance.vision.frame import Frame

FIRST_FRAME_S, NEXT_FRAME_S = 10.0, 2.0  # a longer wait means that the camera has hung
TURN_S = 0.1
NEEDED = v4l2.V4L2_CAP_VIDEO_CAPTURE | v4l2.V4L2_CAP_STREAMING
CURES = {
    errno.EBUSY: "Close the program that is using it.",
    errno.EACCES: "Run `sudo usermod -aG video $USER` and log in again.",
    errno.EPERM: "Run `sudo usermod -aG video $USER` and log in again.",
}


@contextmanager
def open_webcam(path: Path) -> Iterator[Camera]:
    with ExitStack() as stack:
        with _explained(path):
            fd = os.open(path, os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY)
            stack.callback(os.close, fd)
            name = _name(fd, path)
            mode = set_mode(fd, _choose(fd, path))
            stream = stack.enter_context(streaming(fd))
            stack.enter_context(_steady_frame_rate(fd))
        yield Camera(f"{name} ({path}), {mode}", _captures(stream, mode, path))


def _name(fd: int, path: Path) -> str:
    about = v4l2.v4l2_capability()
    with suppress(OSError):  # any other kind of device refuses, and so has no capabilities
        ioctl(fd, v4l2.VIDIOC_QUERYCAP, about)
    # Each webcam also has a node that delivers only metadata, usually the next number.
    own = (
        about.device_caps if about.capabilities & v4l2.V4L2_CAP_DEVICE_CAPS else about.capabilities
    )
    if own & NEEDED != NEEDED:
        raise not_a_camera(str(path))
    return v4l2.arr_to_str(about.card)


def _choose(fd: int, path: Path) -> Mode:
    if readable := [mode for mode in list_modes(fd) if mode.fourcc in FOURCCS]:
        return best_mode(readable)
    raise ThereminError(
        f"Camera {path} offers none of the formats {', '.join(FOURCCS)}. "
        "Set camera.device to a USB webcam."
    )


@contextmanager
def _steady_frame_rate(fd: int) -> Iterator[None]:
    """Forbid auto-exposure to slow the camera down. Controls outlive us, so this is undone."""
    control_id = v4l2.V4L2_CID_EXPOSURE_AUTO_PRIORITY
    before = v4l2.v4l2_control(id=control_id)
    with suppress(OSError):  # many cameras have no such control
        ioctl(fd, v4l2.VIDIOC_G_CTRL, before)
        ioctl(fd, v4l2.VIDIOC_S_CTRL, v4l2.v4l2_control(id=control_id, value=0))
    try:
        yield
    finally:
        with suppress(OSError):
            ioctl(fd, v4l2.VIDIOC_S_CTRL, before)


def _captures(stream: Stream, mode: Mode, path: Path) -> Iterator[Capture]:
    last_sequence, last_time_s = math.inf, -math.inf
    patience_s = FIRST_FRAME_S
    with _explained(path):
        while patience_s > 0:
            asked_s = monotonic()
            raw = stream.newest(TURN_S)
            if raw and raw.time_s > last_time_s and (bgr := decode(raw.data, mode)) is not None:
                dropped = int(max(0, raw.sequence - last_sequence - 1))
                last_sequence, last_time_s = raw.sequence, raw.time_s
                yield Capture(Frame(raw.time_s, bgr), raw.received_s, dropped)
                patience_s = NEXT_FRAME_S
            else:  # time spent suspended by Ctrl-Z is not the camera's fault
                patience_s -= min(monotonic() - asked_s, TURN_S)
    raise ThereminError(f"Camera {path} sends no pictures. Plug it in again, without a hub.")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cure = CURES.get(error.errno or 0, "Plug it in again, or set camera.device to another.")
        raise ThereminError(f"Cannot use camera {path}: {error.strerror}. {cure}") from error
