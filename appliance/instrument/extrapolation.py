"""Extrapolates pitch and height from the last frame to the moment at which each sample sounds."""

import math

from appliance.instrument.kalman import VIBRATO_RAD_PER_S, limit_overshoot
from appliance.instrument.motion import Motion

# Prediction stops this many frame intervals after a motion arrived, if no newer one has.
MAX_GAP_FRAMES = 1.25
# The jump from one motion to the next is blended over a frame, or it would be heard as a buzz.
SHORTEST_BLEND_S, LONGEST_BLEND_S = 0.002, 0.015


class Extrapolator:
    """Holds the newest motion, the usual delay, and the offset left by the motion before."""

    def __init__(self, motion: Motion) -> None:
        self._motion = motion
        self._next: Motion | None = None
        self._delay_s: float | None = None  # usual time from capture to a motion's first sample

    def accept(self, motion: Motion) -> None:
        if motion != self._motion:
            self._next = motion

    def at(self, sound_s: float, into_s: list[float]) -> tuple[list[float], list[float]]:
        """The places in the field and the heights, at these times into a block."""
        if self._delay_s is None:
            self._adopt(self._motion, sound_s - self._motion.time_s)
        if self._next is not None:
            self._change(self._next, sound_s)
        curves = self._curves(sound_s, into_s)
        self._blended_s += into_s[-1]
        return curves

    def _change(self, motion: Motion, sound_s: float) -> None:
        (place,), (height,) = self._curves(sound_s, [0.0])
        delay_s, self._next = self._delay_s or 0.0, None
        if motion.time_s != self._motion.time_s:
            # The delay is smoothed, since its jitter would otherwise wobble the pitch of a glide.
            delay_s += 0.05 * min(max(sound_s - motion.time_s - delay_s, -0.05), 0.05)
        self._adopt(motion, delay_s)
        (new_place,), (new_height,) = self._curves(sound_s, [0.0])
        self._offset = (place - new_place, height - new_height)

    def _adopt(self, motion: Motion, delay_s: float) -> None:
        """Predicts up to the moment of sounding, or falls a constant time short of it."""
        self._motion, self._delay_s = motion, delay_s
        short_s = max(delay_s + motion.interval_s / 2 - motion.lead_s, 0)
        self._origin_s = motion.time_s + short_s
        ahead_s = min(max(delay_s + motion.interval_s / 2, 0), motion.lead_s)
        self._place, self._height = (
            limit_overshoot(motion.field_cents, ahead_s),
            limit_overshoot(motion.height, ahead_s),
        )
        self._furthest_s = min(
            delay_s + MAX_GAP_FRAMES * motion.interval_s - short_s, 2 * motion.lead_s
        )
        self._offset, self._blended_s = (0.0, 0.0), 0.0
        self._blend_s = min(max(motion.interval_s, SHORTEST_BLEND_S), LONGEST_BLEND_S)

    def _curves(self, sound_s: float, into_s: list[float]) -> tuple[list[float], list[float]]:
        place, place_per_s, place_per_s2 = self._place
        height, height_per_s, height_per_s2 = self._height
        place_offset, height_offset = self._offset
        start_s, furthest_s = sound_s - self._origin_s, self._furthest_s
        blend_s, unblended_s = self._blend_s, self._blend_s - self._blended_s
        rate, places, heights = VIBRATO_RAD_PER_S, [], []
        for time_s in into_s:
            ahead_s = start_s + time_s if time_s > -start_s else 0.0
            angle = rate * (ahead_s if ahead_s < furthest_s else furthest_s)
            # This is the Kalman filter's motion model, which oscillates at the rate of a vibrato.
            near, far = math.sin(angle) / rate, (1.0 - math.cos(angle)) / (rate * rate)
            left = (unblended_s - time_s) / blend_s if time_s < unblended_s else 0.0
            places.append(place + near * place_per_s + far * place_per_s2 + left * place_offset)
            heights.append(
                height + near * height_per_s + far * height_per_s2 + left * height_offset
            )
        return places, heights
