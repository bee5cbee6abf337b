"""A take's notes, each beside the nearest note of the scale."""

from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from appliance.instrument.tuning import Scale
from appliance.media.sound_file import read_sound
from appliance.notes import nearest_note
from appliance.practice.held_notes import held_notes
from appliance.practice.pitch_track import RATE_HZ, PitchTrack, track_pitch
from appliance.settings.schema.music import Tuning


class ReportedNote(Struct, frozen=True):
    start_s: float
    length_s: float
    note: str  # of the scale
    note_cents: float  # that note's pitch, from 440 Hz
    error_cents: float  # above it
    wander_cents: float
    vibrato_hz: float | None
    vibrato_cents: float | None


class TakeReport(NamedTuple):
    notes: list[ReportedNote]
    track: PitchTrack


def report_take(path: Path, tuning: Tuning) -> TakeReport:
    """Only the first channel is read, since the second may be the earpiece's."""
    track = track_pitch(rows[0] for rows in read_sound(path, RATE_HZ, stereo=False))
    scale, notes = Scale(tuning), []
    for start_s, length_s, pitch_cents, wander, rate_hz, depth in held_notes(track):
        cents = scale.note_cents(scale.nearest(pitch_cents))
        name, error = scale_note_name(cents, tuning), pitch_cents - cents
        notes.append(ReportedNote(start_s, length_s, name, cents, error, wander, rate_hz, depth))
    return TakeReport(notes, track)


def scale_note_name(cents: float, tuning: Tuning) -> str:
    """A note that lies between the piano's is named with its cents, as in "E4-50"."""
    name, off_cents = nearest_note(cents, tuning.reference_hz)
    return f"{name}{round(off_cents):+d}" if round(off_cents) else name
