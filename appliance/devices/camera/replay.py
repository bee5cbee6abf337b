"""Delivers stored frames at their own pace, as a camera would, and drops the late ones."""

import time
from collections.abc import Callable, Iterator

from appliance.devices.camera.interface import Capture
from appliance.vision.frame import Frame

# Further behind than this, the replay resumes where it was. Without that, a file that decodes
# slower than it plays would be skipped to its end, and so would a replay that was suspended.
MAX_LATE_S = 0.25
LONGEST_GAP_S = 1.0  # a longer one is cut short, or it would pass for a hung camera


def replay(
    frames: Iterator[Frame],
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[Capture]:
    """It reads a frame ahead, so decoding happens in the wait and adds no delay."""
    upcoming = next(frames, None)
    origin_s = clock() - upcoming.time_s if upcoming else 0
    while upcoming:
        now_s = clock()
        wait_s = origin_s + upcoming.time_s - now_s
        if wait_s < -MAX_LATE_S:
            origin_s -= wait_s
        elif wait_s > LONGEST_GAP_S:
            origin_s -= wait_s - LONGEST_GAP_S
        frame, dropped = upcoming, 0
        while (upcoming := next(frames, None)) and origin_s + upcoming.time_s <= now_s:
            frame, dropped = upcoming, dropped + 1
        due_s = origin_s + frame.time_s
        sleep(max(0, due_s - clock()))
        # It counts as handed over when it was due, so that lateness shows in the timings.
        yield Capture(Frame(due_s, frame.bgr), due_s, dropped)
