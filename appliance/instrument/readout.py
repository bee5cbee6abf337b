"""A motion as a player reads it: the note and volume, or why there is silence."""

from typing import NamedTuple

from appliance.instrument.loudness import amplitude
from appliance.instrument.motion import Motion, PlayState
from appliance.instrument.pitch_correction import PitchCorrector
from appliance.instrument.tuning import EDGE_CENTS, PitchRange
from appliance.notes import hertz, nearest_note
from appliance.settings.schema import Settings

REASONS = {
    PlayState.NO_HANDS: "no hands seen",
    PlayState.ONE_HAND: "one hand seen",
    PlayState.PITCH_ONLY: "one hand seen",
    PlayState.TOO_MANY_HANDS: "more than two hands seen",
    PlayState.TOO_CLOSE: "volume hand too close",
    PlayState.AT_BORDER: "volume hand partly out of view",
}


class Readout(NamedTuple):
    pitch_hz: float | None
    volume: float
    message: str  # the nearest note and the cents beside it, such as "A4 +3", or why there is none
    off_cents: float | None = None
    # While correction is on: the hand's own pitch, such as "A4 +31", and its cents from the note
    # that sounds.
    hand_note: str | None = None
    hand_off_cents: float | None = None


def readout(motion: Motion, settings: Settings) -> Readout:
    """Shows the pitch as corrected for the sound, but without the slide to the note."""
    tuning, reason = settings.tuning, REASONS.get(motion.state)
    if not (motion.pitched if tuning.preview else motion.tracked):
        return Readout(None, 0.0, REASONS[motion.state])
    if motion.state == PlayState.TOO_CLOSE and settings.volume.reversed:
        reason = "volume hand too far"
    (own,) = PitchRange(tuning).pitches_cents([motion.field_cents.value])
    cents = PitchCorrector(tuning).settled_cents(motion) if tuning.correction else own
    _, off_cents = nearest_note(cents, tuning.reference_hz)
    volume = amplitude(motion.height.value, settings.voice.volume_curve) if motion.tracked else 0.0
    message = reason or _spelt(cents, tuning.reference_hz)
    hand = (_spelt(own, tuning.reference_hz), off_cents + own - cents) if tuning.correction else ()
    return Readout(hertz(cents), volume, message, off_cents, *hand)


def _spelt(pitch_cents: float, reference_hz: float) -> str:
    name, off_cents = nearest_note(pitch_cents, reference_hz)
    return f"{name} {round(off_cents):+d}"


def edge_names(settings: Settings) -> tuple[str, str]:
    """The notes nearest to the field's low edge and to its high one."""
    edges_cents = PitchRange(settings.tuning).pitches_cents([-EDGE_CENTS, EDGE_CENTS])
    low, high = (nearest_note(cents, settings.tuning.reference_hz)[0] for cents in edges_cents)
    return low, high
