"""Judges the devices of a running instrument from its own status reports."""

from collections.abc import Iterator
from typing import NamedTuple

from appliance.clients.doctor import findings
from appliance.clients.doctor.findings import Finding, note, ok, problem
from appliance.service.control.client import Client
from appliance.service.control.protocol import FrameView, Status, Subsystem
from appliance.service.supervisor.mixer_manager import MUTED
from appliance.settings.schema import Settings

WATCH_S, LONGEST_START_S = 2.0, 15.0

# These parts have findings of their own. A fault of any other is passed on as it is.
CHECKED_APART = "sound", "camera", "settings", "light", "panel"


class ServiceSample(NamedTuple):
    """The first and last status of a short observation, and the last picture in it."""

    first: Status
    last: Status
    view: FrameView | None

    def fault(self, part: Subsystem) -> str | None:
        return next((fault.message for fault in self.last.faults if fault.part == part), None)


def watch(client: Client) -> ServiceSample:
    first = last = client.status()
    began_s, view = first.uptime_s, None
    for reply in client.watch(views_hz=2):
        if isinstance(reply, FrameView):
            view = reply
        elif isinstance(reply, Status):
            first, last = reply if last.state == "starting" else first, reply
            if last.uptime_s > min(first.uptime_s + WATCH_S, began_s + LONGEST_START_S):
                break
    return ServiceSample(first, last, view)


def devices(watched: ServiceSample, settings: Settings) -> Iterator[Finding]:
    status = watched.last
    for part, description in ((Subsystem.CAMERA, status.camera), (Subsystem.SOUND, status.sound)):
        if description and watched.fault(part) in (None, MUTED):  # the mixer has its own line
            yield ok(part.value, description)
        else:
            yield problem(part.value, watched.fault(part) or "It has not opened. Try again soon.")
        if part == Subsystem.CAMERA:
            yield from _picture(watched)
    if status.sound:
        yield findings.mixer(status.mixer)
        yield _underruns(watched)
    if status.muted:
        yield note("mute", "It is muted. Run `theremin unmute`, or press the mute button.")
    panel_fault = watched.fault(Subsystem.PANEL)
    yield problem("buttons", panel_fault) if panel_fault else ok("buttons", status.panel)
    if status.camera:
        yield findings.coral(status.network, settings)
    else:
        yield note("Coral", "Not checked without a picture.")
    for part in Subsystem:
        if part.value not in CHECKED_APART and (message := watched.fault(part)):
            yield problem(part.value, message)
    if status.last_fault and status.last_fault not in status.faults:
        yield note("last fault", f"Now mended: {status.last_fault.message}")


def _picture(watched: ServiceSample) -> Iterator[Finding]:
    if not (watched.last.camera and watched.view):
        yield from findings.no_picture()
        return

    from appliance.devices.camera.light_meter import read
    from appliance.service.control.views import unpack

    yield findings.frame_rate(watched.last.figures.fps, watched.last.figures.dropped_per_s)
    frame, hands, _ = unpack(watched.view).moment
    reading = read(frame, hands.outlines_px)
    yield findings.light(reading.room, reading.hands, bool(watched.fault(Subsystem.LIGHT)))


def _underruns(watched: ServiceSample) -> Finding:
    count = watched.last.figures.underruns
    hint = "Close other programs, or raise sound.period_frames."
    if not watched.last.real_time:
        hint += " The sound has no real-time priority: docs/live.md says how to allow it."
    if count > watched.first.figures.underruns:
        return problem("underruns", f"{count}, and rising. Each is a gap in the sound. {hint}")
    if count:
        return note("underruns", f"{count} earlier. If you hear gaps: {hint}")
    return ok("underruns", "none")
