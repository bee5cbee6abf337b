"""Turns the workers' reports into the fields of a status."""

import math
from collections import deque

from appliance.calibration.geometry import Calibration
from appliance.devices.audio.sound_cards import Card
from appliance.instrument.readout import readout
from appliance.service.control.protocol import Fault, Figures, Heard, InForce, Subsystem
from appliance.service.ipc.device_settings import without_gestures
from appliance.service.ipc.messages import AudioReport, Glimpse, Latency, VisionReport
from appliance.service.supervisor.command_handler import CommandHandler

TOO_DARK = "There is too little light. Aim a lamp at the hands."
MISFIT = "The calibration is of another camera or mode, and is not in use. Calibrate again."
LONGEST_TEXT = 2000


def text(value: object) -> str:
    """Makes text safe to send: a path may not be UTF-8, and an error may quote a whole file."""
    return str(value)[:LONGEST_TEXT].encode(errors="backslashreplace").decode()


def state(
    vision: VisionReport | None,
    audio: AudioReport | None,
    faults: tuple[Fault, ...],
    muted: bool,
    calibrating: bool,
) -> str:
    if calibrating:
        return "calibrating"
    if any(fault.part in (Subsystem.SOUND, Subsystem.CAMERA) for fault in faults):
        return "fault"
    if not vision or not audio:
        return "starting"
    return "muted" if muted else "playing" if vision.motion.tracked else "ready"


def sound(audio: AudioReport, card: Card | None) -> str:
    return text(f"{card.kind}: {audio.mode}" if card and card.name else audio.mode)


def calibration(stored: Calibration | None, vision: VisionReport | None) -> str:
    if stored is None:
        return "none"
    origin = f"made with {stored.view}" if stored.view else "made from a recording"
    return f"not in use: {origin}" if vision and not vision.calibration_fits else origin


def heard(vision: VisionReport | Glimpse | None, handler: CommandHandler) -> Heard:
    if vision is None:
        return Heard(message="waiting for the camera")
    if handler.calibrating:
        return Heard(vision.hands, message="calibrating")
    return Heard(vision.hands, *readout(vision.motion, handler.settings))


def in_force(handler: CommandHandler) -> InForce:
    adjustments = handler.adjustments
    adjusted = tuple(key.name for key in adjustments.values)
    return InForce(handler.preset, without_gestures(adjustments.settings), adjusted)


class History:
    """Keeps the last second of reports, from which the rates and timings are worked out."""

    def __init__(self) -> None:
        self._vision: deque[VisionReport] = deque(maxlen=10)
        self._audio: deque[AudioReport] = deque(maxlen=10)

    def add(self, vision: VisionReport | None, audio: AudioReport | None) -> None:
        # Totals start again when a device is opened again.
        if not vision or (self._vision and vision.frames < self._vision[-1].frames):
            self._vision.clear()
        if not audio or (self._audio and audio.devices != self._audio[-1].devices):
            self._audio.clear()
        self._vision.extend(filter(None, [vision]))
        self._audio.extend(filter(None, [audio]))

    @property
    def figures(self) -> Figures:
        figures: dict[str, float] = {}
        if self._vision and (span_s := self._vision[-1].time_s - self._vision[0].time_s):
            then, now = self._vision[0], self._vision[-1]
            figures |= {
                "fps": (now.frames - then.frames) / span_s,
                "dropped_per_s": (now.dropped - then.dropped) / span_s,
                "network_hz": (now.network_runs - then.network_runs) / span_s,
                "network_ms": 1000 * now.network_cpu_s / max(now.network_runs, 1),
                "track_ms": _median_ms(then, now, Latency.TRACK),
            }
        if self._audio:
            figures["delay_ms"] = 1000 * self._audio[-1].delay_s * bool(self._vision)
            figures["render_ms"] = _median_ms(self._audio[0], self._audio[-1], Latency.RENDER)
        return Figures(**figures, underruns=self._audio[-1].underruns if self._audio else 0)


def _median_ms(
    then: VisionReport | AudioReport, now: VisionReport | AudioReport, stage: Latency
) -> float:
    median_s = now.timings[stage].since(then.timings[stage]).percentile_s(50)
    return 0 if math.isnan(median_s) else 1000 * median_s
