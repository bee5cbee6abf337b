"""Join quick, steady measurements that drift with slow, noisy ones that do not."""

import math

from appliance.vision.outline import Shape


def eased(error: float, tolerance: float, slow_s: float, fast_s: float, elapsed_s: float) -> float:
    """The part of an error to take up now: slowly if it may be noise, quickly if it cannot be."""
    excess = (error / tolerance) ** 4
    rate_hz = 1 / slow_s + excess / (1 + excess) / fast_s
    return error * -math.expm1(-elapsed_s * rate_hz)


class EdgeGauge:
    """The outer edge in pixels.

    It moves with the whole hand, and is drawn to the edge itself: at once when a finger moves, and
    slowly when the difference is noise. Each new outline puts the edge in a slightly different
    place; that seam is closed slowly too, so the note neither steps nor drifts.
    """

    def __init__(self, edge_px: float) -> None:
        self.edge_px = edge_px
        self._seam_px = 0.0

    def rejoin(self, step_px: float) -> None:
        self._seam_px -= step_px

    def update(self, carried_px: float, edge_px: float, elapsed_s: float) -> None:
        self._seam_px -= eased(self._seam_px, 5.0, 1.0, 0.05, elapsed_s)
        self.edge_px += carried_px
        self.edge_px += eased(edge_px + self._seam_px - self.edge_px, 1.8, 0.5, 0.012, elapsed_s)


class ScaleGauge:
    """A length in pixels that grows and shrinks with the outline, anchored to the silhouettes."""

    def __init__(self, length_px: float) -> None:
        self.length_px = length_px
        self._owed = 0.0  # the log of the ratio still to be made up

    def anchor(self, measured_px: float, believed_px: float) -> None:
        self._owed = math.log(measured_px / believed_px)

    def update(self, log_growth: float, elapsed_s: float) -> None:
        paid = eased(self._owed, 0.07, 2.5, 0.08, elapsed_s)
        self._owed -= paid
        self.length_px *= math.exp(log_growth + paid)


class OpenSize:
    """The root of the area that a hand would have if it were as open as it has been so far.

    Closing keeps the palm's width and tilting keeps the width or the length, so the largest of the
    three estimates falls only when the hand really rises.
    """

    # An open hand's ratios. A fist or an edge-on hand exceeds one of them, and must not teach it.
    MOST_PER_PALM, MOST_PER_LENGTH = 1.5, 0.66

    def __init__(self) -> None:
        self._per_palm = self._per_length = 0.0

    def __call__(self, shape: Shape) -> float:
        # The margin keeps the steadiest of the three, the area, in charge while the pose holds.
        learnt = 0.98 * shape.root_area
        self._per_palm = max(self._per_palm, min(learnt / shape.palm, self.MOST_PER_PALM))
        self._per_length = max(self._per_length, min(learnt / shape.length, self.MOST_PER_LENGTH))
        return max(shape.root_area, self._per_palm * shape.palm, self._per_length * shape.length)
