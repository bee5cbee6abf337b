"""Settings of the sound card."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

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
    card_level_db: Annotated[
        Annotated[float, Meta(ge=-60, le=0)] | Literal["auto", "keep"],
        about(
            "The sound card's own mixer level. A number is applied, and the card unmuted, whenever "
            'it opens. "auto" sets only a card on the box that has never been set up, to -6. '
            '"keep" never touches the mixer.',
            "dB",
        ),
    ] = "auto"
