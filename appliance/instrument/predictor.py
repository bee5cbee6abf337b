"""Decides where a control is going, and how far it is safe to sound ahead of the camera.

A vibrato will turn back, and stays between its recent crests. A move to a note goes on one way, and
must not pass the note. A hand at rest is averaged.
"""

import math
from typing import NamedTuple

from appliance.instrument import fitted
from appliance.instrument.kalman import KalmanFilter
from appliance.instrument.motion import Kinematics

LEAST_NOISE = 0.1
REST_S = 0.2  # a hand at rest is averaged over this long; any longer would be heard as sticking
BLIND_S = 0.055  # a leap can begin and all but end in a longer gap between frames
HARDEST_PER_S2 = 8e5  # an octave in 0.1 s takes less, so more than this is a fault of the tracker
# The fitted triples are for the first three. At the last, frames are too rare to predict from.
INTERVALS_S = (1 / 120, 1 / 60, 1 / 30, 1 / 15)


class Pace(NamedTuple):
    """The constants that depend on the frame rate."""

    interval_s: float
    lead_s: float
    surge_from: float
    surge_gain: float
    braking_power: float


def pace_of(interval_s: float, jitter_s: float) -> Pace:
    """The lead shrinks for slow or irregular frames, which cannot show a vibrato's curve."""
    usual_s = min(max(interval_s, INTERVALS_S[0]), INTERVALS_S[-1])
    place = math.log2(usual_s / INTERVALS_S[0])
    row = min(int(place), 2)

    def between(triple: tuple[float, float, float], last: float) -> float:
        return triple[row] + (place - row) * ((triple[row + 1] if row < 2 else last) - triple[row])

    return Pace(
        usual_s,
        between(fitted.LEADS_S, 0) / (1 + (3 * jitter_s / interval_s) ** 2),
        between(fitted.SURGE_FROM, fitted.SURGE_FROM[-1]),
        between(fitted.SURGE_GAINS, 0),
        between(fitted.BRAKING_POWERS, fitted.BRAKING_POWERS[-1]),
    )


def _share(number: float) -> float:
    return 0.0 if number < 0 else 1.0 if number > 1 else number


class _Vibrato:
    """Tells a vibrato from a move by its going both ways without a rest, and keeps its crests."""

    def __init__(self, value: float) -> None:
        self._up_per_s = self._down_per_s = 0.0
        self._low = self._high = value

    def share(self, per_s: float, top_per_s: float, swing_per_s: float, kept: float) -> float:
        """0 in a move and 1 in a vibrato."""
        up, down = (per_s, 0.0) if per_s > 0 else (0.0, -per_s)
        up = self._up_per_s = min(up + kept * (self._up_per_s - up), swing_per_s)
        down = self._down_per_s = min(down + kept * (self._down_per_s - down), swing_per_s)
        both_ways = min(up, down) / (top_per_s + fitted.SLOW_PER_S)
        return _share((both_ways - fitted.BOTH_WAYS) / fitted.BOTH_WAYS_RANGE)

    def room(
        self, value: float, swing_per_s: float, elapsed_s: float, pace: Pace
    ) -> tuple[float, float]:
        """How far the recent crests are below and above this value."""
        kept = math.exp(-elapsed_s / fitted.CREST_MEMORY_S)
        widest = fitted.WIDEST_S * swing_per_s
        below = min(kept * max(value - self._low, 0.0), widest)
        above = min(kept * max(self._high - value, 0.0), widest)
        self._low, self._high = value - below, value + above
        missed = fitted.MISSED_CREST_PER_S2 * pace.interval_s**2 * (below + above)
        return below + missed, above + missed


