"""Which light the LED shows for a status."""

import math

from appliance.calibration.geometry import Progress, Step
from appliance.devices.panel.led_patterns import Light
from appliance.service.control.protocol import Part, Status

REFUSAL_S = 4.0  # for this long the LED shows one
STEP_LIGHTS = {Step.LOW_POSE: Light.LOW_POSE, Step.HIGH_POSE: Light.HIGH_POSE}
FAULT_LIGHTS = {
    Part.SOUND: Light.SOUND_FAULT,
    Part.CAMERA: Light.CAMERA_FAULT,
    Part.SETTINGS: Light.SETTINGS_FAULT,
    Part.STORAGE: Light.STORAGE_FAULT,
    Part.CALIBRATION: Light.STORAGE_FAULT,
    Part.LIGHT: Light.TOO_DARK,
}


class Signalling:
    def __init__(self) -> None:
        self._progress: Progress | None = None
        self._refused_s = -math.inf

    def light(self, status: Status) -> Light:
        progress = status.progress
        if progress is not self._progress and progress and progress.step == Step.REFUSED:
            self._refused_s = status.uptime_s
        self._progress = progress
        if status.state == "calibrating":
            return (
                STEP_LIGHTS.get(progress.step, Light.HANDS_AWAY) if progress else Light.HANDS_AWAY
            )
        if status.uptime_s - self._refused_s < REFUSAL_S:
            return Light.REFUSED
        # What silences the box comes before what only needs looking at.
        if status.state == "muted":
            return Light.MUTED
        if status.faults:
            return FAULT_LIGHTS.get(status.faults[0].part, Light.OTHER_FAULT)
        return Light.STARTING if status.state == "starting" else Light.READY
