"""A motion as a player reads it: the note and volume, or why there is silence."""

from typing import NamedTuple

import numpy as np

from appliance.instrument.field import volume
from appliance.instrument.motion import Motion, State, hertz

NOTE_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
REASONS = {
    State.NO_HANDS: "no hands seen",
    State.ONE_HAND: "one hand seen",
    State.TOO_MANY_HANDS: "more than two hands seen",
    State.TOO_CLOSE: "left hand too close",
    State.AT_BORDER: "left hand partly out of view",
}


class Readout(NamedTuple):
    pitch_hz: float | None
    volume: float
    words: str


def note_name(pitch_cents: float) -> str:
    """The nearest note and the cents beside it, such as "A4 +3"."""
    semitones = round(pitch_cents / 100)
    octave, step = divmod(semitones + 57, 12)  # A4 is 57 semitones above C0
    return f"{NOTE_NAMES[step]}{octave} {round(pitch_cents - 100 * semitones):+d}"


def readout(motion: Motion) -> Readout:
    if not motion.tracked:
        return Readout(None, 0.0, REASONS[motion.state])
    cents = motion.pitch_cents.value
    words = REASONS.get(motion.state) or note_name(cents)
    return Readout(hertz(cents), float(volume(np.array(motion.height.value))), words)
