"""The opening of Beethoven's "Ode to Joy" (1824), as the path of two hands."""

import math
from itertools import accumulate
from typing import NamedTuple

from appliance.demo.scene import Placing
from appliance.notes import note_cents
from appliance.settings.schema import Pitch, Volume

TITLE = "Ode to Joy"
BEAT_S = 0.55
LEAD_IN_S = 0.7  # the hands are found, and the sound's fade-in passes, before the first note
# As the manual's first lesson teaches it, in C major.
TUNE = "E4 E4 F4 G4  G4 F4 E4 D4  C4 C4 D4 E4  E4 D4 D4"
BEATS = (1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1.5, 0.5, 2)
GLIDE_S = 0.14
DIP_S = 0.09  # the volume hand takes this long down between notes, and as long up again
VIBRATO_HZ, VIBRATO_CENTS = 5.5, 14


class Note(NamedTuple):
    start_s: float
    end_s: float
    cents: float  # from A4


NOTES = [
    Note(LEAD_IN_S + (end - beats) * BEAT_S, LEAD_IN_S + end * BEAT_S, note_cents(name, 440))
    for name, beats, end in zip(TUNE.split(), BEATS, accumulate(BEATS), strict=True)
]
DURATION_S = NOTES[-1].end_s + 0.5


def placing(time_s: float) -> Placing:
    """Where a player puts their hands at this moment, on the default field."""
    pitch, volume = Pitch(), Volume()
    edge_share = pitch.low_edge + (pitch.high_edge - pitch.low_edge) * (0.5 + _cents(time_s) / 2400)
    far, near = 1 / volume.full_size, 1 / volume.silent_size
    return Placing(edge_share, 1 / (near + (far - near) * _height(time_s)))


def _cents(time_s: float) -> float:
    cents = NOTES[0].cents
    for note in NOTES:
        cents += (note.cents - cents) * _ease((time_s - note.start_s) / GLIDE_S + 0.5)
    # Vibrato blooms on the long notes only, as a singer's does.
    bloom = sum(
        _ease((time_s - note.start_s - 0.3) / 0.3) * _ease((note.end_s - time_s) / 0.1)
        for note in NOTES
        if note.end_s - note.start_s > 1.2 * BEAT_S
    )
    return cents + bloom * VIBRATO_CENTS * math.sin(math.tau * VIBRATO_HZ * time_s)


def _height(time_s: float) -> float:
    """The hand dips a little to mask each glide, and far enough to part two equal notes."""
    height = 0.95
    for index in range(1, len(NOTES)):
        depth = 0.65 if NOTES[index].cents == NOTES[index - 1].cents else 0.3
        height -= depth * _ease(1 - abs(time_s - NOTES[index].start_s) / DIP_S)
    raised = _ease((time_s - LEAD_IN_S) / 0.2 + 0.5) * _ease((NOTES[-1].end_s - time_s) / 0.4 + 0.5)
    return -0.1 + (height + 0.1) * raised


def _ease(share: float) -> float:
    return (1 - math.cos(math.pi * min(max(share, 0), 1))) / 2
