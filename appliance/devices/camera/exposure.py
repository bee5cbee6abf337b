"""Chooses a camera's exposure from light readings. It touches no device and reads no clock.

An `amount` is exposure time times gain. Each reading is judged against the amount that its own
frame was taken with, not the one last asked for, so the sensor's lag causes no overshoot.
"""

import math
from typing import NamedTuple

import cv2

from appliance.devices.camera.light_meter import GAMMA, LightReading, median

AIM_LEVEL = 120  # mid-grey, which leaves room for the red of skin
FINDABLE = 60, 230  # levels
SHORT_US, LONG_US = 4000, 8000  # a hand at 1 m/s smears over 4 and 8 mm
CLEAN_GAIN = 8.0  # beyond this, blur costs less than noise
BLANKING_US = 1000  # a sensor cannot expose for the whole of a frame
TOLERATED, REACHED = 1.6, 1.05  # a change starts at the first ratio, and ends at the second
DEBOUNCE_S = 0.4  # a shadow that passes within this time changes nothing
PLAYING_STEP, SEARCHING_STEP = 1.06, 2.0  # for each reading
REST_S = 10.0  # the exposure is kept this long after the hands leave
TRIAL_S = 1.5  # a moving object is exposed for this long, in case it is a hand


class ExposureLimits(NamedTuple):
    """The exposure times and gains that a sensor allows in its present mode."""

    shortest_us: float
    longest_us: float
    min_gain: float
    max_gain: float
    usual_us: float  # gain is spent before the exposure gets longer than this

    @property
    def max_amount(self) -> float:
        return self.longest_us * self.max_gain

    def split(self, amount: float) -> tuple[int, float]:
        """Splits an amount into microseconds and gain."""
        time_us = max(min(amount / self.min_gain, self.usual_us), amount / CLEAN_GAIN)
        time_us = max(time_us, amount / self.max_gain)
        time_us = round(_clamp(time_us, self.shortest_us, self.longest_us))
        return time_us, _clamp(amount / time_us, self.min_gain, self.max_gain)


def flicker_us(mains_hz: int) -> float:
    return 1e6 / (2 * mains_hz) if mains_hz else 0


def limits(
    frame_us: float, shortest_us: float, gains: tuple[float, float], mains_hz: int
) -> ExposureLimits:
    longest_us = min(flicker_us(mains_hz) or LONG_US, frame_us - BLANKING_US)
    return ExposureLimits(shortest_us, longest_us, *gains, flicker_us(mains_hz) or SHORT_US)


class AutoExposure:
    """Exposes for the hands in small steps, and for the room while there are no hands."""

    def __init__(self, bounds: ExposureLimits) -> None:
        self._bounds = bounds
        self._amount = 0.0
        self._changing = False
        self._right_s = -math.inf  # when the exposure was last good enough
        self._seen: LightReading | None = None  # the last reading with hands
        self._before: tuple[LightReading, float] | None = None  # the last without, and its amount
        self._trial = -math.inf, 0.0  # the end time and amount of a trial exposure
        self.searching = True  # no hands are in play, and none are expected back

    def update(self, reading: LightReading, taken: float) -> tuple[int, float]:
        """`taken` is the amount of the reading's frame. Returns microseconds and gain."""
        bounds = self._bounds
        least = bounds.shortest_us * bounds.min_gain
        self._amount = self._amount or _clamp(taken, least, bounds.max_amount)
        if reading.hands is None:
            wanted = self._without_hands(reading, taken)
        else:
            self._seen, self._before, self._trial = reading, None, (-math.inf, 0.0)
            self.searching = False
            wanted = _amount_for(reading.hands, taken)
        ratio = _clamp(wanted, least, bounds.max_amount) / self._amount
        off = max(ratio, 1 / ratio)
        if off < (REACHED if self._changing else TOLERATED):
            self._changing, self._right_s = False, reading.time_s
        elif reading.hands is None or reading.time_s - self._right_s >= DEBOUNCE_S:
            self._changing = True
        if self._changing:
            step = SEARCHING_STEP if reading.hands is None else PLAYING_STEP
            self._amount *= _clamp(ratio, 1 / step, step)
        return bounds.split(self._amount)

    def _without_hands(self, reading: LightReading, taken: float) -> float:
        now_s, seen = reading.time_s, self._seen
        away_s = now_s - seen.time_s if seen else math.inf
        if away_s < DEBOUNCE_S:
            return self._amount
        before, self._before = self._before, (reading, taken)
        # Only pictures of equal exposure can be compared, since clipped highlights do not scale.
        if before and math.isclose(before[1], taken, rel_tol=0.02):
            level = _moving_object_level(before[0], reading)
            if level is not None:
                self._trial = now_s + TRIAL_S, _amount_for(level, taken)
        if now_s < self._trial[0]:
            return self._trial[1]
        if seen and away_s < REST_S and 0.75 < (reading.room + 8) / (seen.room + 8) < 1.33:
            return self._amount
        self._seen, self.searching = None, True
        # Aim halfway between the room's median and its shade, where hands against a bright ceiling
        # would be. The brighter half of the picture, with the lamps, is ignored.
        return _amount_for(math.sqrt(reading.room * max(reading.shade, reading.room / 4)), taken)


def _moving_object_level(before: LightReading, now: LightReading) -> float | None:
    """The level of something that has moved, which may be a hand too dark or bright to find."""
    changed = cv2.absdiff(now.levels, before.levels) > 30
    # Changed pixels that now stand out from the room are the object. The rest it has uncovered.
    arrived = now.levels[changed & (abs(now.levels - now.room) > abs(before.levels - now.room))]
    if arrived.size < 0.01 * changed.size or abs(now.room - before.room) > 15:
        return None
    # An object at a findable level needs no change, and may only be bands of lamp flicker.
    level = median(arrived)
    return None if FINDABLE[0] <= level <= FINDABLE[1] else level


def _amount_for(level: float, taken: float) -> float:
    return float(taken * (AIM_LEVEL / max(level, 1)) ** GAMMA)


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
