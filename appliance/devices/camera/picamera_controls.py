"""A Pi camera's frame rate, focus, exposure and white balance, as far as it advertises them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from appliance.devices.camera.exposure import BLANKING_US, AutoExposure, flicker_us, limits
from appliance.devices.camera.frame_rate import FrameRate
from appliance.devices.camera.light_meter import DarknessDetector, read
from appliance.settings.schema.camera import Camera
from appliance.vision.frame import Frame

FOCUS_M = 0.5
MANUAL_FOCUS = 0
# On a Pi 5 every other mode blends in earlier frames, which drags a moving edge.
NO_NOISE_REDUCTION = 0


class PiCameraControls:
    """Sets an open Pi camera's controls, and steers its exposure from the frames."""

    def __init__(self, camera: Any, settings: Camera) -> None:
        """Call this between `configure` and `start`: the ranges depend on the configured mode."""
        self._camera = camera
        self._ranges = ranges = camera.camera_controls
        self.metadata: dict[str, Any] = {}  # of the latest frame
        mains_hz = settings.mains_hz
        min_us, self._max_us, _ = ranges.get("FrameDurationLimits", (0, 0, None))
        min_us = max(min_us, flicker_us(mains_hz) + BLANKING_US)
        # A camera whose rate cannot be set has no lower one to step down to.
        self.rate = FrameRate(settings.fps, 1e6 / min_us if self._max_us else 0)
        self._set(
            FrameDurationLimits=(self.frame_us, self.frame_us),
            AfMode=MANUAL_FOCUS,
            LensPosition=1 / FOCUS_M,
            NoiseReductionMode=NO_NOISE_REDUCTION,
        )
        self._darkness = DarknessDetector()
        self._exposure = None
        self._colour_gains = None
        if self.frame_us and {"ExposureTime", "AnalogueGain"} <= ranges.keys():
            shortest_us = max(1, ranges["ExposureTime"][0])  # 0 would mean automatic
            self._limits = limits(self.frame_us, shortest_us, ranges["AnalogueGain"][:2], mains_hz)
            self._exposure = AutoExposure(self._limits)

    @property
    def frame_us(self) -> int:
        """The frame duration to ask for, or 0 if the camera has no such control."""
        return math.ceil(min(1e6 / self.rate.fps, self._max_us)) if self.rate.fps else 0

    def meter(self, frame: Frame, outlines_px: Sequence[NDArray[np.float32]]) -> bool:
        """The first call takes over from the camera's own exposure.

        Each call sets everything, since picamera2 can lose what is set while it recycles a buffer.
        """
        self._set(FrameDurationLimits=(self.frame_us, self.frame_us))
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
