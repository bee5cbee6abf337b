"""One hand through time. Earlier frames say where to look, and this frame says what is there."""

import math
from enum import Enum

from appliance.vision.frame import Frame
from appliance.vision.layout import CUT_SHARE, Points, border_share, middle_px
from appliance.vision.measurement.crops import Backdrop
from appliance.vision.measurement.measurer import Measurement, Measurer
from appliance.vision.measurement.steadying import SteadyReach, SteadySize

# How sure the hand-crop network must be that a hand is still there, and that a missing one is back.
KEEP_LOGIT, RETURN_LOGIT = -1.5, 1.5
# It must be surer of a thing of another size: by this much for one e times as large, up to a bound.
GROWTH_LOGITS, MOST_SURPRISE = 15.0, 4.0
STILL_SIZES = 0.02  # a hand that has moved or grown by less than this keeps its crop
MOVED_SIZES = 0.15  # a thing that has moved this far is no lamp or socket
LONGEST_GUESS_S = 0.05  # how far ahead a hand's speed places its next crop
# A hand is leaving once its outermost finger is this near to a border that it could vanish behind,
# or once this share of its outline lies on any border. A doubtful one need only be cut.
LEAVING_SIZES, LEAVING_SHARE = 0.05, 0.3
LEAVING_HASTE = 1.5  # a hand on its way out is still gathering speed


class TrackState(Enum):
    UNPROVEN = "unproven"  # the networks are in some doubt, and it has not moved yet
    SEEN = "seen"
    MISSING = "missing"  # it is looked for where it was last seen
    GONE = "gone"  # it left by a border, and only the whole-frame network can find it again


class Track:
    """Holds a hand's last measurement, its speed, and its steadied size and reach."""

    def __init__(self, hand: Measurement, frame: Frame, state: TrackState, sure: bool) -> None:
        self.sure_finds = int(sure)  # by the whole-frame network
        self.size = SteadySize(hand, frame.time_s)
        self.restart(hand, frame, state)

    def restart(self, hand: Measurement, frame: Frame, state: TrackState) -> None:
        """The whole-frame network has found it here."""
        self.hand, self.frame, self.state = hand, frame, state
        self.proposed_s = frame.time_s  # when the whole-frame network last saw it
        self.reach = SteadyReach()
        self.leaving = False  # its edge may be out of view, and then gives no pitch
        self._tip: complex | None = None  # where its outermost finger may have got to
        self.fingers: Points | None = None  # kept only while calibrating
        self._start, self._velocity_px_per_s = hand.centre, 0j

    @property
    def centre(self) -> complex:
        return self.hand.centre

    @property
    def lost(self) -> bool:
        return self.state in (TrackState.MISSING, TrackState.GONE)

    @property
    def cut_share(self) -> float:
        """How much of its outline lies on the picture's border."""
        return border_share(self.hand.outline, self.frame.size_px)

    def follow(
        self, frame: Frame, room: Backdrop | None, outward: complex, measurer: Measurer
    ) -> None:
        last, elapsed_s = self.hand, max(frame.time_s - self.frame.time_s, 1e-3)
        guess = last.centre + self._velocity_px_per_s * min(elapsed_s, LONGEST_GUESS_S)
        if self.state is TrackState.GONE:
            return
        # A still hand keeps its crop. One that chased the network's noise would add to it.
        middle, size_px = last.window.middle, last.crop_size_px
        if abs(guess - middle) + abs(last.size_px - size_px) > STILL_SIZES * size_px:
            middle, size_px = guess, last.size_px
        hand = measurer.centred(frame.bgr, room, middle, size_px, outward)
        least_logit = RETURN_LOGIT if self.state is TrackState.MISSING else KEEP_LOGIT
        surprise = min(GROWTH_LOGITS * abs(math.log(hand.size_px / last.size_px)), MOST_SURPRISE)
        if hand.presence_logit < least_logit + surprise:
            if self.state is TrackState.SEEN:
                self.state = TrackState.GONE if self.cut_share > CUT_SHARE else TrackState.MISSING
            self._velocity_px_per_s = 0j
            return
        moved = abs(hand.centre - self._start) > MOVED_SIZES * hand.size_px
        if moved or self.state is TrackState.MISSING:
            self.state = TrackState.SEEN
        self._velocity_px_per_s = (hand.centre - last.centre) / elapsed_s
        self._tip = self._tip and self._tip + LEAVING_HASTE * (guess - last.centre)
        self.hand, self.frame = hand, frame

    def measure_reach(self, outward: complex, room: Backdrop | None, measurer: Measurer) -> None:
        edge = measurer.edge(self.frame.bgr, room, self.hand, outward)
        self.reach.update(edge, self.hand, self.frame.time_s)
        # With that finger gone, the next one would pass for the edge until the hand is whole again.
        doubtful = self.leaving or self.hand.presence_logit < RETURN_LOGIT
        self.leaving = self.cut_share > (CUT_SHARE if doubtful else LEAVING_SHARE) or any(
            self._at_side_border(tip, outward) for tip in (edge.tip, self._tip or edge.tip)
        )
        self._tip = edge.tip

    def _at_side_border(self, point: complex, outward: complex) -> bool:
        middle = middle_px(self.frame.size_px)
        along = 1 if abs(outward.real) > abs(outward.imag) else 1j
        aside_px, border_px = (abs((p / along).imag) for p in (point - middle, middle))
        return aside_px > border_px - LEAVING_SIZES * self.hand.size_px
