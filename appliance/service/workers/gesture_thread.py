"""Recognises gestures during live play, on a low-priority thread of the vision process."""

import math
import threading
from collections import deque
from pathlib import Path

from msgspec import msgpack

from appliance.errors import ThereminError
from appliance.gestures.arming import Arming
from appliance.gestures.detector import Classifier, GestureDetector
from appliance.gestures.matching.recogniser import Recogniser
from appliance.gestures.store import read_store
from appliance.service.control.protocol import Gesture
from appliance.settings.schema import Settings
from appliance.settings.schema.gesture_names import folded
from appliance.storage.atomic import stamp
from appliance.vision.detection.network import Network
from appliance.vision.frame import Frame
from appliance.vision.hands import Hands
from appliance.vision.scheduler import yield_to_tracking

SHORTEST_STEP_S = 0.022  # frames that come closer together than this are skipped
MAX_WAITING = 30  # frames; a thread that is further behind loses the oldest
BREAK_S = 1.0  # after so long without frames, as in a calibration, detection starts again
STORE_EVERY_S = 0.5
EXIT_TIMEOUT_S = 0.5  # the thread writes nothing, so it is safe to abandon after this
_HINT = "Run `theremin gestures teach NAME`, or change the setting."


class LiveGestures:
    """Passes one-handed frames to the gesture thread, and collects what it finds."""

    def __init__(self, settings: Settings, store: Path) -> None:
        self.problem: str | None = None
        self._worker = _GestureThread(settings, store)
        self._passed_s, self._playing = -math.inf, False
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self._enabled = settings.gestures.enabled
        self._worker.settings = settings
        if not self._enabled:
            self.problem = None
        elif self._worker.ident is None:
            self._worker.start()
        self._worker.wake.set()

    def update(self, frame: Frame, hands: Hands) -> Gesture | None:
        """Takes a frame, and returns the next gesture that has been found, if any."""
        if not self._enabled:
            return None
        worker, playing = self._worker, hands.count > 1
        if playing:
            if not self._playing:
                worker.interruptions += 1
        elif abs(frame.time_s - self._passed_s) >= SHORTEST_STEP_S:
            self._passed_s = frame.time_s
            worker.waiting.append((frame, hands, worker.interruptions))
            worker.wake.set()
        self._playing = playing
        self.problem = worker.problem
        if worker.found:
            gesture, interruptions = worker.found.popleft()
            # A slow board must not act on an old gesture in the middle of the next phrase.
            if interruptions == worker.interruptions:
                return gesture
        return None

    def close(self) -> None:
        self._worker.closing = True
        self._worker.wake.set()
        if self._worker.ident is not None:
            self._worker.join(EXIT_TIMEOUT_S)


class _GestureThread(threading.Thread):
    """Runs the detector. It needs no lock: each attribute has one writer, or is a deque."""

    def __init__(self, settings: Settings, store: Path) -> None:
        super().__init__(name="gestures", daemon=True)
        self.settings, self._store = settings, store
        self.interruptions = 0  # how many times a second hand has appeared
        self.waiting: deque[tuple[Frame, Hands, int]] = deque(maxlen=MAX_WAITING)
        self.found: deque[tuple[Gesture, int]] = deque(maxlen=MAX_WAITING)
        self.wake, self.closing = threading.Event(), False
        self.problem: str | None = None
        self._serial, self._seen_s, self._checked_s = 0, -math.inf, -math.inf
        self._loaded: object = None  # what the network and the recogniser were made from
        self._parts: tuple[Network, Classifier] | None = None
        self._detection: tuple[GestureDetector, Arming, int] | None = None

    def run(self) -> None:
        yield_to_tracking()
        try:
            while self.wake.wait() and not self.closing:
                self.wake.clear()
                if not self.waiting and self.settings.gestures.enabled:
                    self._load()
                while self.waiting and not self.closing:
                    self._update(*self.waiting.popleft())
        except Exception as error:
            self.problem = f"Gestures have stopped: {error!r}. Restart the theremin."
            raise

    def _update(self, frame: Frame, hands: Hands, interruptions: int) -> None:
        if abs(frame.time_s - self._checked_s) > STORE_EVERY_S:
            self._checked_s = frame.time_s
            self._load()
        broken, self._seen_s = abs(frame.time_s - self._seen_s) > BREAK_S, frame.time_s
        if not self._parts or interruptions != self.interruptions:
            return
        if broken or not self._detection or self._detection[2] != interruptions:
            arming = Arming(self.settings.gestures)
            self._detection = GestureDetector(*self._parts), arming, interruptions
        detector, arming, _ = self._detection
        detected = detector.update(frame, hands, may_observe=not self.waiting)
        for event in arming.update(frame.time_s, detected, detector):
            self._serial += 1
            example = msgpack.encode(event.detected.example)
            gesture = Gesture(
                self._serial, event.detected.name, example, event.commanding, event.arming
            )
            self.found.append((gesture, interruptions))

    def _load(self) -> None:
        gestures, model = self.settings.gestures, self.settings.vision.model
        wanted = stamp(self._store), gestures, model
        if wanted == self._loaded:
            return
        self._loaded, self._parts, self._detection = wanted, None, None
        try:
            # If the store is unreadable nothing is recognised, since it may override a built-in.
            recogniser = Recogniser(read_store(self._store), gestures.in_use())
            self._parts = Network(model), recogniser.classify
        except ThereminError as error:
            self.problem = str(error)
            return
        missing = sorted(gestures.bound().keys() - recogniser.names)
        if folded(gestures.arm) not in recogniser.poses:
            self.problem = (
                f"gestures.arm names {gestures.arm!r}, which is not a known pose. {_HINT}"
            )
        elif missing:
            names = ", ".join(map(repr, missing[:5]))
            self.problem = f"gestures.actions binds {names}, which has not been taught. {_HINT}"
        else:
            self.problem = None
