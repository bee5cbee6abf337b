"""Every setting, declared once. Checking, messages and docs/settings.md all derive from this."""

from typing import Annotated

from msgspec import Meta, Struct


def about(text: str, unit: str = "", low: float | None = None, high: float | None = None) -> Meta:
    """Describe a setting. Give every number both bounds: they also keep out NaN and infinity."""
    return Meta(description=text, ge=low, le=high, extra={"unit": unit})


class Camera(Struct, frozen=True):
    """Where the picture comes from."""

    device: Annotated[
        str, about("The webcam for live play, or a video file to replay in real time.")
    ] = "/dev/video0"
    mirror: Annotated[
        bool,
        about(
            "Flip frames left to right, so that the player's right hand plays the pitch. "
            "Turn it off for a mirrored recording, or to play left-handed."
        ),
    ] = True


class Vision(Struct, frozen=True):
    """How hands are found."""

    model: Annotated[
        str, about("Path of an int8 TFLite hand model. Empty means the shipped one.")
    ] = ""
    network_hz: Annotated[
        float,
        about(
            "How often the network may look for hands. It takes under a third of this while they "
            "keep their shape. The tracker sees every frame.",
            "Hz",
            2,
            60,
        ),
    ] = 12.0


class Pitch(Struct, frozen=True):
    """The pitch hand's outer edge sets the note, linearly in cents and on beyond both edges."""

    low_edge: Annotated[
        float, about("Where A3 lies, from the left after mirroring.", "picture widths", 0, 1)
    ] = 0.55
    high_edge: Annotated[
        float, about("Where A5 lies, from the left after mirroring.", "picture widths", 0, 1)
    ] = 0.95
    reference_palm: Annotated[
        float,
        about(
            "The palm's width at playing height, which corrects pitch for the hand's height. "
            "0 turns the correction off.",
            "picture widths",
            0,
            1,
        ),
    ] = 0.0

    def __post_init__(self) -> None:
        if self.low_edge >= self.high_edge:
            raise ValueError(
                f"pitch.low_edge ({self.low_edge:g}) must be less than "
                f"pitch.high_edge ({self.high_edge:g})"
            )


class Volume(Struct, frozen=True):
    """The volume hand's size, sqrt(hand area / picture area), shrinks as the hand rises."""

    silent_size: Annotated[
        float, about("A hand of this size or more is silent.", "size", 0.01, 1)
    ] = 0.30
    full_size: Annotated[
        float, about("A hand of this size or less gives full volume.", "size", 0.01, 1)
    ] = 0.20

    def __post_init__(self) -> None:
        if self.full_size >= self.silent_size:
            raise ValueError(
                f"volume.full_size ({self.full_size:g}) must be less than "
                f"volume.silent_size ({self.silent_size:g})"
            )


class Sound(Struct, frozen=True):
    """Where the sound goes."""

    device: Annotated[str, about("The ALSA device for live play, as `aplay -L` names it.")] = (
        "default"
    )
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


class Settings(Struct, frozen=True):
    camera: Camera = Camera()
    vision: Vision = Vision()
    pitch: Pitch = Pitch()
    volume: Volume = Volume()
    sound: Sound = Sound()
