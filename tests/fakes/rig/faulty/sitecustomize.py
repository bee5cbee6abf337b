"""On a service's PYTHONPATH, this injects RIG_TROUBLE or RIG_GESTURES into the vision process."""

import ctypes
import itertools
import os
import string
import sys
import time


def _deep_in_a_driver():
    trouble = os.environ["RIG_TROUBLE"]
    if trouble == "exception":
        for first, second in itertools.product(string.ascii_lowercase, repeat=2):
            os.write(2, f"libfake: register {first}{second} is busy\n".encode())
        raise KeyError("no such register")
    if trouble == "segfault":
        ctypes.string_at(0)
    time.sleep(3600)


def _plant():
    from appliance.service.control.protocol import Gesture
    from appliance.service.workers import gesture_thread

    frames = itertools.count()
    names = os.environ.get("RIG_GESTURES", "")
    update = gesture_thread.LiveGestures.update

    def troubled(self, frame, hands):
        if not names:
            return _deep_in_a_driver() if next(frames) == 3 else None
        # All at once, as from a worker that has fallen behind.
        if os.path.exists(names):
            with open(names) as file:
                for name in file.read().split():
                    gesture = Gesture(next(frames), name, b"", commanding=True)
                    self._worker.found.append((gesture, self._worker.interruptions))
            os.unlink(names)
        return update(self, frame, hands)

    gesture_thread.LiveGestures.update = troubled


def _watch_imports(event, arguments):
    if event == "import" and arguments[0] == "appliance.service.workers.view_tap":
        _plant()


sys.addaudithook(_watch_imports)
