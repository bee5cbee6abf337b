"""A Kalman filter that estimates a control's value, speed and acceleration.

The motion model is a damped oscillator at the rate of a vibrato. Compared with a model of constant
acceleration, it keeps a vibrato's depth true.
"""

import math

from appliance.instrument import fitted


def transition_terms(ahead_s: float) -> tuple[float, float]:
    """The change of value over this time, per unit of speed and per unit of acceleration."""
    rate = fitted.VIBRATO_RAD_PER_S
    return math.sin(rate * ahead_s) / rate, (1 - math.cos(rate * ahead_s)) / (rate * rate)


class KalmanFilter:
    """The matrices are written out, since numpy's overhead outweighs the work on a 3x3 one.

    In their names, x is the value, v the speed and a the acceleration.
    """

    def __init__(self, value: float) -> None:
        self._state = value, 0.0, 0.0
        self._covariance = 1.0, 0.0, 0.0, 1e4, 0.0, 1e7  # xx, xv, xa, vv, va, aa

    def update(self, value: float, noise: float, elapsed_s: float) -> tuple[float, float, float]:
        """`noise` is the standard error of `value`."""
        # The transition's rows are (1, near, far), (0, cosine, near) and (0, pull, kept).
        near, far = transition_terms(elapsed_s)
        stiffness = fitted.VIBRATO_RAD_PER_S**2
        cosine, damped = 1 - far * stiffness, math.exp(-fitted.DAMPING_PER_S * elapsed_s)
        pull, kept = -damped * stiffness * near, damped * cosine
        x, v, a = self._state
        x, v, a = x + near * v + far * a, cosine * v + near * a, pull * v + kept * a

        xx, xv, xa, vv, va, aa = self._covariance
        xx, xv, xa = xx + near * xv + far * xa, xv + near * vv + far * va, xa + near * va + far * aa
        vv, va, av, aa = (
            cosine * vv + near * va,
            cosine * va + near * aa,
            pull * vv + kept * va,
            pull * va + kept * aa,
        )
        # A random change of acceleration also moves the speed and the value, by these shares.
        walk = fitted.PROCESS_NOISE**2 * elapsed_s
        on_x, on_v = elapsed_s * elapsed_s / 6, elapsed_s / 2
        xx, xv, xa, vv, va, aa = (
            xx + near * xv + far * xa + walk * on_x * on_x,
            cosine * xv + near * xa + walk * on_x * on_v,
            pull * xv + kept * xa + walk * on_x,
            cosine * vv + near * va + walk * on_v * on_v,
            pull * vv + kept * va + walk * on_v,
            pull * av + kept * aa + walk,
        )

        total, surprise = xx + noise * noise, value - x
        gain_x, gain_v, gain_a = xx / total, xv / total, xa / total
        self._covariance = (
            xx - gain_x * xx,
            xv - gain_x * xv,
            xa - gain_x * xa,
            vv - gain_v * xv,
            va - gain_v * xa,
            aa - gain_a * xa,
        )
        self._state = x + gain_x * surprise, v + gain_v * surprise, a + gain_a * surprise
        return self._state
