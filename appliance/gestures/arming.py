"""Lets a gesture command only after the arming pose, so that a resting hand triggers nothing."""

import math
from typing import NamedTuple

from appliance.gestures.detector import DetectedGesture, GestureDetector
from appliance.settings.schema.gesture_names import folded
from appliance.settings.schema.gestures import Gestures

HOLD_S = 0.6  # the arming pose must last this long; a hand passes through a shape in less


class GestureEvent(NamedTuple):
    """A gesture to report, and whether it armed the instrument or gave a command."""

    detected: DetectedGesture
    arming: bool = False
    commanding: bool = False


class Arming:
    """The time in which a gesture commands. The caller replaces it when a second hand appears."""

    def __init__(self, settings: Gestures) -> None:
        self._arm, self._armed_s = folded(settings.arm), settings.armed_s
        self._bound = settings.bound()
        self._offered: DetectedGesture | None = None  # the arming pose, until held for HOLD_S
        self._from_s = self._until_s = -math.inf

    def update(
        self, time_s: float, gestures: list[DetectedGesture], detector: GestureDetector
    ) -> list[GestureEvent]:
        """Takes the detector's newest gestures, and returns those that are worth reporting."""
        events = []
        for detected in gestures:
            name = folded(detected.name or "")
            if name in self._bound and self._from_s <= detected.start_s <= self._until_s:
                self._until_s, self._offered = -math.inf, None
                events.append(GestureEvent(detected, commanding=True))
            # Repeats and exits are left out, since `gestures correct` acts on the last one
            # reported.
            elif not (detected.again or detected.leaving):
                events.append(GestureEvent(detected))
            if name == self._arm and not (detected.again or detected.stroke):
                self._offered = detected
        held = detector.held
        if held and folded(held[-1].recognition.name or "") == self._arm:
            if self._offered and detector.held_s >= HOLD_S:
                events.append(GestureEvent(self._offered, arming=True))
                self._offered, self._from_s, self._until_s = None, time_s, time_s
            if time_s <= self._until_s:
                self._until_s = time_s + self._armed_s
        return events
