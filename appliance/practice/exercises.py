"""The exercises and tunes that ship, and the notation in which a player can write more.

A bar is notes with spaces between them, and `|` ends it. `C4:2` lasts two beats.
"""

from typing import NamedTuple

from appliance.errors import ThereminError
from appliance.instrument.tuning import EDGE_CENTS, PitchRange
from appliance.notes import note_cents
from appliance.settings.file.names import brief, did_you_mean
from appliance.settings.schema.music import Tuning

MAX_BARS, MAX_NOTES = 64, 16  # the second is for each bar
SHORTEST_BEATS, LONGEST_BEATS = 0.25, 8.0
BEYOND_EDGE_CENTS = 100.0  # the pitch runs on past the field's edges
TOLERANCE_CENTS = {1: 30, 2: 20, 3: 15}  # by grade

Bar = tuple[tuple[float, float], ...]  # each note's cents from 440 Hz, and its beats


class Exercise(NamedTuple):
    grade: int
    title: str
    notes: str


# The tunes are all in the public domain. Their bars are grouped into phrases that are easy to hold.
EXERCISES = {
    "notes": Exercise(1, "Find one note, and hold it", "A4:3 | E4:3 | C5:3 | D4:3 | G4:3"),
    "steps": Exercise(1, "Tones and semitones", "C4 D4:2 | E4 D4:2 | E4 F4:2 | G4 A4:2 | C5 B4:2"),
    "hot-cross-buns": Exercise(
        1, "Hot Cross Buns (traditional)", "B4 A4 G4:2 | B4 A4 G4:2 | G4 G4 A4 A4 | B4 A4 G4:2"
    ),
    "au-clair": Exercise(
        1,
        "Au clair de la lune (traditional)",
        "G4 G4 G4 A4 | B4:2 A4:2 | G4 B4 A4 A4 | G4:4",
    ),
    "intervals": Exercise(
        2, "Thirds, fourths and fifths", "C4 E4:2 | A4 C5:2 | D4 G4:2 | C4 G4:2 | A4 D4:2 | G4 E4:2"
    ),
    "scale": Exercise(
        2, "The major scale, up and down", "C4 D4 E4 F4 | G4 A4 B4 C5 | C5 B4 A4 G4 | F4 E4 D4 C4"
    ),
    "twinkle": Exercise(
        2,
        "Twinkle, Twinkle, Little Star (traditional)",
        "C4 C4 G4 G4 | A4 A4 G4:2 | F4 F4 E4 E4 | D4 D4 C4:2 | G4 G4 F4 F4 | E4 E4 D4:2",
    ),
    "ode-to-joy": Exercise(
        2,
        "Ode to Joy (Beethoven, 1824)",
        "E4 E4 F4 G4 | G4 F4 E4 D4 | C4 C4 D4 E4 | E4:1.5 D4:0.5 D4:2 | "
        "E4 E4 F4 G4 | G4 F4 E4 D4 | C4 C4 D4 E4 | D4:1.5 C4:0.5 C4:2",
    ),
    "leaps": Exercise(
        3, "Sixths, sevenths and octaves", "C4 A4:2 | E4 C5:2 | D4 C5:2 | C4 C5:2 | E5 E4:2"
    ),
    "arpeggios": Exercise(
        3, "Major and minor chords", "C4 E4 G4 C5 | D4 F4 A4 D5 | D5 B4 G4 D4 | C5 G4 E4 C4"
    ),
    "amazing-grace": Exercise(
        3,
        "Amazing Grace (New Britain, 1829)",
        "D4 G4:2 B4:0.5 G4:0.5 | B4:2 A4 G4:2 | E4 D4:2 | D4 G4:2 B4:0.5 G4:0.5 | B4:2 A4 D5:3",
    ),
    "greensleeves": Exercise(
        3,
        "Greensleeves (traditional)",
        "E4 G4:2 A4 | B4:1.5 C5:0.5 B4 | A4:2 F#4 | D4:1.5 E4:0.5 F#4 | G4:2 E4 | "
        "E4:1.5 D#4:0.5 E4 | F#4:2 D#4 B3:2",
    ),
}


def find_exercise(text: str) -> Exercise:
    """One that ships, by its name, or else the player's own notes."""
    name = "-".join(text.lower().split())
    if name in EXERCISES:
        return EXERCISES[name]
    if any(map(str.isdigit, text)):
        return Exercise(2, "Your own notes", text)
    raise ThereminError(
        f"There is no exercise {brief(text)!r}. "
        f"{did_you_mean(name, EXERCISES) or '`theremin practice list` names them.'}"
    )


def bars_of(exercise: Exercise, tuning: Tuning) -> list[Bar]:
    """Moved by the fewest octaves that bring every note into the field."""
    written = [
        words for bar in exercise.notes.split("|") if (words := bar.replace(",", " ").split())
    ]
    if not 0 < len(written) <= MAX_BARS or max(map(len, written)) > MAX_NOTES:
        raise ThereminError(f"Write 1 to {MAX_BARS} bars of up to {MAX_NOTES} notes, parted by |.")
    bars = [[_note(word, tuning.reference_hz) for word in words] for words in written]
    pitches = [cents for bar in bars for cents, _ in bar]
    low, high = PitchRange(tuning).pitches_cents([-EDGE_CENTS, EDGE_CENTS])
    for shift in sorted(range(-9600, 9601, 1200), key=abs):
        if max(low - min(pitches) - shift, max(pitches) + shift - high) <= BEYOND_EDGE_CENTS:
            return [tuple((cents + shift, beats) for cents, beats in bar) for bar in bars]
    raise ThereminError(
        f"These notes do not fit between {tuning.lowest} and {tuning.highest}, in any octave. "
        "Choose a preset with a wider field, or other notes."
    )


def _note(word: str, reference_hz: float) -> tuple[float, float]:
    name, timed, beats = word.partition(":")
    try:
        note = note_cents(name, reference_hz), float(beats) if timed else 1.0
        if SHORTEST_BEATS <= note[1] <= LONGEST_BEATS:
            return note
    except ValueError:
        pass
    raise ThereminError(
        f"{brief(word)!r} is not a note. Write it as A4, Bb3 or F#4, or as A4:2 with "
        f"{SHORTEST_BEATS:g} to {LONGEST_BEATS:g} beats."
    )
