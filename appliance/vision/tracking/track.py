"""One hand through time. Earlier frames say where to look, and this frame says what is there."""

import math
from enum import Enum

from appliance.vision.frame import Frame
from appliance.vision.layout import Points
from appliance.vision.measurement.crops import Backdrop
from appliance.vision.measurement.measurer import Edge, Measurement, Measurer
from appliance.vision.measurement.steadying import Offset, log_growth, missed_reach_px

KEEP_LOGIT = -1.0  # a hand is still there while the hand-crop network is at least this sure
MOVED_SIZES = 0.1  # a thing that has moved this far is no lamp or socket
LONGEST_GUESS_S = 0.05  # how far ahead a hand's speed places its next crop
EDGE_MEMORY_S, USUAL_EDGE_OFFSET_PX = 0.1, 0.3
SIZE_MEMORY_S, USUAL_SIZE_OFFSET = 0.2, 0.02


class State(Enum):
    UNPROVEN = "unproven"  # the networks are in some doubt, and it has not moved yet
    SEEN = "seen"
    MISSING = "missing"  # it is looked for where it was last seen


class Track:
    """Holds a hand's last two measurements, and the offsets that steady its edge and its size."""

    def __init__(self, hand: Measurement, frame: Frame, state: State) -> None:
        self.found_s = frame.time_s
        self.restart(hand, frame, state)

    def restart(self, hand: Measurement, frame: Frame, state: State) -> None:
        """The whole-frame network has found it here."""
        self.hand, self.frame, self.state = hand, frame, state
        self.size_px = hand.rough_size_px  # until `measure_size` has been called
        self.sized_s = -math.inf
        self.reach_px, self.jumped = 0.0, True  # set by `measure_reach`
        self.confirmed_s = frame.time_s  # when the whole-frame network was last sure of it
        self.fingers: Points | None = None  # kept only while calibrating
        self._sized: tuple[Measurement, float] | None = None  # with its size before steadying
        self._edge: tuple[Edge, complex, float] | None = None  # with its hand's centre and time
        self._start, self._velocity_px_per_s = hand.centre, 0j
        self._edge_offset = Offset(EDGE_MEMORY_S, USUAL_EDGE_OFFSET_PX)
        self._size_offset = Offset(SIZE_MEMORY_S, USUAL_SIZE_OFFSET)

    @property
    def centre(self) -> complex:
        return self.hand.centre

    def follow(self, frame: Frame, room: Backdrop | None, measurer: Measurer) -> None:
        last, elapsed_s = self.hand, max(frame.time_s - self.frame.time_s, 1e-3)
        guess = last.centre + self._velocity_px_per_s * min(elapsed_s, LONGEST_GUESS_S)
        hand = measurer.centred(frame.bgr, room, guess, last.rough_size_px, last.outward)
        if hand.presence_logit < KEEP_LOGIT:
            self.state = State.MISSING if self.state is State.SEEN else self.state
            self._velocity_px_per_s = 0j
            return
        moved = abs(hand.centre - self._start) > MOVED_SIZES * hand.rough_size_px
        if moved or self.state is State.MISSING:
            self.state = State.SEEN
        self._velocity_px_per_s = (hand.centre - last.centre) / elapsed_s
        self.hand, self.frame = hand, frame

    def measure_size(self, measurer: Measurer) -> None:
        hand, size_px = self.hand, measurer.size_px(self.hand)
        offset = 0.0
        if self._sized:
            last, last_px = self._sized
            missed = log_growth(last, hand) - math.log(size_px / last_px)
            offset = self._size_offset.update(missed, self.frame.time_s - self.sized_s)
        self._sized, self.sized_s = (hand, size_px), self.frame.time_s
        self.size_px = size_px * math.exp(offset)

    def measure_reach(self, room: Backdrop | None, measurer: Measurer) -> None:
        """How far its fingers reach outward. It has `jumped` if this is the first since `restart`."""
        hand, time_s = self.hand, self.frame.time_s
        edge, offset_px = measurer.edge(self.frame.bgr, room, hand), 0.0
        if self._edge:
            last, last_centre, last_s = self._edge
            sideways_px = ((hand.centre - last_centre) / hand.outward).imag
            moved_px = hand.outward * complex(edge.reach_px - last.reach_px, sideways_px)
            missed_px = missed_reach_px(last, edge, moved_px)
            offset_px = self._edge_offset.update(missed_px, time_s - last_s)
        self.reach_px, self.jumped = edge.reach_px + offset_px, self._edge is None
        self._edge = edge, hand.centre, time_s
