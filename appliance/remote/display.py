"""What the page shows of the instrument, worded here so that the page only has to place it."""

import time
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from appliance.errors import ThereminError
from appliance.instrument.motion import PlayState
from appliance.instrument.readout import REASONS
from appliance.notes import cents_of_hertz, nearest_note
from appliance.remote.feed import News
from appliance.remote.forms import values_of
from appliance.service.control.protocol import Heard, InForce, Reading, Status
from appliance.service.supervisor.record_process import holds_sound
from appliance.storage.paths import app_paths

Shown = dict[str, object]

CURES = {
    REASONS[PlayState.NO_HANDS]: "Hold your hands over the camera.",
    REASONS[PlayState.ONE_HAND]: "Bring the other hand into view.",
    REASONS[PlayState.TOO_MANY_HANDS]: "Keep other hands out of view.",
    REASONS[PlayState.TOO_CLOSE]: "Raise it.",
    REASONS[PlayState.AT_BORDER]: "Move it toward the middle.",
    "volume hand too far": "Lower it.",
}
STOPPED = "The theremin is not running. This page goes on when it is back."


class Display:
    """Turns the feed's news into one phone's events, and leaves out what that phone has already."""

    def __init__(self) -> None:
        self._sent: dict[str, Shown] = {}
        self._reference_hz = 440.0

    def events(self, news: News) -> Iterator[tuple[str, Shown]]:
        if isinstance(news, Reading):  # also an unchanged one, since the pitch line moves on
            yield "reading", self._reading(news.heard)
        elif isinstance(news, Status):
            yield from self._changed("status", _status(news))
        elif isinstance(news, InForce):
            self._reference_hz = news.settings.tuning.reference_hz
            yield from self._changed("settings", values_of(news))
        elif isinstance(news, ThereminError):
            yield from self._changed("status", {"state": "stopped", "silence": STOPPED})

    def _changed(self, kind: str, shown: Shown) -> Iterator[tuple[str, Shown]]:
        if shown != self._sent.get(kind):
            self._sent[kind] = shown
            yield kind, shown

    def _reading(self, heard: Heard) -> Shown:
        note, shown = None, Shown(volume=round(heard.volume, 3))
        shown["time_s"] = round(time.monotonic(), 3)  # Wi-Fi delivers in bursts
        if heard.pitch_hz:
            pitch_cents = cents_of_hertz(heard.pitch_hz)
            note, off_cents = nearest_note(pitch_cents, self._reference_hz)
            shown["semitones"] = semitones(pitch_cents, self._reference_hz)
            shown |= {"note": note, "cents": round(off_cents, 1), "hz": round(heard.pitch_hz, 1)}
            shown["own_cents"] = heard.hand_off_cents
        if not (note and heard.message.startswith(note)):
            shown["silence"] = f"{heard.message.capitalize()}. {CURES.get(heard.message, '')}"
        return shown


def semitones(pitch_cents: float, reference_hz: float) -> float:
    """As MIDI numbers them, so that each note's line lies at a whole number."""
    return round(69 + (pitch_cents - cents_of_hertz(reference_hz)) / 100, 3)


def _status(status: Status) -> Shown:
    silence = {
        "fault": status.faults and status.faults[0].message,
        "starting": "Starting. The camera and the sound take a few seconds.",
        "calibrating": "Calibrating.",
        "muted": "Muted.",
    }.get(status.state)
    progress = status.progress
    return {
        "state": status.state,
        "silence": silence,  # a reason that outranks the hands' own
        "warnings": [fault.message for fault in status.faults if fault.message != silence],
        "camera": bool(status.camera),
        "muted": status.muted,
        "recording": status.recording and _take_state(Path(status.recording)),
        "preset": status.preset,
        "presets": status.presets,
        "set_list": status.set_list,
        "song": status.song,
        # Without what changes all the time, which would send every status.
        "practice": replace(status.practice, backing_s=0, loop_s=0, backing_file=None),
        "octave_shift": status.octave_shift,
        "calibration": status.calibration,
        "progress": progress and {"step": progress.step, "message": progress.message},
    }


def _take_state(take: Path) -> str:
    """A slow board takes seconds to begin. A take elsewhere is known only once it has begun."""
    return "starting" if take.parent == app_paths().takes and not holds_sound(take) else "running"
