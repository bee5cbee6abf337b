"""When the network runs, and when its answer reaches the tracker."""

import math
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from appliance.vision.background import Background
from appliance.vision.detection import silhouettes
from appliance.vision.frame import Frame, Picture
from appliance.vision.network import Logits
from appliance.vision.outline import Outline, outline_of
from appliance.vision.tracker import MOST_HANDS

# A recording gets each answer this much later in its own time, so that it repeats exactly.
FILE_DELAY_S = 0.03
# On a slow board the network rests for half as long as it ran, which leaves the core some air.
BUSIEST_SHARE = 2 / 3
# While both outlines fit their hands, the network waits this many of its intervals.
SETTLED_INTERVALS = 4
LONGEST_FRAME_S = 0.2  # the rest of a longer gap between frames is not the network's doing
_SLACK_S = 1e-3  # timestamps are rounded, and a frame that is due must not just miss its turn


def yield_to_tracking() -> None:
    """For the calling thread. Any lower, and a busy machine starves it while it holds the GIL."""
    os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), max(os.nice(0), 5))


class Schedule:
    """At most one frame is with the network at a time, and none waits for it."""

    def __init__(
        self, network: Callable[[Picture], Logits], rate_hz: float, outward: complex, threaded: bool
    ) -> None:
        self._network = network
        self.configure(rate_hz, outward, MOST_HANDS)
        self._worker = ThreadPoolExecutor(1, "network", yield_to_tracking) if threaded else None
        self._answer: Future[list[Outline]] | None = None
        self._offered_s = self._due_s = self._time_s = -math.inf
        self._waited_s = 0.0
        self._room = Background()
        self._wanted: Frame | None = None
        self.runs, self.cpu_s = 0, 0.0

    def configure(self, rate_hz: float, outward: complex, most_hands: int) -> None:
        self._interval_s, self._outward, self._most_hands = 1 / rate_hz, outward, most_hands

    def forget(self) -> None:
        """The room, and the frame that the network may be working on."""
        self._room, self._wanted = Background(), None

    def admit(self, outline: Outline) -> None:
        """One of the outlines just collected is part of the room."""
        if self._wanted:
            self._room.admit(outline.points, self._wanted.bgr)

    def _find(self, frame: Frame, room: Background) -> list[Outline]:
        started_s = time.thread_time()
        height_px, width_px = frame.bgr.shape[:2]
        found = silhouettes(room.weigh(self._network(frame.bgr), frame), width_px, height_px)
        found.sort(key=lambda hand: (hand.sure, hand.logits.size), reverse=True)
        outlines = [
            outline_of(hand, frame.bgr, room.bgr, self._outward)
            for hand in found[: self._most_hands]
        ]
        self.runs, self.cpu_s = self.runs + 1, self.cpu_s + time.thread_time() - started_s
        return outlines

    def offer(self, frame: Frame, settled: bool) -> bool:
        """Give this frame to the network, if it is free and due."""
        due_s = max(self._due_s, self._offered_s + settled * SETTLED_INTERVALS * self._interval_s)
        if self._answer is not None or frame.time_s < due_s - _SLACK_S:
            return False
        self._offered_s, self._wanted, self._waited_s = frame.time_s, frame, 0.0
        if self._worker:
            self._answer = self._worker.submit(self._find, frame, self._room)
        else:
            self._answer = Future()
            self._answer.set_result(self._find(frame, self._room))
        return True

    def collect(self, time_s: float) -> list[Outline] | None:
        """The hands of the frame last offered, once."""
        self._waited_s += min(time_s - self._time_s, LONGEST_FRAME_S)
        answer, waited_s, self._time_s = self._answer, self._waited_s, time_s
        if answer is None or not answer.done():
            return None
        if not self._worker and waited_s < FILE_DELAY_S - _SLACK_S:
            return None
        self._answer = None
        self._due_s = self._offered_s + max(self._interval_s, waited_s / BUSIEST_SHARE)
        outlines = answer.result()
        return outlines if self._wanted else None

    def close(self) -> None:
        if self._worker:
            self._worker.shutdown()
