"""Take the networks' noise out of a measurement, without delaying it.

Laying the last frame over this one gives the step between them far more finely than two runs of a
network do. Such steps drift when they are added up, so they only ever move the measurement by a
small offset, which fades within a few frames.
"""

import math
from statistics import median

from appliance.vision.measurement.flow import growth_between, missed_reach_px
from appliance.vision.measurement.measurer import Edge, Measurement

EDGE_MEMORY_S, USUAL_EDGE_OFFSET_PX = 0.05, 0.4
EDGE_AGEING_S_PER_PX = 0.04  # flow errs more over a longer step, so moving shortens the memory
SIZE_MEMORY_S, USUAL_SIZE_OFFSET = 0.12, 0.02
LONGEST_STEP_S = 0.15  # pictures further apart than this are not compared
# The network's size is several percent off for closed and tilted hands, which would be heard. So a
# step counts only as far as the hand keeps its shape: each part of recent change of shape cancels
# this many of growth.
SHAPE_WEIGHT, SHAPE_MEMORY_S = 2.5, 0.05
# Shape shows in the flow's distortion, and in the shortfall, the share by which the outline is
# smaller than an open hand's. Less than these is noise.
DISTORTION_NOISE, SHORTFALL_NOISE, SIZE_NOISE = 0.002, 0.02, 0.01
# An offset toward quiet may last while the hand is more closed than it has been, or while its
# elongation or place is not what it was before the offset began. Each change allows this much.
# A hand that only plays changes by less than the usual amounts, which allow none.
LASTING_PER_SHORTFALL, USUAL_SHORTFALL = 3.0, 0.055
LASTING_PER_ELONGATION, USUAL_ELONGATION, MOST_LASTING = 1.3, 0.09, 0.17
LASTING_PER_SIZE_MOVED, MOST_LASTING_MOVED = 0.1, 0.02
LASTING_WHILE_RESHAPING = 5.0
NO_OFFSET = 0.003  # an offset under this share of the size has not begun


class Offset:
    """What to add to each measurement of one quantity, to steady it."""

    def __init__(self, memory_s: float, usual: float) -> None:
        """An offset of the size `usual` fades twice as fast as a small one, and so on."""
        self._memory_s, self._usual = memory_s, usual
        self._value = 0.0

    def update(self, missed: float, elapsed_s: float, lasting: float = 0) -> float:
        """`missed` is the true step from the last frame, less the step between measurements.

        The part of the offset between 0 and `lasting` does not fade.
        """
        value = self._value + missed
        kept = median((0, value, lasting))
        rate_hz = (1 + abs(value - kept) / self._usual) / self._memory_s
        self._value = kept + (value - kept) / (1 + elapsed_s * rate_hz)
        return self._value


class SteadyReach:
    """How far one hand's fingers reach outward, with the last edge to compare the next with."""

    def __init__(self) -> None:
        self.px, self.jumped = 0.0, True  # the first reach is no step from an earlier one
        self._last: tuple[Edge, complex, float] | None = None  # with its hand's centre, and time
        self._offset = Offset(EDGE_MEMORY_S, USUAL_EDGE_OFFSET_PX)

    def update(self, edge: Edge, hand: Measurement, time_s: float) -> None:
        self.px, self.jumped = edge.reach_px, self._last is None
        if self._last:
            last, last_centre, last_s = self._last
            sideways_px = ((hand.centre - last_centre) / edge.outward).imag
            moved_px = edge.outward * complex(edge.reach_px - last.reach_px, sideways_px)
            age_s = time_s - last_s + EDGE_AGEING_S_PER_PX * abs(moved_px)
            self.px += self._offset.update(missed_reach_px(last, edge, moved_px), age_s)
        self._last = edge, hand.centre, time_s


class SteadySize:
    """One hand's size, with the last measurement to compare the next with."""

    def __init__(self, hand: Measurement, time_s: float) -> None:
        self.px = hand.size_px
        self._last, self._last_s = hand, time_s
        self._recent_shortfall = self._least_shortfall = _shortfall(hand)
        self._before_offset = hand
        self._shape_change = 0.0
        self._offset = Offset(SIZE_MEMORY_S, USUAL_SIZE_OFFSET)

    def update(self, hand: Measurement, time_s: float, quieter: int) -> None:
        """`quieter` is 1 if a larger hand is quieter, and -1 if it is louder."""
        elapsed_s, shortfall = time_s - self._last_s, _shortfall(hand)
        growth, distortion = 0.0, 0.0
        if elapsed_s < LONGEST_STEP_S:
            _, growth, distortion = growth_between(self._last, hand)
        kept, closing = math.exp(-elapsed_s / SHAPE_MEMORY_S), shortfall - self._recent_shortfall
        self._recent_shortfall = shortfall - kept * closing
        self._shape_change = max(
            distortion - DISTORTION_NOISE,
            (abs(closing) - SHORTFALL_NOISE) * (1 - kept),
            self._shape_change * kept,
        )
        # Fingers that curl can shrink the picture evenly, but the network is not misled by that.
        step = math.log(hand.size_px / self._last.size_px)
        growth = median((min(step, 0) - SIZE_NOISE, growth, max(step, 0) + SIZE_NOISE))
        doubt = SHAPE_WEIGHT * self._shape_change
        missed = growth - median((-doubt, growth, doubt)) - step
        self._least_shortfall = min(self._least_shortfall, self._recent_shortfall)
        lasting = self._lasting(hand) + LASTING_WHILE_RESHAPING * self._shape_change
        offset = self._offset.update(missed, elapsed_s, quieter * min(lasting, MOST_LASTING))
        if quieter * offset < NO_OFFSET:
            self._before_offset = hand
        self.px = hand.size_px * math.exp(offset)
        self._last, self._last_s = hand, time_s

    def _lasting(self, hand: Measurement) -> float:
        before = self._before_offset
        closed = max(self._recent_shortfall - self._least_shortfall - USUAL_SHORTFALL, 0)
        tilted = max(abs(hand.elongation - before.elongation) - USUAL_ELONGATION, 0)
        moved = LASTING_PER_SIZE_MOVED * abs(hand.centre - before.centre) / hand.size_px
        reshaped = max(LASTING_PER_SHORTFALL * closed, LASTING_PER_ELONGATION * tilted)
        return reshaped + min(moved, MOST_LASTING_MOVED)


def _shortfall(hand: Measurement) -> float:
    return 1 - hand.root_area_px / hand.size_px
