"""The status LED's blink patterns. Each character is one step: # is lit, and . is dark."""

from enum import Enum

STEP_S = 0.1


class LedSignal(Enum):
    STARTING = "starting"
    READY = "ready"
    MUTED = "muted"
    LONG_HOLD = "long hold"
    HANDS_AWAY = "hands away"
    LOW_POSE = "low pose"
    HIGH_POSE = "high pose"
    REFUSED = "refused"
    CAMERA_FAULT = "camera fault"
    SOUND_FAULT = "sound fault"
    TOO_DARK = "too dark"
    SETTINGS_FAULT = "settings fault"
    STORAGE_FAULT = "storage fault"
    OTHER_FAULT = "other fault"


def _winks(count: int) -> str:
    """A mostly lit pattern. The winks come first, since a calibration step may last only 2 s."""
    return ("#" + "..##" * count).ljust(20, "#")


def _flashes(count: int) -> str:
    """A mostly dark pattern, with flashes that are slow enough to count."""
    return "..." + "##..." * count + "." * 12


BLINKS = {
    LedSignal.STARTING: "#" * 10 + "." * 10,
    LedSignal.READY: "#",
    LedSignal.MUTED: "#" + "." * 19,
    LedSignal.LONG_HOLD: ".",
    LedSignal.HANDS_AWAY: _winks(1),
    LedSignal.LOW_POSE: _winks(2),
    LedSignal.HIGH_POSE: _winks(3),
    LedSignal.REFUSED: "#.",
    LedSignal.CAMERA_FAULT: _flashes(2),
    LedSignal.SOUND_FAULT: _flashes(3),
    LedSignal.TOO_DARK: _flashes(4),
    LedSignal.SETTINGS_FAULT: _flashes(5),
    LedSignal.STORAGE_FAULT: _flashes(6),
    LedSignal.OTHER_FAULT: _flashes(7),
}
