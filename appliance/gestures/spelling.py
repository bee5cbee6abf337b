"""Recognised names, one after another, become text."""

import math

from appliance.gestures.detector import Made, Watcher


class Speller:
    def __init__(self, pause_s: float) -> None:
        self.text = ""
        self._pause_s = pause_s
        self._signed_s = -math.inf  # when a recognised gesture was last in view

    def see(self, gestures: list[Made], watcher: Watcher) -> str:
        """What this adds to the text."""
        before = len(self.text)
        for made in gestures:
            if made.name and not made.leaving:
                paused = self.text and made.start_s - self._signed_s >= self._pause_s
                self.text += (" " if paused else "") + made.name
                self._signed_s = made.stroke.end_s if made.stroke else made.start_s
        held = watcher.held
        if held and held[-1].verdict.name and held[0].spot.time_s - self._signed_s < self._pause_s:
            self._signed_s = held[-1].spot.time_s
        return self.text[before:]
