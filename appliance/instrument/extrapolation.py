"""Leads pitch and height in straight lines to where each frame predicts that they will be."""

from appliance.instrument.kalman import transition_terms
from appliance.instrument.motion import Kinematics, Motion

# Each line takes this share of a frame interval. A jump would be heard as a buzz, and the whole
# interval would add lag.
RAMP_SHARE = 0.8
SHORTEST_RAMP_S, LONGEST_RAMP_S = 0.002, 0.023


def ramp_of(interval_s: float) -> float:
    return min(max(RAMP_SHARE * interval_s, SHORTEST_RAMP_S), LONGEST_RAMP_S)


def predicted(control: Kinematics, ahead_s: float) -> float:
    value, per_s, per_s2, room_below, room_above = control
    near, far = transition_terms(ahead_s)
    return value + min(max(near * per_s + far * per_s2, -room_below), room_above)


class Extrapolator:
    """Holds the newest motion, the usual delay, and the line that each control is on."""

    def __init__(self, motion: Motion) -> None:
        self._motion = motion
        self._next: Motion | None = None
        self._delay_s: float | None = None  # usual time from capture to a motion's first sample
        self._left_s = self._place_per_s = self._height_per_s = 0.0

    def accept(self, motion: Motion) -> None:
        if motion != self._motion:
            self._next = motion

    def at(self, sound_s: float, into_s: list[float]) -> tuple[list[float], list[float]]:
        """The places in the field and the heights, at these times into a block."""
        if self._delay_s is None:
            self._aim(self._motion, sound_s - self._motion.time_s)
        if self._next is not None:
            self._change(self._next, sound_s)
        left_s, place, height = self._left_s, self._place, self._height
        if not left_s:
            return [place] * len(into_s), [height] * len(into_s)
        self._left_s = max(left_s - into_s[-1], 0.0)
        lefts_s = [left_s - time_s if time_s < left_s else 0.0 for time_s in into_s]
        place_per_s, height_per_s = self._place_per_s, self._height_per_s
        return (
            [place - place_per_s * time_s for time_s in lefts_s],
            [height - height_per_s * time_s for time_s in lefts_s],
        )

    def _change(self, motion: Motion, sound_s: float) -> None:
        place = self._place - self._place_per_s * self._left_s
        height = self._height - self._height_per_s * self._left_s
        delay_s, self._next = self._delay_s or 0.0, None
        late_s = sound_s - motion.time_s - delay_s
        if motion.time_s != self._motion.time_s:
            # The delay is smoothed, since its jitter would otherwise wobble the pitch of a glide.
            delay_s += 0.05 * min(max(late_s, -0.05), 0.05)
        ramp_s = self._aim(motion, delay_s)
        # The line ends on time, even if its motion came a little early or late.
        self._left_s = ramp_s - min(max(late_s, -ramp_s / 2), ramp_s / 2)
        self._place_per_s = (self._place - place) / self._left_s
        self._height_per_s = (self._height - height) / self._left_s

    def _aim(self, motion: Motion, delay_s: float) -> float:
        """Predicts to the line's end, or as far as the motion allows. Returns how long it is."""
        self._motion, self._delay_s = motion, delay_s
        ramp_s = ramp_of(motion.interval_s)
        ahead_s = max(min(delay_s + ramp_s, motion.lead_s), 0.0)
        self._place = predicted(motion.field_cents, ahead_s)
        self._height = predicted(motion.height, ahead_s)
        return ramp_s
