"""Opens the source of live frames that a setting names.

The sources are imported late, so that OpenCV and PyAV load only in the process that opens one.
"""

import os
import stat
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from appliance.devices.camera.interface import HINT, CameraStream, NoCameraError, not_a_camera
from appliance.errors import ThereminError
from appliance.settings.schema.camera import Camera


def open_camera(settings: Camera) -> AbstractContextManager[CameraStream]:
    source = _find(settings.device)
    if isinstance(source, int):
        from appliance.devices.camera.picamera import open_pi_camera

        return open_pi_camera(source, settings)
    try:
        kind = os.stat(source).st_mode
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise ThereminError(f"Cannot find camera {settings.device!r}: {cause}. {HINT}") from error
    if stat.S_ISCHR(kind):
        from appliance.devices.camera.webcam import open_webcam

        return open_webcam(source, settings.mains_hz, settings.fps)
    if stat.S_ISREG(kind):
        from appliance.devices.camera.replay import replay
        from appliance.media.video import read_video

        frames = (frame for frame, _ in read_video(source))
        return nullcontext(CameraStream(f"{str(source)!r}, replayed", replay(frames)))
    raise not_a_camera(settings.device)


def any_camera() -> bool:
    """Whether `camera.device = "auto"` would find one, working or not."""
    try:
        _find("auto")
    except ThereminError as error:
        return not isinstance(error, NoCameraError)
    return True


def _find(device: str) -> int | Path:
    """A Pi camera's number, or the path of a webcam or a recording."""
    if device not in ("auto", "pi"):
        return Path(os.path.expanduser(device))
    from appliance.devices.camera.picamera import find_pi_camera
    from appliance.devices.camera.webcam import find_webcam

    try:
        return find_pi_camera()
    except NoCameraError as absence:
        if device == "pi":
            raise
        if path := find_webcam():
            return path
        raise NoCameraError(f"Cannot find a camera. Plug in a USB webcam. {absence}") from absence
