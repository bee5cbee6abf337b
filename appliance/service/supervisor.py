"""Starts vision and audio, watches them, and stops both when either ends."""

import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from appliance.devices.camera import CameraOpener
from appliance.errors import ThereminError
from appliance.service.child import Child
from appliance.service.link import Link
from appliance.service.messages import REPORT_EVERY_S, AudioReport, Status, Tracked, VisionReport
from appliance.service.signals import Stop, stop_on_signals
from appliance.settings import Settings


@contextmanager
def playing(
    settings: Settings, open_camera: CameraOpener, muted: bool = False
) -> Iterator[Iterator[Status]]:
    """Play while the block runs. Leaving it fades the sound out.

    It gives a status ten times a second, until a signal asks to stop or a recording ends. A fault
    in either process is raised from there.
    """
    with ExitStack() as stack:
        stop = stack.enter_context(stop_on_signals())
        motions: Link[Tracked] = stack.enter_context(closing(Link()))
        # Orphaned, audio must still fade out. Vision may be stuck where only SIGKILL reaches it.
        vision: Child[VisionReport] = Child(
            "vision", signal.SIGKILL, motions, settings, open_camera
        )
        stack.callback(vision.close)
        audio: Child[AudioReport] = Child("audio", signal.SIGTERM, motions, settings, muted)
        stack.callback(audio.close)
        yield _statuses(stop, vision, audio)


def _statuses(
    stop: Stop, vision: Child[VisionReport], audio: Child[AudioReport]
) -> Iterator[Status]:
    while not stop.wanted and not vision.finished:
        if vision.report and audio.report:
            yield Status(vision.report, audio.report)
        time.sleep(REPORT_EVERY_S)
        try:
            # Counted in turns and not by the clock, so that Ctrl-Z does not pass for a freeze.
            vision.check(REPORT_EVERY_S)
            audio.check(REPORT_EVERY_S)
        except ThereminError:
            if not stop.wanted:  # else the same signal has reached the children
                raise
