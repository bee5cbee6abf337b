"""One hand through time. Earlier frames say where to look, and this frame says what is there."""

from enum import Enum

from appliance.vision.frame import Frame
from appliance.vision.layout import Points
from appliance.vision.measurement.crops import Backdrop
from appliance.vision.measurement.measurer import Measurement, Measurer
from appliance.vision.measurement.steadying import SteadyReach, SteadySize

KEEP_LOGIT = -1.5  # a hand is still there while the hand-crop network is at least this sure
MOVED_SIZES = 0.15  # a thing that has moved this far is no lamp or socket
LONGEST_GUESS_S = 0.05  # how far ahead a hand's speed places its next crop


class TrackState(Enum):
    UNPROVEN = "unproven"  # the networks are in some doubt, and it has not moved yet
    SEEN = "seen"
    MISSING = "missing"  # it is looked for where it was last seen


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
        self.fingers: Points | None = None  # kept only while calibrating
        self._start, self._velocity_px_per_s = hand.centre, 0j

    @property
    def centre(self) -> complex:
        return self.hand.centre

    def follow(self, frame: Frame, room: Backdrop | None, measurer: Measurer) -> None:
        last, elapsed_s = self.hand, max(frame.time_s - self.frame.time_s, 1e-3)
        guess = last.centre + self._velocity_px_per_s * min(elapsed_s, LONGEST_GUESS_S)
        hand = measurer.centred(frame.bgr, room, guess, last.size_px, last.outward)
        if hand.presence_logit < KEEP_LOGIT:
            self.state = TrackState.MISSING if self.state is TrackState.SEEN else self.state
            self._velocity_px_per_s = 0j
            return
        moved = abs(hand.centre - self._start) > MOVED_SIZES * hand.size_px
        if moved or self.state is TrackState.MISSING:
            self.state = TrackState.SEEN
        self._velocity_px_per_s = (hand.centre - last.centre) / elapsed_s
        self.hand, self.frame = hand, frame

    def measure_reach(self, room: Backdrop | None, measurer: Measurer) -> None:
        edge = measurer.edge(self.frame.bgr, room, self.hand)
        self.reach.update(edge, self.hand, self.frame.time_s)
