"""Estimate how a control is changing, and carry it forward to the moment that it sounds.

The motion model swings by itself in the vibrato band. Against a plain constant acceleration, that
keeps a vibrato's depth true and stops a leap short of overshooting.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from appliance.instrument.motion import Course

SWING_RAD_PER_S = 2 * math.pi * 6.0


class Tuning(NamedTuple):
    """Sizes are in cents; the volume's height is scaled to match."""

    damping_per_s: float = 6.0
    agility: float = 7e4  # how fast acceleration wanders, in cents / s^2 / sqrt(s)
    least_noise: float = 0.1
    lead_s: float = 0.026  # how far prediction reaches on average, when the frames are good
    leap_per_s: float = 10000.0  # at this speed prediction is halved
    leap_s: float = 0.05  # and it comes back over this time
    rest_noises: float = 10.0  # a stir of this many times the noise is half movement, half rest
    rest_s: float = 0.08
    stir_s: float = 0.1
    slow_s: float = 0.07  # at this frame interval the lead is halved


TUNING = Tuning()


def lead_s(interval_s: float, unevenness_s: float, tuning: Tuning = TUNING) -> float:
    """How far to predict. Frames that are slow or irregular cannot show a vibrato's curve."""
    return tuning.lead_s / (1 + ((interval_s + 3 * unevenness_s) / tuning.slow_s) ** 3)


def advance(course: Course, ahead_s: NDArray[np.float64]) -> NDArray[np.float64]:
    angles = SWING_RAD_PER_S * ahead_s
    swing, bend = course.per_s / SWING_RAD_PER_S, course.per_s2 / SWING_RAD_PER_S**2
    return course.value + bend + swing * np.sin(angles) - bend * np.cos(angles)


class Predictor:
    """A Kalman filter over value, speed and acceleration, which holds still while the hand does."""

    def __init__(self, value: float, tuning: Tuning = TUNING) -> None:
        self._tuning = tuning
        self._state = np.array([value, 0.0, 0.0])
        self._spread = np.diag([1.0, 1e4, 1e7])
        self._resting = value
        self._stir = self._leap_per_s = 0.0

    def _filter(self, value: float, noise: float, elapsed_s: float) -> None:
        rate = SWING_RAD_PER_S
        sine, cosine = math.sin(rate * elapsed_s), math.cos(rate * elapsed_s)
        kept = math.exp(-self._tuning.damping_per_s * elapsed_s)
        step = np.array(
            [
                [1, sine / rate, (1 - cosine) / rate**2],
                [0, cosine, sine / rate],
                [0, -rate * sine * kept, cosine * kept],
            ]
        )
        push = np.array([elapsed_s**2 / 6, elapsed_s / 2, 1]) * self._tuning.agility
        state = step @ self._state
        spread = step @ self._spread @ step.T + push[:, None] * push * elapsed_s
        gain = spread[0] / (spread[0, 0] + noise**2)
        self._state = state + gain * (value - state[0])
        self._spread = spread - gain[:, None] * spread[0]

    def update(self, value: float, noise: float, elapsed_s: float) -> Course:
        tuning = self._tuning
        noise = math.hypot(noise, tuning.least_noise)
        self._filter(value, noise, elapsed_s)
        value, per_s, per_s2 = self._state.tolist()

        # A leap ends too suddenly to be foreseen, and landing late is better than landing sharp.
        fading = self._leap_per_s * math.exp(-elapsed_s / tuning.leap_s)
        self._leap_per_s = max(abs(per_s), fading)
        boldness = 1 / (1 + (self._leap_per_s / tuning.leap_per_s) ** 2)

        # Stir is distance from the resting value, so even a small vibrato keeps it up.
        self._resting += (value - self._resting) * -math.expm1(-elapsed_s / tuning.rest_s)
        away = value - self._resting
        stir = min((away / (tuning.rest_noises * noise)) ** 2, 9)
        self._stir = max(stir, self._stir * math.exp(-elapsed_s / tuning.stir_s))
        moving = self._stir**2 / (1 + self._stir**2) * 82 / 81
        boldness *= moving
        return Course(self._resting + moving * away, boldness * per_s, boldness * per_s2)
