"""Estimate how a control is changing, so that it can be carried to the moment that it sounds.

The motion model swings by itself in the vibrato band. Against a plain constant acceleration, that
keeps a vibrato's depth true and stops a leap short of overshooting. The constants were fitted
together on simulated holds, steady and swelling glides, vibratos of 5 to 7 Hz and leaps of 2 to 12
semitones, at three frame rates, so change them together. Sizes are in cents; the volume's height is
scaled to match.
"""

import math
from functools import lru_cache
from statistics import median
from typing import NamedTuple

import numpy as np

from appliance.instrument.motion import Course

SWING_RAD_PER_S = 2 * math.pi * 6.41
DAMPING_PER_S = 64.0
AGILITY = 2.75e4  # how fast acceleration wanders, in cents / s^2 / sqrt(s)
BEND_GAIN = 2.06  # gives back the acceleration that damping takes from a steady vibrato
LEAST_NOISE = 0.1
# Smoothing is heard as lag just when fingers move, so only noise of about this size, as in a blur,
# is smoothed in full. Smaller noise counts by its square.
BLUR_NOISE = 16.0
LEAP_S = 0.12  # how long a leap's speed is remembered
SLOWING = 3.8  # speed that a leap has lost counts this many times against prediction
HEADING_S = 0.25  # how long the speed in each direction is remembered
LOPSIDED, EVEN = 0.2, 0.45  # the lesser of those speeds over the greater, in a move and a vibrato
REST_S, STIR_S = 0.1, 0.15
REST_STIR = 5.9  # a stir of this times the root of the noise is half movement, half rest

# A move to a note is carried on by at most this much of its last speed, when prediction reaches
# this far. Far ahead the model bends even a speed backward, and only an acceleration goes onward.
SHORT_LEAD_S, LONG_LEAD_S = 0.024, 0.057
SHORT_ONWARD_S, LONG_ONWARD_S = 0.032, 0.02
MOST_QUICKENING = 1.15

# By frame interval: how far prediction reaches on average, and the speed that halves it.
_INTERVALS_S = (1 / 120, 1 / 60, 1 / 30, 1 / 15)
_LEADS_S = (0.0242, 0.0387, 0.0568, 0.0)
_LEAPS_PER_S = (70000.0, 22400.0, 11700.0, 11700.0)


class Daring(NamedTuple):
    lead_s: float
    leap_per_s: float


def _carries(ahead_s: float) -> tuple[float, float]:
    """How far a unit of speed, and one of acceleration, carry a control in this time."""
    rate = SWING_RAD_PER_S
    return math.sin(rate * ahead_s) / rate, (1 - math.cos(rate * ahead_s)) / rate**2


def daring(interval_s: float, unevenness_s: float) -> Daring:
    """Slow frames cannot show a vibrato's curve, and irregular ones show it wrongly."""
    lead_s, leap_per_s = _when_even(round(interval_s, 5))
    return Daring(lead_s / (1 + (3 * unevenness_s / interval_s) ** 2), leap_per_s)


@lru_cache
def _when_even(interval_s: float) -> list[float]:
    return [float(np.interp(interval_s, _INTERVALS_S, row)) for row in (_LEADS_S, _LEAPS_PER_S)]


def aimed(course: Course, ahead_s: float) -> tuple[float, float, float]:
    """Value, speed and acceleration for about this far ahead. Only a vibrato may turn back."""
    value, per_s, per_s2, step_per_s, swinging = course
    near, far = _carries(max(ahead_s, 1e-3))
    short = min(max((LONG_LEAD_S - ahead_s) / (LONG_LEAD_S - SHORT_LEAD_S), 0), 1)
    most_s = min(
        MOST_QUICKENING * ahead_s, LONG_ONWARD_S + short * (SHORT_ONWARD_S - LONG_ONWARD_S)
    )
    onward = (1 - swinging) * median((0, near * per_s + far * per_s2, step_per_s * most_s))
    return (
        value,
        swinging * per_s + short * onward / near,
        swinging * per_s2 + (1 - short) * onward / far,
    )


