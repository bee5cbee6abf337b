"""Settings of what plays along with the hands."""

from contextlib import suppress
from typing import Annotated, Literal

from msgspec import Struct

from appliance.notes import note_cents
from appliance.settings.schema.annotations import about

SLOWEST_BPM, FASTEST_BPM, MAX_BEATS = 30, 300, 16
LOWEST_DRONE, HIGHEST_DRONE = "C1", "C7"


def drone_note(text: str) -> str:
    """A note without its octave is in octave 3. A ValueError's text says what it must be."""
    note = text.strip().capitalize() + "3" * (not text.strip()[-1:].isdigit())
    with suppress(ValueError):
        if note_cents(LOWEST_DRONE) <= note_cents(note) <= note_cents(HIGHEST_DRONE):
            return note
    raise ValueError(f"a note from {LOWEST_DRONE} to {HIGHEST_DRONE}, such as A, Bb2 or F#3")


class Practice(Struct, frozen=True):
    """The drone, the metronome, and the hints that say why there is no sound."""

    drone_db: Annotated[float, about("The drone's level beside the note's.", "dB", -40, 6)] = -6.0
    tempo_bpm: Annotated[
        float, about("The metronome's tempo.", "bpm", SLOWEST_BPM, FASTEST_BPM)
    ] = 80.0
    beats: Annotated[
        int, about("Beats in a bar. The first clicks higher, unless this is 1.", "", 1, MAX_BEATS)
    ] = 4
    metronome_db: Annotated[
        float, about("The metronome's level beside the note's, or the preview's.", "dB", -40, 12)
    ] = 0.0
    hints: Annotated[
        Literal["auto", "always", "off"],
        about(
            "When a quiet cue says why there is no sound. auto is in the earpiece, in an exercise "
            "and while the metronome runs."
        ),
    ] = "auto"


class Backing(Struct, frozen=True):
    """A sound file to play along with."""

    file: Annotated[
        str, about("The track that `theremin backing` starts, such as a WAV, FLAC or MP3.")
    ] = ""
    level_db: Annotated[float, about("Its full scale beside the note's.", "dB", -40, 12)] = 0.0
    repeat: Annotated[bool, about("Start it again when it ends.")] = False


class Looper(Struct, frozen=True):
    """The loop that the player records."""

    level_db: Annotated[float, about("The loop's level beside the note's.", "dB", -40, 6)] = 0.0
