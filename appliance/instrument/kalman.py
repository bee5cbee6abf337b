"""A Kalman filter that estimates a control's value, speed and acceleration, for prediction.

The motion model is a damped oscillator at the rate of a vibrato. Compared with a model of constant
acceleration, it keeps a vibrato's depth true and does not overshoot a leap. The constants were
fitted together on simulated holds, steady and swelling glides, vibratos of 5 to 7 Hz and leaps of 2
to 12 semitones, at three frame rates, so change them together. Values are in cents, and the volume
hand's height is scaled to match.
"""

import math
from functools import lru_cache
from statistics import median
from typing import NamedTuple

import numpy as np

from appliance.instrument.motion import Kinematics

VIBRATO_RAD_PER_S = 2 * math.pi * 6.41
DAMPING_PER_S = 64.0
PROCESS_NOISE = 2.75e4  # the random walk of acceleration, in cents / s^2 / sqrt(s)
ACCELERATION_GAIN = 2.06  # restores the acceleration that damping takes from a steady vibrato
MIN_NOISE = 0.1
# Smoothing is heard as lag, so only noise of about this size, as from motion blur, is smoothed in
# full. Smaller noise is scaled down by its square.
BLUR_NOISE = 16.0
LEAP_S = 0.12  # how long a leap's speed is remembered
SLOWING = 3.8  # the speed that a leap has lost reduces prediction with this weight
DIRECTION_S = 0.25  # how long the speed in each direction is remembered
LOPSIDED, EVEN = 0.2, 0.45  # slower direction over faster: in a move, and in a vibrato
REST_S, DISPLACEMENT_S = 0.1, 0.15
REST_DISPLACEMENT = 5.9  # at this displacement over sqrt(noise), a hand counts as half moving

# A move to a note is extrapolated by at most ONWARD_S of its last speed, at each of these two
# leads. At long leads the model turns speed backward, so acceleration carries the move there.
SHORT_LEAD_S, LONG_LEAD_S = 0.024, 0.057
SHORT_ONWARD_S, LONG_ONWARD_S = 0.032, 0.02
MAX_SPEED_GAIN = 1.15

# For each frame interval: the mean prediction horizon, and the leap speed that halves prediction.
_INTERVALS_S = (1 / 120, 1 / 60, 1 / 30, 1 / 15)
_LEADS_S = (0.0242, 0.0387, 0.0568, 0.0)
_LEAPS_PER_S = (70000.0, 21000.0, 11700.0, 11700.0)


class PredictionHorizon(NamedTuple):
    """How far ahead to predict, and the speed of a leap at which prediction is halved."""

    lead_s: float
    leap_per_s: float


def _transition_terms(ahead_s: float) -> tuple[float, float]:
    """The change of value over this time, per unit of speed and per unit of acceleration."""
    rate = VIBRATO_RAD_PER_S
    return math.sin(rate * ahead_s) / rate, (1 - math.cos(rate * ahead_s)) / rate**2


def prediction_horizon(interval_s: float, jitter_s: float) -> PredictionHorizon:
    """The horizon shrinks for slow or irregular frames, which cannot show a vibrato's curve."""
    lead_s, leap_per_s = _horizon_without_jitter(round(interval_s, 5))
    return PredictionHorizon(lead_s / (1 + (3 * jitter_s / interval_s) ** 2), leap_per_s)


@lru_cache
def _horizon_without_jitter(interval_s: float) -> list[float]:
    return [float(np.interp(interval_s, _INTERVALS_S, row)) for row in (_LEADS_S, _LEAPS_PER_S)]


def limit_overshoot(kinematics: Kinematics, ahead_s: float) -> tuple[float, float, float]:
    """Value, speed and acceleration for extrapolation. Only a vibrato may turn back."""
    value, per_s, per_s2, step_per_s, vibrato_share = kinematics
    near, far = _transition_terms(max(ahead_s, 1e-3))
    short = min(max((LONG_LEAD_S - ahead_s) / (LONG_LEAD_S - SHORT_LEAD_S), 0), 1)
    max_s = min(MAX_SPEED_GAIN * ahead_s, LONG_ONWARD_S + short * (SHORT_ONWARD_S - LONG_ONWARD_S))
    onward = (1 - vibrato_share) * median((0, near * per_s + far * per_s2, step_per_s * max_s))
    return (
        value,
        vibrato_share * per_s + short * onward / near,
        vibrato_share * per_s2 + (1 - short) * onward / far,
    )


