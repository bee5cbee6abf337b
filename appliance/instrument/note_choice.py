"""Finds the centre of a note, and chooses the note of the scale that correction draws it to.

Near a boundary the choice depends on what came before. It is therefore made once for each frame,
and travels with the motion: sound, MIDI, OSC and the readouts would each choose differently.

An average would find the centre late, and so bend every new note. Here the centre is the pitch
itself until it swings to and fro, and then it is midway between the last two turns.
"""

import math

from appliance.instrument.extrapolation import predicted
from appliance.instrument.motion import LARGEST, CorrectionTarget, Motion
from appliance.instrument.tuning import PitchRange, Scale
from appliance.settings.schema.music import Tuning

TURN_CENTS = 3.0  # the pitch has turned once it has come back this far
LONGEST_SWING_S = 0.16  # from turn to turn, so a vibrato of 3.1 Hz
WIDEST_SWING_CENTS = 180.0  # a whole tone is a trill
LEAVING_CENTS = 25.0  # this far beyond its turns, the pitch is on its way to another note
HYSTERESIS_CENTS = 15.0


class NoteChooser:
    """Adds a `CorrectionTarget` to each motion, with hysteresis between neighbouring notes."""

    def __init__(self) -> None:
        self._tuning: Tuning | None = None
        self._last: Motion | None = None

    def with_target(self, motion: Motion, tuning: Tuning) -> Motion:
        """Call this with every motion, in order."""
        usable = math.hypot(motion.time_s, motion.lead_s, *motion.field_cents) < LARGEST
        if not (tuning.correction and motion.pitched and usable):
            self._last = None
            return motion
        if tuning != self._tuning:
            self._tuning, self._last = tuning, None
            self._range, self._scale = PitchRange(tuning), Scale(tuning)
        last = self._last
        if last and motion.time_s == last.time_s:  # a dropout repeats the last measurement
            return motion._replace(target=last.target)
        self._last = motion._replace(target=self._target(motion, last))
        return self._last

    def _target(self, motion: Motion, last: Motion | None) -> CorrectionTarget:
        place = motion.field_cents.value
        (pitch,) = self._range.pitches_cents([place])
        if not (last and last.target):
            self._vibrato = _VibratoCentre(pitch, place)
            return CorrectionTarget(place, place)
        centre = self._vibrato.middle_place(pitch, place, motion.time_s - last.time_s)
        if centre is None:
            # Use the predicted place, so that a stepped note changes no later than a glide would.
            centre = predicted(motion.field_cents, motion.lead_s)
        chosen = last.target.chosen_cents
        return CorrectionTarget(centre, chosen if self._held_back(chosen, centre) else centre)

    def _held_back(self, chosen_place: float, centre_place: float) -> bool:
        """Whether the centre has crossed to another note, but is still within the hysteresis."""
        chosen, centre = self._range.pitches_cents([chosen_place, centre_place])
        number = self._scale.nearest(chosen)
        below, note, above = map(self._scale.note_cents, (number - 1, number, number + 1))
        down, up = (
            gap / 2 + min(HYSTERESIS_CENTS, gap / 4) for gap in (note - below, above - note)
        )
        return note - down <= centre <= note + up and self._scale.nearest(centre) != number


class _VibratoCentre:
    """Finds a vibrato's middle from its last two turns. Each is a (pitch, place) pair."""

    def __init__(self, pitch_cents: float, place_cents: float) -> None:
        self._heading = 1.0
        self._furthest = self._turn = self._middle = pitch_cents, place_cents
        self._since_s = math.inf
        self._reach_cents = 0.0  # 0 while there is no vibrato

    def middle_place(self, pitch_cents: float, place_cents: float, step_s: float) -> float | None:
        self._since_s += step_s
        onward = (pitch_cents - self._furthest[0]) * self._heading
        if onward < -TURN_CENTS:
            self._turned()
        if onward < -TURN_CENTS or onward > 0:
            self._furthest = pitch_cents, place_cents
        middle_cents, middle_place = self._middle
        if self._since_s > LONGEST_SWING_S or abs(pitch_cents - middle_cents) > self._reach_cents:
            self._reach_cents = 0.0
        return middle_place if self._reach_cents else None

    def _turned(self) -> None:
        (pitch, place), (last_pitch, last_place) = self._furthest, self._turn
        swing = abs(pitch - last_pitch)
        swinging = self._since_s < LONGEST_SWING_S and swing < WIDEST_SWING_CENTS
        self._middle = (pitch + last_pitch) / 2, (place + last_place) / 2
        self._reach_cents = swing / 2 + LEAVING_CENTS if swinging else 0.0
        self._turn, self._heading, self._since_s = self._furthest, -self._heading, 0.0
