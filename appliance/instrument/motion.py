"""What the instrument tells the sound about one frame: flat numbers that fit in a datagram."""

from enum import IntEnum
from typing import NamedTuple

LARGEST = 1e12  # no real motion holds such a number, and smaller ones cannot overflow


class PlayState(IntEnum):
    """Whether the hands are playing, and if not, why."""

    PLAYING = 0
    NO_HANDS = 1
    ONE_HAND = 2
    TOO_MANY_HANDS = 3
    TOO_CLOSE = 4  # both hands are tracked, and the volume hand is in the silent zone
    AT_BORDER = 5  # the volume hand has not yet been seen whole, so its height is unknown
    PITCH_ONLY = 6  # the one hand in view is the pitch hand


class Kinematics(NamedTuple):
    """One control's value, speed and acceleration at the moment of capture."""

    value: float = 0.0
    per_s: float = 0.0
    per_s2: float = 0.0
    # Prediction may take the value this far down and up. The default is no limit in effect.
    room_below: float = 1e6
    room_above: float = 1e6


class CorrectionTarget(NamedTuple):
    """Where pitch correction takes a motion. Both are places in the field, like `field_cents`.

    A pitch would be wrong for a moment after each change of tuning, which reaches the processes one
    by one.
    """

    centre_cents: float  # of the vibrato, or else the hand's own place
    chosen_cents: float  # the scale's nearest note to this place is the one to play


class Motion(NamedTuple):
    """The state of both controls after one frame."""

    time_s: float  # when the hands were last measured; a dropout repeats the last measurement
    interval_s: float  # the usual time between frames
    state: PlayState
    # The place in the field: -1200 at its low edge and 1200 at its high one, as on the default one.
    field_cents: Kinematics = Kinematics()
    height: Kinematics = Kinematics()  # 0 is silence and 1 full volume; it runs on beyond both
    lead_s: float = 0.0  # how far ahead the controls may be predicted
    target: CorrectionTarget | None = None  # while pitch correction is on

    @property
    def tracked(self) -> bool:
        return self.state in (PlayState.PLAYING, PlayState.TOO_CLOSE)

    @property
    def pitched(self) -> bool:
        """Whether `field_cents` is measured, even if nothing may sound."""
        return self.tracked or self.state in (PlayState.PITCH_ONLY, PlayState.AT_BORDER)