class _Heading:
    """Tells a vibrato, which will turn back, from a move to another note, which will stop there."""

    def __init__(self, value: float) -> None:
        self._value, self._up_per_s, self._down_per_s = value, 0.0, 0.0

    def update(self, value: float, elapsed_s: float) -> tuple[float, float]:
        """The last step's speed, and from 0 to 1 how evenly the hand has gone both ways of late."""
        per_s, self._value = (value - self._value) / elapsed_s, value
        kept = math.exp(-elapsed_s / HEADING_S)
        up = self._up_per_s = max(per_s, self._up_per_s * kept)
        down = self._down_per_s = max(-per_s, self._down_per_s * kept)
        evenness = min(up, down) / (max(up, down) + 1e-9)
        return per_s, min(max((evenness - LOPSIDED) / (EVEN - LOPSIDED), 0), 1)


class Predictor:
    """A Kalman filter over value, speed and acceleration, which holds still while the hand does."""

    def __init__(self, value: float) -> None:
        self._state = (value, 0.0, 0.0)
        # Plain floats: numpy's overhead outweighs the work on matrices this small.
        self._spread = [(1.0, 0.0, 0.0), (0.0, 1e4, 0.0), (0.0, 0.0, 1e7)]
        self._resting, self._heading = value, _Heading(value)
        self._stir = self._leap_per_s = 0.0

    def _filter(self, value: float, noise: float, elapsed_s: float) -> None:
        rate = SWING_RAD_PER_S
        near, far = _carries(elapsed_s)
        sine, cosine = near * rate, 1 - far * rate**2
        kept = math.exp(-DAMPING_PER_S * elapsed_s)

        def step(x: float, v: float, a: float) -> tuple[float, float, float]:
            return (
                x + near * v + far * a,
                cosine * v + near * a,
                kept * (cosine * a - rate * sine * v),
            )

        push = AGILITY * math.sqrt(elapsed_s)
        pushes = p, q, r = push * elapsed_s**2 / 6, push * elapsed_s / 2, push
        moved = map(step, *map(step, *self._spread))
        spread = [
            (x + k * p, v + k * q, a + k * r) for (x, v, a), k in zip(moved, pushes, strict=True)
        ]
        x, v, a = step(*self._state)
        total = spread[0][0] + noise * noise
        p, q, r = spread[0][0] / total, spread[0][1] / total, spread[0][2] / total
        self._state = (x + p * (value - x), v + q * (value - x), a + r * (value - x))
        self._spread = [(x - x * p, v - x * q, a - x * r) for x, v, a in spread]

    def update(self, value: float, noise: float, elapsed_s: float, leap_per_s: float) -> Course:
        self._filter(value, math.hypot(noise * noise / BLUR_NOISE, LEAST_NOISE), elapsed_s)
        value, per_s, per_s2 = self._state

        # A leap ends too suddenly to be foreseen, and landing late is better than landing sharp.
        self._leap_per_s = max(abs(per_s), self._leap_per_s * math.exp(-elapsed_s / LEAP_S))
        leap = self._leap_per_s + SLOWING * (self._leap_per_s - abs(per_s))
        boldness = 1 / (1 + (leap / leap_per_s) ** 2)

        # Stir is distance from the resting value, so even a small vibrato keeps it up.
        self._resting += (value - self._resting) * -math.expm1(-elapsed_s / REST_S)
        away = value - self._resting
        stir = min(abs(away) / (REST_STIR * math.sqrt(math.hypot(noise, LEAST_NOISE))), 3) ** 4
        self._stir = max(stir, self._stir * math.exp(-2 * elapsed_s / STIR_S))
        moving = self._stir / (1 + self._stir) * 82 / 81  # 1 at the most stir, which is 81
        boldness *= moving
        return Course(
            self._resting + moving * away,
            boldness * per_s,
            boldness * BEND_GAIN * per_s2,
            *self._heading.update(value, elapsed_s),
        )
