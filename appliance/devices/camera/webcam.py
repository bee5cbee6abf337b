"""A USB webcam through V4L2.

OpenCV's capture cannot list modes, skip to the newest frame or hold the frame rate in dim light.
"""

import errno
import math
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from fcntl import ioctl
from fractions import Fraction
from glob import glob
from pathlib import Path
from time import monotonic
from typing import Any

import videodev2 as v4l2

from appliance.devices.camera.interface import CameraStream, Capture, not_a_camera
from appliance.devices.camera.light_meter import DarknessDetector, read
from appliance.devices.camera.pixel_formats import FOURCCS, decode
from appliance.devices.camera.v4l2_modes import VideoMode, best_mode, list_modes, set_mode
from appliance.devices.camera.v4l2_stream import V4l2Stream, streaming
from appliance.errors import ThereminError
from appliance.vision.frame import Frame

FIRST_FRAME_S, NEXT_FRAME_S = 10.0, 2.0  # a longer wait means that the camera has hung
POLL_S = 0.1
NEEDED = v4l2.V4L2_CAP_VIDEO_CAPTURE | v4l2.V4L2_CAP_STREAMING
POWER_LINE = {50: 1, 60: 2}  # the values of V4L2_CID_POWER_LINE_FREQUENCY
HINTS = {
    errno.EBUSY: "Close the program that is using it.",
    errno.EACCES: "Run `sudo usermod -aG video $USER` and log in again.",
    errno.EPERM: "Run `sudo usermod -aG video $USER` and log in again.",
}


def find_webcam() -> Path | None:
    """The first USB node with pictures that we can read. A Pi's ISP and codecs have nodes too."""
    refusal = None
    for path in map(Path, sorted(glob("/dev/video*"), key=lambda name: (len(name), name))):
        try:
            with _translated_errors(path), _opened(path) as fd:
                info = _capabilities(fd)
                usb = v4l2.arr_to_str(info.bus_info).startswith("usb-")
                if usb and _captures_video(info) and _readable(fd):
                    return path
        except ThereminError as error:
            if isinstance(error.__cause__, PermissionError):
                refusal = refusal or error
    if refusal:
        raise refusal
    return None


@contextmanager
def open_webcam(path: Path, mains_hz: int = 0, fps: int | str = "auto") -> Iterator[CameraStream]:
    """No queue builds up behind a slow reader here, so "auto" stays at the fastest rate."""
    with ExitStack() as stack:
        with _translated_errors(path):
            fd = stack.enter_context(_opened(path))
            info = _capabilities(fd)
            if not _captures_video(info):
                raise not_a_camera(str(path))
            mode = _choose(fd, path)
            if isinstance(fps, int):  # the size is kept, since a calibration is tied to it
                mode = mode._replace(fps=min(mode.fps, Fraction(fps)))
            mode = set_mode(fd, mode)
            stream = stack.enter_context(streaming(fd))
            # This keeps auto-exposure from lowering the frame rate.
            stack.enter_context(_control(fd, v4l2.V4L2_CID_EXPOSURE_AUTO_PRIORITY, 0))
            if mains_hz:
                flicker = POWER_LINE[mains_hz]
                stack.enter_context(_control(fd, v4l2.V4L2_CID_POWER_LINE_FREQUENCY, flicker))
        name, darkness = v4l2.arr_to_str(info.card), DarknessDetector()
        yield CameraStream(
            f"{name} ({path}), {mode}",
            _captures(stream, mode, path),
            f"{name} {mode.width_px}x{mode.height_px}",
            lambda frame, outlines_px: darkness.update(read(frame, outlines_px)),
        )


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    fd = os.open(path, os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY)
    try:
        yield fd
    finally:
        os.close(fd)


def _capabilities(fd: int) -> Any:
    info = v4l2.v4l2_capability()
    with suppress(OSError):  # any other kind of device refuses, and so has no capabilities
        ioctl(fd, v4l2.VIDIOC_QUERYCAP, info)
    return info


def _captures_video(info: Any) -> bool:
    # Each webcam also has a node that delivers only metadata, usually the next number.
    own = info.device_caps if info.capabilities & v4l2.V4L2_CAP_DEVICE_CAPS else info.capabilities
    return bool(own & NEEDED == NEEDED)


def _readable(fd: int) -> list[VideoMode]:
    return [mode for mode in list_modes(fd) if mode.fourcc in FOURCCS]


def _choose(fd: int, path: Path) -> VideoMode:
    if readable := _readable(fd):
        return best_mode(readable)
    raise ThereminError(
        f"Camera {path} offers none of the formats {', '.join(FOURCCS)}. "
        "Set camera.device to a USB webcam."
    )


@contextmanager
def _control(fd: int, control_id: int, value: int) -> Iterator[None]:
    """Sets a control for the block, and restores it, since the camera keeps it after we exit."""
    before = v4l2.v4l2_control(id=control_id)
    with suppress(OSError):  # many cameras have no such control
        ioctl(fd, v4l2.VIDIOC_G_CTRL, before)
        ioctl(fd, v4l2.VIDIOC_S_CTRL, v4l2.v4l2_control(id=control_id, value=value))
    try:
        yield
    finally:
        with suppress(OSError):
            ioctl(fd, v4l2.VIDIOC_S_CTRL, before)


def _captures(stream: V4l2Stream, mode: VideoMode, path: Path) -> Iterator[Capture]:
    last_sequence, last_time_s = math.inf, -math.inf
    timeout_s = FIRST_FRAME_S
    with _translated_errors(path):
        while timeout_s > 0:
            asked_s = monotonic()
            raw = stream.newest(POLL_S)
            if raw and raw.time_s > last_time_s and (bgr := decode(raw.data, mode)) is not None:
                dropped = int(max(0, raw.sequence - last_sequence - 1))
                last_sequence, last_time_s = raw.sequence, raw.time_s
                yield Capture(Frame(raw.time_s, bgr), raw.received_s, dropped)
                timeout_s = NEXT_FRAME_S
            else:  # time spent suspended by Ctrl-Z is not the camera's fault
                timeout_s -= min(monotonic() - asked_s, POLL_S)
    raise ThereminError(f"Camera {path} sends no pictures. Plug it in again, without a hub.")


@contextmanager
def _translated_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        hint = HINTS.get(error.errno or 0, "Plug it in again, or set camera.device to another.")
        raise ThereminError(f"Cannot use camera {path}: {error.strerror}. {hint}") from error
