"""What every source of live frames provides."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, NamedTuple

from appliance.errors import ThereminError
from appliance.settings.schema.camera import Camera

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from appliance.vision.frame import Frame

HINT = 'Plug in a camera and set camera.device to "auto", or set it to a video file.'
Meter = Callable[["Frame", Sequence["NDArray[np.float32]"]], bool]


def _never_dark(frame: "Frame", outlines_px: object) -> bool:
    return False


class Capture(NamedTuple):
    frame: "Frame"  # its time is on time.monotonic
    received_s: float  # when the camera handed it over, before any decoding
    dropped: int  # frames lost or skipped since the previous capture


class CameraStream(NamedTuple):
    """An open camera: its frames, its light meter and its description."""

    description: str
    # Each step waits for the newest frame, a few seconds at most. Only a recording ends.
    captures: Iterator[Capture]
    view: str = ""  # the model and the part of its sensor in use, to which a calibration is tied
    # Call this about ten times a second with the latest frame and the hands' outlines. It steers
    # the exposure where the camera allows, and returns whether there is too little light.
    meter: Meter = _never_dark
    remark: Callable[[], str] = str  # what has changed since `description`, to be added to it


# An opener is called in the vision process, so it must be picklable.
CameraOpener = Callable[[Camera], AbstractContextManager[CameraStream]]


class NoCameraError(ThereminError):
    """No such camera is connected, as opposed to one that is connected and fails."""


def not_a_camera(device: str) -> ThereminError:
    return ThereminError(f"{device} is neither a camera nor a video file. {HINT}")
