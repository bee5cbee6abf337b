"""Chooses the LED's signal from the status."""

import math

from appliance.calibration.geometry import CalibrationStep, Progress
from appliance.devices.panel.led_patterns import LedSignal
from appliance.service.control.protocol import Status, Subsystem

REFUSAL_S = 4.0  # how long the LED shows a refused calibration
FAULT_LIGHTS = {
    Subsystem.SOUND: LedSignal.SOUND_FAULT,
    Subsystem.CAMERA: LedSignal.CAMERA_FAULT,
    Subsystem.SETTINGS: LedSignal.SETTINGS_FAULT,
    Subsystem.STORAGE: LedSignal.STORAGE_FAULT,
    Subsystem.CALIBRATION: LedSignal.STORAGE_FAULT,
    Subsystem.LIGHT: LedSignal.TOO_DARK,
}


class StatusLed:
    """Remembers when a calibration was refused, since that signal outlasts the event."""

    def __init__(self) -> None:
        self._progress: Progress | None = None
        self._refused_s = -math.inf

    def light(self, status: Status) -> LedSignal:
        progress = status.progress
        if progress is not self._progress and progress and progress.step == CalibrationStep.REFUSED:
            self._refused_s = status.uptime_s
        self._progress = progress
        if status.state == "calibrating":
            if progress and not progress.ended:
                return LedSignal[progress.step.name]
            return LedSignal.HANDS_AWAY
        if status.uptime_s - self._refused_s < REFUSAL_S:
            return LedSignal.REFUSED
        # A mute is shown before any fault that leaves the instrument playing.
        if status.state == "muted":
            return LedSignal.MUTED
        if status.faults:
            return FAULT_LIGHTS.get(status.faults[0].part, LedSignal.OTHER_FAULT)
        return LedSignal.STARTING if status.state == "starting" else LedSignal.READY
