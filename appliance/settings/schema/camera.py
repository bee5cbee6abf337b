"""Settings of the camera."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from appliance.errors import SettingError
from appliance.settings.schema.annotations import about, about_field

# Also as rpicam-hello takes a mode, 1640:1232:8, and as a document prints one.
MODE = re.compile(r"\s*(\d{1,5})\s*[xX×:]\s*(\d{1,5})\s*(?::\s*(\d{1,2})\s*)?")  # noqa: RUF001


class Camera(Struct, frozen=True):
    """Where the picture comes from."""

    device: Annotated[
        str,
        about(
            '"auto" takes the Pi camera, else the first USB webcam. "pi" takes only the Pi camera. '
            "A path names a webcam, or a video file to replay in real time."
        ),
    ] = "auto"
    mode: Annotated[
        str,
        about(
            'The Pi camera\'s sensor mode, as "1536x864", or with a bit depth as "1640x1232:8". '
            '"auto" takes the fastest that sees at least 60 degrees, else the widest.'
        ),
    ] = "auto"
    fps: Annotated[
        Annotated[int, Meta(ge=15, le=120)] | Literal["auto"],
        about(
            'The frame rate to ask for, if the camera can go that fast. "auto" starts a Pi camera '
            "at what the board should sustain and lowers that while frames are lost, and runs a "
            "webcam at its fastest.",
            "fps",
        ),
    ] = "auto"
    mains_hz: Annotated[
        int,
        about(
            "50 or 60 exposes each frame for a whole flicker of lamps on such mains, which can "
            "lower the frame rate. 0 keeps the exposure short.",
            "Hz",
            0,
            60,
        ),
    ] = 0
    mirror: Annotated[
        bool,
        about_field(
            "Flip frames left to right, so that the player's right hand plays the pitch. "
            "Turn it off for a mirrored recording, or to play left-handed."
        ),
    ] = True

    def __post_init__(self) -> None:
        if self.mode != "auto" and not MODE.fullmatch(self.mode):
            raise SettingError(
                'camera.mode must be "auto", or a size such as "1536x864"', "camera.mode"
            )
        if self.mains_hz not in (0, 50, 60):
            raise SettingError("camera.mains_hz must be 0, 50 or 60", "camera.mains_hz")
