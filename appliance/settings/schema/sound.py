"""Settings of the sound card."""

from typing import Annotated

from msgspec import Struct

from appliance.settings.schema.annotations import about


class Sound(Struct, frozen=True):
    """Where the sound goes."""

    device: Annotated[
        str,
        about(
            "The ALSA device for live play, as `aplay -L` names it. On the box, auto takes USB or "
            "I2S, then the headphone jack, then HDMI. Elsewhere it takes ALSA's default."
        ),
    ] = "auto"
    rate_hz: Annotated[
        int,
        about("Sample rate of WAV files, and the one asked of the sound card.", "Hz", 8000, 192000),
    ] = 48000
    period_frames: Annotated[
        int,
        about(
            "Samples in each write to the sound card, at first. Persistent underruns double it.",
            "frames",
            32,
            2048,
        ),
    ] = 64
    ceiling_db: Annotated[float, about("The peak level at full volume.", "dBFS", -60, 0)] = -12.0
