"""A resting hand is alone in view too, so only a gesture that follows the arming pose commands."""

import math
from typing import NamedTuple

from appliance.gestures.detector import Made, Watcher
from appliance.settings.schema.gesture_names import folded
from appliance.settings.schema.gestures import Gestures

HOLD_S = 0.6  # from the first look at the arming pose; a hand passes through a shape in less


class Call(NamedTuple):
    made: Made
    arming: bool = False
    commanding: bool = False


class Arming:
    """Whoever sees two hands makes a new one."""

    def __init__(self, settings: Gestures) -> None:
        self._arm, self._armed_s = folded(settings.arm), settings.armed_s
        self._bound = settings.bound()
        self._offered: Made | None = None  # the arming pose, until it has been held for long enough
        self._from_s = self._until_s = -math.inf

    def see(self, time_s: float, gestures: list[Made], watcher: Watcher) -> list[Call]:
        """Of the gestures that the watcher has just given, those that are worth reporting."""
        calls = []
        for made in gestures:
            name = folded(made.name or "")
            if name in self._bound and self._from_s <= made.start_s <= self._until_s:
                self._until_s, self._offered = -math.inf, None
                calls.append(Call(made, commanding=True))
            # `correct` is about the last gesture, and the hand has yet to get to the keyboard.
            elif not (made.again or made.leaving):
                calls.append(Call(made))
            if name == self._arm and not (made.again or made.stroke):
                self._offered = made
        held = watcher.held
        if held and folded(held[-1].verdict.name or "") == self._arm:
            if self._offered and watcher.held_s >= HOLD_S:
                calls.append(Call(self._offered, arming=True))
                self._offered, self._from_s, self._until_s = None, time_s, time_s
            if time_s <= self._until_s:
                self._until_s = time_s + self._armed_s
        return calls
