"""Draws the centre of a note toward a scale, and leaves the vibrato around it.

The centre and its note come with each motion (see `note_choice`), so everything that plays or shows
a motion draws it to the same note.
"""

import math

from appliance.instrument.motion import Motion, PlayState
from appliance.instrument.tuning import PitchRange, Scale
from appliance.settings.schema.music import Tuning

PULL_S = 0.08  # slow enough to pass over the notes that a leap crosses
STEP_S = 0.006  # hard correction slides from note to note with this lag
# The share of the pitch that is replaced by plain steps is the amount to this power.
HARDNESS = 6


class PitchCorrector:
    """Pulls the pitch toward the target note. It holds the smoothed pull between blocks."""

    def __init__(self, tuning: Tuning, sliding: bool = True) -> None:
        self._sliding, self._begun = sliding, False
        self._motion = Motion(0, 0, PlayState.NO_HANDS)
        self._pull_cents = self._stepped_cents = 0.0
        self.configure(tuning)

    def configure(self, tuning: Tuning) -> None:
        self._range, self._scale = PitchRange(tuning), Scale(tuning)
        self._amount, self._hard = tuning.correction, tuning.correction**HARDNESS
        self.accept(self._motion)

    def accept(self, motion: Motion) -> None:
        self._motion = motion
        self._targets_cents = self._targets(motion) if self._amount else (0.0, 0.0)

    def restart(self) -> None:
        """Makes the next pitch start a note, which is corrected at once."""
        self._begun = False

    def settled_cents(self, motion: Motion) -> float:
        """This motion's pitch, once the correction has caught up with it."""
        (pitch,) = self._range.pitches_cents([motion.field_cents.value])
        (note, pull), hard = self._targets(motion), self._hard
        # Hard correction must give the exact note, or rounding would give a quarter tone two names.
        return (1 - hard) * pitch + hard * note + (self._amount - hard) * pull

    def follow(self, pitches_cents: list[float], step_s: float) -> list[float]:
        if not self._amount:
            self._begun = False
            return pitches_cents
        note, full_pull = self._targets_cents
        if not self._begun:
            self._begun, self._stepped_cents, self._pull_cents = True, note, full_pull
        hard, soft = self._hard, self._amount - self._hard
        pull_share = -math.expm1(-step_s / PULL_S)
        step_share = -math.expm1(-step_s / STEP_S) if self._sliding else 1.0
        pull, stepped, corrected = self._pull_cents, self._stepped_cents, []
        for pitch in pitches_cents:
            pull += pull_share * (full_pull - pull)
            stepped += step_share * (note - stepped)
            corrected.append(pitch + soft * pull + hard * (stepped - pitch))
        self._pull_cents, self._stepped_cents = pull, stepped
        return corrected

    def _targets(self, motion: Motion) -> tuple[float, float]:
        """The target note, and how far it lies above the vibrato's centre."""
        # Just after correction is turned on, motions still come without a target.
        place = motion.field_cents.value
        centre, chosen = self._range.pitches_cents([*(motion.target or (place, place))])
        note = self._scale.note_cents(self._scale.nearest(chosen))
        return note, note - centre
