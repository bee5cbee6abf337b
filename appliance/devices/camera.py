"""What every source of live frames provides, and which one a setting names."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from appliance.errors import ThereminError

if TYPE_CHECKING:
    from appliance.vision.frame import Frame


class Capture(NamedTuple):
    frame: "Frame"  # its time is on time.monotonic
    received_s: float  # when the camera handed it over, before any decoding
    dropped: int  # frames lost or skipped since the previous capture


class Camera(NamedTuple):
    description: str
    # Each step waits for the newest frame, a few seconds at most. Only a recording ends.
    captures: Iterator[Capture]


# Called in the vision process, so it must be picklable.
CameraOpener = Callable[[], AbstractContextManager[Camera]]


def find_camera(device: str) -> CameraOpener:
    """A character device is a webcam, and a file is a recording to replay in real time."""
    try:
        kind = os.stat(os.path.expanduser(device)).st_mode
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise ThereminError(f"Cannot find camera {device!r}: {cause}. {_cure()}") from error
    if stat.S_ISCHR(kind):
        return partial(_open_webcam, Path(device).expanduser())
    if stat.S_ISREG(kind):
        return partial(_open_recording, Path(device).expanduser())
    raise not_a_camera(device)


def not_a_camera(device: str) -> ThereminError:
    others = _cure(without=device)
    return ThereminError(f"{device} is neither a camera nor a video file. {others}")


def _cure(without: str = "") -> str:
    if nodes := sorted(set(glob("/dev/video*")) - {without}):
        return f"Set camera.device to one of {', '.join(nodes)}, or to a video file."
    return "Plug in a USB webcam, or set camera.device to a video file."


# These import late, so that OpenCV and PyAV load only in the process that opens the camera.
def _open_webcam(path: Path) -> AbstractContextManager[Camera]:
    from appliance.devices.webcam import open_webcam

    return open_webcam(path)


def _open_recording(path: Path) -> AbstractContextManager[Camera]:
    from appliance.devices.recording import open_recording

    return open_recording(path)
