"""Settings of what the hands play."""

import math
from typing import Annotated, Literal

from msgspec import Struct

from appliance.errors import SettingError
from appliance.notes import note_cents
from appliance.settings.schema.annotations import about, about_note
from appliance.settings.schema.scales import SCALES, named_scale

LOWEST_NOTE, HIGHEST_NOTE = "C0", "C8"
MAX_OCTAVES = 7
MAX_DEGREES = 1000
SHORTEST_PERIOD, LONGEST_PERIOD = 0.1, 120.0  # semitones
LONGEST_DELAY_MS = 1500


class Tuning(Struct, frozen=True):
    """Which notes the field holds, and how the pitch is drawn toward a scale."""

    lowest: Annotated[str | float, about_note("The note at the field's low edge.")] = "A3"
    highest: Annotated[
        str | float, about_note("The note at the field's high edge, up to seven octaves higher.")
    ] = "A5"
    octave: Annotated[int, about("Shift every note.", "octaves", -3, 3)] = 0
    reference_hz: Annotated[float, about("The pitch of A4.", "Hz", 390, 490)] = 440.0
    trim_cents: Annotated[
        float,
        about("Shift the pitch under the hand a little. The scale stays.", "cents", -100, 100),
    ] = 0.0
    linearity: Annotated[
        float,
        about(
            "0 spaces the notes evenly. More gives the high notes more room, and less the low.",
            "",
            -1,
            1,
        ),
    ] = 0.0
    correction: Annotated[
        float,
        about("How far a note is drawn to the scale. 1 plays in steps, without vibrato.", "", 0, 1),
    ] = 0.0
    key: Annotated[str, about("The scale's first note, such as C, F# or Bb.")] = "C"
    scale: Annotated[
        str | tuple[float, ...],
        about(
            "A scale's name, a list of semitones above the key, or the path of a Scala .scl file. "
            f"The names are {', '.join(SCALES)}."
        ),
    ] = "chromatic"
    scale_period: Annotated[
        float,
        about(
            "The interval at which a list in tuning.scale repeats.",
            "semitones",
            SHORTEST_PERIOD,
            LONGEST_PERIOD,
        ),
    ] = 12.0
    preview: Annotated[
        bool,
        about("Give the second channel to an earpiece, for the pitch between notes and the cues."),
    ] = False
    preview_db: Annotated[
        float, about("The earpiece's level, from sound.ceiling_db.", "dB", -60, 0)
    ] = -18.0

    def __post_init__(self) -> None:
        span_cents = -self._edge_cents("lowest") + self._edge_cents("highest")
        if not 0 < round(span_cents, 6) <= 1200 * MAX_OCTAVES:
            raise SettingError(
                f"tuning.highest ({self.highest}) must be above tuning.lowest ({self.lowest}), "
                f"by at most {MAX_OCTAVES} octaves. Change one of them",
                "tuning.highest",
                "tuning.lowest",
            )
        try:
            self.key_cents()
        except ValueError:
            raise SettingError(
                f"tuning.key ({self.key!r}) must be a note without its octave, such as C, F# or Bb",
                "tuning.key",
            ) from None
        if isinstance(self.scale, str):
            if not (self.names_scala_file() or named_scale(self.scale)):
                raise SettingError(
                    f"tuning.scale ({self.scale!r}) must be a list of semitones, a .scl file or "
                    f"one of {', '.join(SCALES)}",
                    "tuning.scale",
                )
        elif not (
            0 < len(self.scale) <= MAX_DEGREES
            and all(0 <= degree <= self.scale_period for degree in self.scale)
        ):
            raise SettingError(
                f"tuning.scale must list 1 to {MAX_DEGREES} numbers of semitones, each from 0 to "
                f"tuning.scale_period ({self.scale_period:g})",
                "tuning.scale",
                "tuning.scale_period",
            )

    def key_cents(self) -> float:
        """The key's pitch in octave 4. That matters to a scale whose period is not an octave."""
        return note_cents(f"{self.key.strip()}4", self.reference_hz)

    def names_scala_file(self) -> bool:
        return isinstance(self.scale, str) and self.scale.lower().endswith(".scl")

    def limits_cents(self) -> tuple[float, float]:
        """No pitch goes beyond these, wherever the hand is."""
        lowest, highest = (note_cents(n, self.reference_hz) for n in (LOWEST_NOTE, HIGHEST_NOTE))
        return lowest, highest

    def _edge_cents(self, field: str) -> float:
        note = getattr(self, field)
        try:
            cents = note_cents(note, self.reference_hz)
        except ValueError:
            cents = math.nan
        lowest, highest = self.limits_cents()
        if not lowest <= cents <= highest:
            raise SettingError(
                f"tuning.{field} ({note!r}) must be a note from {LOWEST_NOTE} to {HIGHEST_NOTE}, "
                "such as A3, Bb2 or F#4, or its hertz",
                f"tuning.{field}",
            )
        return cents


class Voice(Struct, frozen=True):
    """What a note sounds like."""

    name: Annotated[
        Literal["sine", "classic", "vocal", "triangle", "saw", "square"], about("The tone.")
    ] = "sine"
    brightness: Annotated[
        float, about("The strength of the overtones. The sine has none.", "", 0, 1)
    ] = 0.7
    volume_curve: Annotated[
        float,
        about("Amplitude is the hand's height to this power. Less is louder sooner.", "", 0.5, 4),
    ] = 2.0
    vowel: Annotated[
        float, about("The vocal voice's vowel: 0 is oo, then oh, ah and eh, and 1 is ee.", "", 0, 1)
    ] = 0.5
    sideways: Annotated[
        Literal["off", "brightness", "vowel", "delay", "reverb"],
        about("What the volume hand steers as it moves sideways."),
    ] = "off"
    sideways_from: Annotated[
        float,
        about("Where that is least, out from the picture's middle.", "hand sizes", -5, 5),
    ] = 0.7
    sideways_to: Annotated[float, about("Where it is most.", "hand sizes", -5, 5)] = 1.5

    def __post_init__(self) -> None:
        if abs(self.sideways_to - self.sideways_from) < 0.1:
            raise SettingError(
                "voice.sideways_from and voice.sideways_to must be at least 0.1 apart",
                "voice.sideways_to",
                "voice.sideways_from",
            )


class Effects(Struct, frozen=True):
    """Delay and reverb."""

    delay: Annotated[float, about("The first echo's level beside the note's.", "", 0, 1)] = 0.0
    delay_ms: Annotated[float, about("The time between echoes.", "ms", 40, LONGEST_DELAY_MS)] = (
        350.0
    )
    feedback: Annotated[float, about("Each echo's level beside the last one's.", "", 0, 0.9)] = 0.35
    reverb: Annotated[float, about("The reverb's level beside the note's.", "", 0, 1)] = 0.0
    reverb_s: Annotated[float, about("How long the reverb takes to fall 60 dB.", "s", 0.3, 12)] = (
        2.0
    )
    width: Annotated[
        float, about("How far delay and reverb spread to left and right. 0 is mono.", "", 0, 1)
    ] = 0.7
