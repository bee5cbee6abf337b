"""Settings of where the hands play."""

from typing import Annotated

from msgspec import Struct

from appliance.errors import SettingError
from appliance.settings.schema.annotations import about, about_field


class Pitch(Struct, frozen=True):
    """The pitch hand's outer edge sets the note, which carries on beyond both edges."""

    low_edge: Annotated[
        float,
        about_field(
            "Where the lowest note lies, from the left after mirroring.", "picture widths", 0
        ),
    ] = 0.55
    high_edge: Annotated[
        float,
        about_field(
            "Where the highest note lies, from the left after mirroring.", "picture widths", 0
        ),
    ] = 0.95
    reference_palm: Annotated[
        float,
        about_field(
            "The palm's width at playing height, which corrects pitch for the hand's height. "
            "0 turns the correction off.",
            "picture widths",
            0,
        ),
    ] = 0.0
    height_correction: Annotated[
        bool,
        about(
            "Hold the note when the pitch hand rises or sinks, by the palm of a calibration or "
            "else pitch.reference_palm."
        ),
    ] = True
    stage_mode: Annotated[
        bool,
        about("Once two hands are playing, others in view neither cut the sound nor take over."),
    ] = False

    def __post_init__(self) -> None:
        if self.low_edge >= self.high_edge:
            raise SettingError(
                f"pitch.low_edge ({self.low_edge:g}) must be less than "
                f"pitch.high_edge ({self.high_edge:g}). Change one of them",
                "pitch.low_edge",
                "pitch.high_edge",
            )


class Volume(Struct, frozen=True):
    """The volume hand's size, sqrt(hand area / picture area), shrinks as the hand rises."""

    silent_size: Annotated[
        float, about_field("A hand of this size or more is silent.", "size", 0.01)
    ] = 0.30
    full_size: Annotated[
        float, about_field("A hand of this size or less gives full volume.", "size", 0.01)
    ] = 0.20
    reversed: Annotated[
        bool, about("Swap the two ends, so that a low hand is loud and a high one silent.")
    ] = False
    one_hand: Annotated[
        bool,
        about(
            "The pitch hand plays alone. Each note swells to volume.one_hand_height, and a "
            "second hand can only make it quieter."
        ),
    ] = False
    one_hand_height: Annotated[
        float,
        about("The volume of one hand, as the volume hand's height. 1 is full.", "", 0.1, 1),
    ] = 0.7

    def __post_init__(self) -> None:
        if self.full_size >= self.silent_size:
            raise SettingError(
                f"volume.full_size ({self.full_size:g}) must be less than "
                f"volume.silent_size ({self.silent_size:g}). Change one of them",
                "volume.full_size",
                "volume.silent_size",
            )
