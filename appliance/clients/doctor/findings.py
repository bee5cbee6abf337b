"""The result of a check, and the judgements shared by the probes and the running service."""

from enum import Enum
from typing import NamedTuple

from appliance.devices.audio.mixer import MixerReading
from appliance.devices.coral.bus import find_coral
from appliance.settings.schema import Settings

PLAYABLE_FPS, GOOD_FPS = 24, 50  # below 30 and 60, to allow for the error of a short count
QUIET_DB = -18


class Severity(Enum):
    OK = "ok"
    NOTE = "note"  # it plays, but could play better; or the check could not be made
    PROBLEM = "PROBLEM"


class Finding(NamedTuple):
    severity: Severity
    subject: str
    message: str  # includes a hint, unless the severity is OK

    @property
    def label(self) -> str:
        return f"{self.severity.value:<8}{self.subject:<14}"


def ok(subject: str, message: str) -> Finding:
    return Finding(Severity.OK, subject, message)


def note(subject: str, message: str) -> Finding:
    return Finding(Severity.NOTE, subject, message)


def problem(subject: str, message: str) -> Finding:
    return Finding(Severity.PROBLEM, subject, message)


def no_picture() -> list[Finding]:
    return [note(subject, "Not checked without a picture.") for subject in ("frame rate", "light")]


def frame_rate(fps: float, dropped_per_s: float = 0) -> Finding:
    message = f"{fps:.0f} a second"
    if dropped_per_s > 0.2 * fps:
        message += f", and {dropped_per_s:.0f} dropped"
        hint = "The computer cannot keep up: close other programs, or lower camera.fps."
    else:
        hint = "Add light, raise camera.fps, set camera.mains_hz to 0, or use a faster camera."
    if fps < PLAYABLE_FPS:
        return problem("frame rate", f"{message}, which is too few to play well. {hint}")
    if fps < GOOD_FPS:
        return note("frame rate", f"{message}, so the sound lags the hand a little. {hint}")
    return ok("frame rate", message)


def light(room: float, hands: float | None, too_dark: bool) -> Finding:
    from appliance.devices.camera.light_meter import DARK_LEVEL

    message = f"level {room:.0f} of 255" + (
        "" if hands is None else f", and {hands:.0f} on the hands"
    )
    if too_dark or (room if hands is None else hands) < DARK_LEVEL:
        hint = "Uncover the lens, or aim a lamp at the hands."
        return problem("light", f"Too dark: {message}. {hint}")
    return ok("light", message)


def mixer(reading: MixerReading | None) -> Finding:
    hint = "`theremin config set sound.card_level_db -6` sets it whenever the card opens."
    if reading is None:
        return ok("mixer", "not read: a sound server has the volume, or amixer is missing")
    if reading.muted:
        return problem("mixer", f"{reading}, so nothing is heard. {hint}")
    if (reading.level_db or 0) < QUIET_DB:
        return note("mixer", f"{reading}. If that is too quiet: {hint}")
    return ok("mixer", str(reading))


def coral(where: str, settings: Settings) -> Finding:
    """`where` is the network's own description of what it runs on, and why."""
    if where.startswith("Coral"):
        return ok("Coral", where)
    if not find_coral():
        return ok("Coral", "none is plugged in, and none is needed")
    if not settings.vision.coral_model:
        return ok("Coral", "not used, since vision.coral_model is empty")
    return problem("Coral", f"One is plugged in, but not in use. {where}")
