"""What the instrument tells the sound about one frame: flat numbers that fit in a datagram."""

import math
from enum import IntEnum
from typing import NamedTuple


class State(IntEnum):
    """Whether the hands are playing, and if not, why."""

    PLAYING = 0
    NO_HANDS = 1
    ONE_HAND = 2
    TOO_MANY_HANDS = 3
    TOO_CLOSE = 4  # both hands are tracked, and the volume hand is down in the silent zone
    AT_BORDER = 5  # the volume hand has not yet been seen whole, so its height is unknown


class Course(NamedTuple):
    """One control at the moment of capture, and how it is changing."""

    value: float = 0.0
    per_s: float = 0.0
    per_s2: float = 0.0


class Motion(NamedTuple):
    time_s: float  # when the hands were last measured; a dropout repeats the last measurement
    interval_s: float  # the usual time between frames
    state: State
    pitch_cents: Course = Course()  # from A4
    height: Course = Course()  # 0 is silence and 1 full volume; it runs on beyond both
    lead_s: float = 0.0  # how far ahead these courses can be trusted, on average over a frame

    @property
    def tracked(self) -> bool:
        return self.state in (State.PLAYING, State.TOO_CLOSE)


def hertz(pitch_cents: float) -> float:
    return 440 * math.pow(2, pitch_cents / 1200)
