"""A Pi camera's frame rate, focus, exposure and white balance, as far as it advertises them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from appliance.devices.camera.exposure import BLANKING_US, AutoExposure, flicker_us, limits
from appliance.devices.camera.light_meter import DarknessDetector, read
from appliance.devices.camera.sensor_modes import MAX_FPS
from appliance.vision.frame import Frame

FOCUS_M = 0.5
MANUAL_FOCUS = 0


class PiCameraControls:
    """Sets an open Pi camera's controls, and steers its exposure from the frames."""

    def __init__(self, camera: Any, mains_hz: int) -> None:
        """Call this between `configure` and `start`: the ranges depend on the configured mode."""
        self._camera = camera
        self._ranges = ranges = camera.camera_controls
        self.metadata: dict[str, Any] = {}  # of the latest frame
        self.frame_us = 0
        if "FrameDurationLimits" in ranges:
            min_us, max_us, _ = ranges["FrameDurationLimits"]
            wanted_us = max(min_us, 1e6 / MAX_FPS, flicker_us(mains_hz) + BLANKING_US)
            self.frame_us = math.ceil(min(wanted_us, max_us))
        self._set(
            FrameDurationLimits=(self.frame_us, self.frame_us),
            AfMode=MANUAL_FOCUS,
            LensPosition=1 / FOCUS_M,
        )
        self._darkness = DarknessDetector()
        self._exposure = None
        self._colour_gains = None
        if self.frame_us and {"ExposureTime", "AnalogueGain"} <= ranges.keys():
            shortest_us = max(1, ranges["ExposureTime"][0])  # 0 would mean automatic
            self._limits = limits(self.frame_us, shortest_us, ranges["AnalogueGain"][:2], mains_hz)
            self._exposure = AutoExposure(self._limits)

    def meter(self, frame: Frame, outlines_px: Sequence[NDArray[np.float32]]) -> bool:
        """The first call takes over from the camera's own exposure.

        Each call sets everything, since picamera2 can lose what is set while it recycles a buffer.
        """
        reading = read(frame, outlines_px)
        taken = self.metadata.get("ExposureTime", 0) * self.metadata.get("AnalogueGain", 0)
        if not (self._exposure and taken):
            return self._darkness.update(reading)
        time_us, gain = self._exposure.update(reading, taken)
        self._set(ExposureTime=time_us, AnalogueGain=gain)
        if self._exposure.searching:
            self._colour_gains = None
            self._set(AwbEnable=True)
        elif gains := self._colour_gains or self.metadata.get("ColourGains"):
            self._colour_gains = gains
            self._set(AwbEnable=False, ColourGains=gains)
        return self._darkness.update(reading, max(1, self._limits.max_amount / taken))

    def _set(self, **controls: object) -> None:
        self._camera.set_controls(
            {name: controls[name] for name in controls if name in self._ranges}
        )
