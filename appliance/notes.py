"""Notes as people write them, as cents from A4 at 440 Hz, and as hertz."""

import math
import re

NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
_NOTE = re.compile(r"([a-g])([#\N{MUSIC SHARP SIGN}b\N{MUSIC FLAT SIGN}]?)(\d)", re.IGNORECASE)
_A4 = 57  # semitones above C0


def hertz(pitch_cents: float) -> float:
    return 440 * math.pow(2, pitch_cents / 1200)


def cents_of_hertz(pitch_hz: float) -> float:
    return 1200 * math.log2(pitch_hz / 440)


def note_cents(note: str | float, reference_hz: float = 440) -> float:
    """A name such as "Bb2" moves with the reference, and a number of hertz does not."""
    if not isinstance(note, str):
        return cents_of_hertz(note)
    if not (match := _NOTE.fullmatch(note)):
        raise ValueError(f"{note!r} is not a note, such as A3, Bb2 or F#4")
    letter, sign, octave = match.groups()
    shift = 0 if not sign else 1 if sign in "#\N{MUSIC SHARP SIGN}" else -1
    semitones = 12 * int(octave) + NAMES.index(letter.upper()) + shift - _A4
    return 100 * semitones + cents_of_hertz(reference_hz)


def nearest_note(pitch_cents: float, reference_hz: float = 440) -> tuple[str, float]:
    """The nearest note's name, and how many cents the pitch lies above it."""
    pitch_cents -= cents_of_hertz(reference_hz)
    semitones = round(pitch_cents / 100)
    octave, step = divmod(semitones + _A4, 12)
    return f"{NAMES[step]}{octave}", pitch_cents - 100 * semitones
