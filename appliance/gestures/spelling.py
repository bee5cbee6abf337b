"""Joins the names of recognised gestures into text."""

import math

from appliance.gestures.detector import DetectedGesture, GestureDetector


class Speller:
    """The text so far. A pause between two gestures becomes a space."""

    def __init__(self, pause_s: float) -> None:
        self.text = ""
        self._pause_s = pause_s
        self._signed_s = -math.inf  # when a recognised gesture was last in view

    def update(self, gestures: list[DetectedGesture], detector: GestureDetector) -> str:
        """Returns the text that these gestures add."""
        before = len(self.text)
        for detected in gestures:
            if detected.name and not detected.leaving:
                paused = self.text and detected.start_s - self._signed_s >= self._pause_s
                self.text += (" " if paused else "") + detected.name
                self._signed_s = detected.stroke.end_s if detected.stroke else detected.start_s
        held = detector.held
        named = held and held[-1].recognition.name
        if named and held[0].position.time_s - self._signed_s < self._pause_s:
            self._signed_s = held[-1].position.time_s
        return self.text[before:]