class _Approach:
    """Judges from the last three steps how much of a move to a note is still to come."""

    def __init__(self) -> None:
        self._per_s = self._per_s2 = self._moved = 0.0
        self._last_s = math.inf  # how long the last step took

    def onward_per_s(
        self,
        per_s: float,
        top_per_s: float,
        swing_per_s: float,
        elapsed_s: float,
        kept: float,
        pace: Pace,
    ) -> float:
        """The speed at which the control may go on for `ONWARD_S`."""
        last_per_s2, per_s2 = self._per_s2, 2 * (per_s - self._per_s) / (elapsed_s + self._last_s)
        self._per_s, self._per_s2, self._last_s = per_s, per_s2, elapsed_s
        most = fitted.MEMORY_S * swing_per_s
        self._moved = min(max(kept * self._moved, -most), most) + per_s * elapsed_s
        sign = 1.0 if per_s > 0 else -1.0
        # A small move may be a vibrato's first swing or a fault of the tracker, which end at once.
        size = _share(sign * self._moved / fitted.SMALL_MOVE - 1)
        if not size or elapsed_s > BLIND_S or abs(per_s2) > HARDEST_PER_S2:
            return 0.0
        # The steps as they would have been if the frames had come evenly, the newest first.
        interval_s, floor = pace.interval_s, fitted.STEP_FLOOR
        first = sign * per_s * interval_s
        second = first - sign * per_s2 * interval_s**2
        second, third = max(second, 0.0), max(second - sign * last_per_s2 * interval_s**2, 0.0)
        surge = max(first - pace.surge_from * second - fitted.SURGE_MARGIN, 0.0)
        # Steps that shrink, or that have stopped growing, mean that the note is near.
        braking = ((first + floor) / (second + floor)) ** pace.braking_power
        braking *= ((third + floor) / (second + floor)) ** fitted.EARLY_BRAKING_POWER
        braking **= 1 - 1 / (1 + (top_per_s / fitted.LEAP_PER_S) ** 2)
        step = min(first * braking, first + pace.surge_gain * surge)
        # A step across a dropped frame may hide the start of the braking, so it counts for less.
        return sign * size * step / max(interval_s, elapsed_s)


class Predictor:
    """Turns one control's measurements into `Kinematics`."""

    def __init__(self, value: float) -> None:
        self._filter = KalmanFilter(value)
        self._vibrato, self._approach = _Vibrato(value), _Approach()
        self._value = self._steadied = value
        self._top_per_s = self._moving = 0.0

    def update(self, value: float, noise: float, elapsed_s: float, pace: Pace) -> Kinematics:
        """`noise` is the standard error of `value`."""
        noise = math.hypot(noise, LEAST_NOISE)
        value, per_s, per_s2 = self._filter.update(value, noise, elapsed_s)
        step_per_s, self._value = (value - self._value) / elapsed_s, value
        kept = math.exp(-elapsed_s / fitted.MEMORY_S)
        # Unlike the speed, the swing stays high as a vibrato turns. It is low only at rest.
        swing_per_s = math.hypot(per_s, per_s2 / fitted.VIBRATO_RAD_PER_S)
        top_per_s = min(kept * self._top_per_s, fitted.TOP_PER_SWING * swing_per_s)
        top_per_s = self._top_per_s = max(top_per_s, abs(step_per_s))

        gap = value - self._steadied
        moving = _share(abs(gap) / (fitted.REST_GAP * math.sqrt(noise)) - 1)
        moving = self._moving = max(moving, kept * self._moving)
        self._steadied = value - gap * (1 - moving) * math.exp(-elapsed_s / REST_S)

        vibrato = self._vibrato.share(step_per_s, top_per_s, swing_per_s, kept)
        below, above = self._vibrato.room(value, swing_per_s, elapsed_s, pace)
        onward_per_s = self._approach.onward_per_s(
            step_per_s, top_per_s, swing_per_s, elapsed_s, kept, pace
        )
        onward_per_s, vibrato = (1 - vibrato) * onward_per_s, moving * vibrato
        onward = fitted.ONWARD_S * onward_per_s
        return Kinematics(
            self._steadied,
            vibrato * per_s + onward_per_s,
            vibrato * per_s2 * fitted.ACCELERATION_GAIN,
            vibrato * below + max(-onward, 0.0),
            vibrato * above + max(onward, 0.0),
        )
