"""When the whole-frame network runs, and when its answer reaches the tracker."""

import math
import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from appliance.vision.detection.search import Finder, Search, search
from appliance.vision.frame import Frame, Picture
from appliance.vision.layout import Points

# A recording gets each answer this much later in its own time, so that it repeats exactly.
FILE_DELAY_S = 0.03
# On a slow board the network rests for half as long as it ran, which leaves the core some air.
BUSIEST_SHARE = 2 / 3
# While two hands are tracked, the network waits this many of its intervals.
SETTLED_INTERVALS = 4
LONGEST_FRAME_S = 0.2  # the rest of a longer gap between frames is not the network's doing
_SLACK_S = 1e-3  # timestamps are rounded, and a frame that is due must not just miss its turn


def yield_to_tracking() -> None:
    """For the calling thread. Any lower, and a busy machine starves it while it holds the GIL."""
    os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), max(os.nice(0), 5))


class Schedule:
    """At most one frame is with the network at a time, and none waits for it."""

    def __init__(self, finder: Finder, rate_hz: float, threaded: bool) -> None:
        self._finder, self.rate_hz = finder, rate_hz
        self._worker = ThreadPoolExecutor(1, "network", yield_to_tracking) if threaded else None
        self._answer: Future[Search] | None = None
        self._offered_s = self._due_s = self._time_s = -math.inf
        self._waited_s = 0.0
        self._wanted = False
        self.runs, self.cpu_s = 0, 0.0

    def forget(self) -> None:
        """Drop the answer that the network may be working on."""
        self._wanted = False

    def _search(self, bgr: Picture, room: Picture | None, tracked: Sequence[Points]) -> Search:
        started_s = time.thread_time()
        found = search(self._finder, bgr, room, tracked)
        self.runs, self.cpu_s = self.runs + 1, self.cpu_s + time.thread_time() - started_s
        return found

    def offer(
        self, frame: Frame, settled: bool, room: Picture | None, tracked: Sequence[Points]
    ) -> bool:
        """Give this frame to the network, if it is free and due."""
        due_s = max(self._due_s, self._offered_s + settled * SETTLED_INTERVALS / self.rate_hz)
        if self._answer is not None or frame.time_s < due_s - _SLACK_S:
            return False
        self._offered_s, self._wanted, self._waited_s = frame.time_s, True, 0.0
        if self._worker:
            self._answer = self._worker.submit(self._search, frame.bgr, room, tracked)
        else:
            self._answer = Future()
            self._answer.set_result(self._search(frame.bgr, room, tracked))
        return True

    def collect(self, time_s: float) -> Search | None:
        """The search of the frame last offered, once."""
        self._waited_s += min(time_s - self._time_s, LONGEST_FRAME_S)
        answer, waited_s, self._time_s = self._answer, self._waited_s, time_s
        if answer is None or not answer.done():
            return None
        if not self._worker and waited_s < FILE_DELAY_S - _SLACK_S:
            return None
        self._answer = None
        self._due_s = self._offered_s + max(1 / self.rate_hz, waited_s / BUSIEST_SHARE)
        found = answer.result()
        return found if self._wanted else None

    def close(self) -> None:
        if self._worker:
            self._worker.shutdown()
