"""Join quick, steady measurements that drift with slow, noisy ones that do not."""

import math
from collections import deque
from statistics import median

from appliance.vision.outline import Shape


def beyond(value: float, threshold: float) -> float:
    """A soft switch: near 0 well under the threshold, a half at it, and near 1 well over."""
    excess = (value / threshold) ** 4
    return excess / (1 + excess)


def taken(error: float, rate_hz: float, elapsed_s: float) -> float:
    return error * -math.expm1(-elapsed_s * rate_hz)


def approach(both: float, uneven: float, low_is_loud: bool) -> float:
    """The part of a stretch that means nearer, since closing or tilting changes one direction only.

    In doubt it errs toward nearer, unless that is louder.
    """
    return (
        max(both - uneven, 0)
        if both > 0
        else min(both + 1.2 * uneven, 0 if low_is_loud else 0.1 * uneven)
    )


class EdgeGauge:
    """The outer edge in pixels.

    It moves with the whole hand, and is drawn to the edge itself: at once when a finger moves, and
    slowly when the difference is noise. Each new outline puts the edge in a slightly different
    place. That seam is closed only as far as two outlines in a row agree on it, so one bad mask is
    seldom heard, and yet errors do not add up.
    """

    # A seam between these sizes is usually a shadow's edge taken for the skin's, or the reverse.
    # Either serves for playing, and changing over would be heard, so it closes very slowly.
    NOISE_PX, WRONG_PX = 1.3, 12.0

    def __init__(self, edge_px: float) -> None:
        self.edge_px = edge_px
        self.step_px = 0.0  # between the last two outlines
        self._seam_px = self._agreed_px = 0.0
        # This outline's edge has strayed from the whole hand: so far followed, and not yet.
        self._followed_px = self._unfollowed_px = 0.0
        self._urgent = False
        self._doubt = self._moving = 0.0

    def shake(self, doubt: float) -> None:
        """The outline fitted badly, as in a blur, so the next ones are more likely right."""
        self._doubt = max(self._doubt, doubt)

    def rejoin(self, step_px: float, lost: bool) -> None:
        """`lost` says that the old outline was off the edge, so the new one needs no second."""
        # Straying that the new outline takes back was a slip, and must not live on in the seam.
        slip_px = median((0, self._followed_px + self._unfollowed_px, -step_px))
        before_px, self._seam_px = self._seam_px, self._seam_px - step_px - slip_px
        self._agreed_px = self._seam_px if lost else median((0, before_px, self._seam_px))
        self.step_px, self._urgent, self._followed_px = step_px, lost, 0.0

    def update(self, carried_px: float, edge_px: float, flexing: float, elapsed_s: float) -> None:
        """`flexing` is 0 for a hand that keeps its shape, and 1 for one that is changing it."""
        small = 1 - beyond(self._seam_px, self.NOISE_PX)
        self._doubt *= math.exp(-elapsed_s / 0.3)
        # A correction hides in a movement, and would be heard in a held note.
        moving = beyond(carried_px / elapsed_s, 20)
        self._moving = max(moving, self._moving * math.exp(-elapsed_s / 0.5))
        urgent = self._urgent * max(self._moving, flexing) ** 2
        wrong = max(urgent, beyond(self._agreed_px, self.WRONG_PX) ** 4)
        rate_hz = 0.02 + (0.1 + 1.5 * self._moving) * small**2
        rate_hz += 2 * flexing + 20 * max(wrong, self._doubt)
        closed_px = taken(self._agreed_px, rate_hz, elapsed_s)
        self._seam_px, self._agreed_px = self._seam_px - closed_px, self._agreed_px - closed_px
        self.edge_px += carried_px - closed_px
        error_px = edge_px + self._seam_px - self.edge_px
        rate_hz = 2.5 + 100 * beyond(error_px, 2.2 - 1.3 * flexing)
        followed_px = taken(error_px, rate_hz, elapsed_s)
        self.edge_px += followed_px
        self._followed_px += followed_px
        self._unfollowed_px = error_px - followed_px


class ScaleGauge:
    """A length in pixels that grows and shrinks with the outline, anchored to the silhouettes."""

    def __init__(self, length_px: float) -> None:
        self.length_px = length_px
        self._error = self._owed = 0.0  # logs of ratios: the last seen, and the part believed
        self._doubt = 1.0  # rises when the outline's own growth could not be used

    @property
    def anchored_px(self) -> float:
        """What the last silhouette says: noisier, but with no memory of the way here."""
        return self.length_px * math.exp(self._error)

    def anchor(self, measured_px: float, believed_px: float) -> None:
        before, self._error = self._error, math.log(measured_px / believed_px)
        self._owed = median((0, before, self._error))

    def update(self, log_growth: float, morphing: float, elapsed_s: float) -> None:
        self._doubt = max(morphing, self._doubt * math.exp(-elapsed_s / 0.5))
        rate_hz = 0.2 + 12 * max(self._doubt**2, beyond(self._owed, 0.16))
        # Errors gather with travel, as in a run of strokes, and a correction hides in it.
        rate_hz += 6 * abs(log_growth) / elapsed_s
        paid = taken(self._owed, rate_hz, elapsed_s)
        self._owed, self._error = self._owed - paid, self._error - paid
        # Fingers that close draw the outline in as if the hand had risen.
        self.length_px *= math.exp(log_growth * max(1 - 1.3 * morphing, 0) + paid)


class OpenSize:
    """The root of the area that a hand would have if it were as open as it has been so far.

    Closing keeps the palm's width and tilting keeps the width or the length, so the largest of the
    three estimates falls only when the hand really rises.
    """

    # An open hand's ratios. A fist or an edge-on hand exceeds one of them, and must not teach it.
    MOST_PER_PALM, MOST_PER_LENGTH = 1.5, 0.66
    # Even with its fingers together. A hand that comes in closed must not pass for a high one.
    LEAST_PER_PALM = 1.27
    LEEWAY = 1.05

    def __init__(self) -> None:
        self._recent: deque[Shape] = deque(maxlen=5)
        self._per_palm, self._per_length = self.LEAST_PER_PALM, 0.0

    def __call__(self, shape: Shape, believed_px: float) -> float:
        # Medians, or each unlucky mask would leave the hand a little quieter for good.
        self._recent.append(shape)
        per_palm = median(seen.root_area / seen.palm for seen in self._recent)
        per_length = median(seen.root_area / seen.length for seen in self._recent)
        per_palm = max(self._per_palm, min(per_palm, self.MOST_PER_PALM))
        per_length = max(self._per_length, min(per_length, self.MOST_PER_LENGTH))
        # A hidden part can hold the size up but never raise it. Ratios that would were learnt from
        # masks that ended somewhere else on the wrist.
        per_palm = min(per_palm, self.LEEWAY * believed_px / shape.palm)
        per_length = min(per_length, self.LEEWAY * believed_px / shape.length)
        if len(self._recent) == self._recent.maxlen:
            self._per_palm, self._per_length = per_palm, per_length
        opened_px = max(per_palm * shape.palm, per_length * shape.length)
        # The estimate for a closed hand is good to a few percent, and errs toward quiet.
        opened_px *= 1 + (self.LEEWAY - 1) * beyond(max(opened_px / shape.root_area - 1, 0), 0.08)
        return max(shape.root_area, min(opened_px, believed_px))