class _VibratoDetector:
    """Tells a vibrato, which will turn back, from a move to another note, which will stop there."""

    def __init__(self, value: float) -> None:
        self._value, self._up_per_s, self._down_per_s = value, 0.0, 0.0

    def update(self, value: float, elapsed_s: float) -> tuple[float, float]:
        """Returns the last step's speed, and how evenly (0 to 1) the hand has moved both ways."""
        per_s, self._value = (value - self._value) / elapsed_s, value
        kept = math.exp(-elapsed_s / DIRECTION_S)
        up = self._up_per_s = max(per_s, self._up_per_s * kept)
        down = self._down_per_s = max(-per_s, self._down_per_s * kept)
        evenness = min(up, down) / (max(up, down) + 1e-9)
        return per_s, min(max((evenness - LOPSIDED) / (EVEN - LOPSIDED), 0), 1)


class KalmanPredictor:
    """Filters one control's measurements, and holds its output steady while the hand rests."""

    def __init__(self, value: float) -> None:
        self._state = (value, 0.0, 0.0)
        # These are plain floats, since numpy's overhead outweighs the work on a 3x3 matrix.
        self._covariance = [(1.0, 0.0, 0.0), (0.0, 1e4, 0.0), (0.0, 0.0, 1e7)]
        self._resting, self._vibrato = value, _VibratoDetector(value)
        self._displacement = self._leap_per_s = 0.0

    def _filter(self, value: float, noise: float, elapsed_s: float) -> None:
        rate = VIBRATO_RAD_PER_S
        near, far = _transition_terms(elapsed_s)
        sine, cosine = near * rate, 1 - far * rate**2
        kept = math.exp(-DAMPING_PER_S * elapsed_s)

        def step(x: float, v: float, a: float) -> tuple[float, float, float]:
            return (
                x + near * v + far * a,
                cosine * v + near * a,
                kept * (cosine * a - rate * sine * v),
            )

        noise_scale = PROCESS_NOISE * math.sqrt(elapsed_s)
        p, q, r = noise_scale * elapsed_s**2 / 6, noise_scale * elapsed_s / 2, noise_scale
        moved = map(step, *map(step, *self._covariance))
        covariance = [
            (x + k * p, v + k * q, a + k * r) for (x, v, a), k in zip(moved, (p, q, r), strict=True)
        ]
        x, v, a = step(*self._state)
        total = covariance[0][0] + noise * noise
        p, q, r = covariance[0][0] / total, covariance[0][1] / total, covariance[0][2] / total
        self._state = (x + p * (value - x), v + q * (value - x), a + r * (value - x))
        self._covariance = [(x - x * p, v - x * q, a - x * r) for x, v, a in covariance]

    def update(self, value: float, noise: float, elapsed_s: float, leap_per_s: float) -> Kinematics:
        self._filter(value, math.hypot(noise * noise / BLUR_NOISE, MIN_NOISE), elapsed_s)
        value, per_s, per_s2 = self._state

        # A leap ends too suddenly to predict, so predict less: late sounds better than sharp.
        self._leap_per_s = max(abs(per_s), self._leap_per_s * math.exp(-elapsed_s / LEAP_S))
        leap = self._leap_per_s + SLOWING * (self._leap_per_s - abs(per_s))
        confidence = 1 / (1 + (leap / leap_per_s) ** 2)

        # Movement is judged by displacement from the resting value, so a small vibrato counts.
        self._resting += (value - self._resting) * -math.expm1(-elapsed_s / REST_S)
        away = value - self._resting
        threshold = REST_DISPLACEMENT * math.sqrt(math.hypot(noise, MIN_NOISE))
        displacement = min(abs(away) / threshold, 3) ** 4
        decayed = self._displacement * math.exp(-2 * elapsed_s / DISPLACEMENT_S)
        self._displacement = max(displacement, decayed)
        moving = self._displacement / (1 + self._displacement) * 82 / 81  # scaled to reach 1 at 81
        confidence *= moving
        return Kinematics(
            self._resting + moving * away,
            confidence * per_s,
            confidence * ACCELERATION_GAIN * per_s2,
            *self._vibrato.update(value, elapsed_s),
        )
