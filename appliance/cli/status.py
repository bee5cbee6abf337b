"""`theremin status`: what the instrument is doing, for people and for scripts."""

import json
import time
from collections.abc import Iterator

import click
import msgspec

from appliance.cli.terminal import say, say_row
from appliance.devices.board import Health, health
from appliance.errors import ThereminError
from appliance.service.control.client import connected
from appliance.service.control.protocol import Fault, Status

JSON_FORMAT = 1  # rises when a field goes or changes its meaning


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def status(as_json: bool) -> None:
    """Say what the instrument is doing. The exit status is 1 if it does not answer."""
    try:
        with connected() as client:
            now = client.status()
    except ThereminError as error:
        if as_json:
            _print_json({"running": False, "error": str(error)})
        raise
    if as_json:
        _print_json({"running": True, **_fields(now)})
    else:
        say(f"Theremin is {'at fault' if now.state == 'fault' else now.state}.")
        for label, message in _rows(now, health()):
            say_row(f"  {label:<13}", message)


def _print_json(fields: dict[str, object]) -> None:
    whole = {"format": JSON_FORMAT, **fields, **msgspec.to_builtins(health())}
    click.echo(json.dumps(whole, indent=2))


def _fields(now: Status) -> dict[str, object]:
    """The status without its internal fields. Going through JSON turns NaN into null."""
    fields = json.loads(msgspec.json.encode(now))
    del fields["type"], fields["take_stops"], fields["pedal"], fields["pair_presses"]
    for name, inner in (("progress", "calibration"), ("gesture", "example")):
        if fields[name]:
            del fields[name][inner]
    return fields


def _rows(now: Status, board: Health) -> Iterator[tuple[str, str]]:
    heard, figures = now.heard, now.figures
    yield from (("Fault", _dated(fault)) for fault in now.faults)
    if now.state == "calibrating" and now.progress:
        yield "Prompt", now.progress.message
    volume = f", volume {heard.volume:.0%}" if heard.pitch_hz else ""
    yield "Hands", f"{heard.hands}: {heard.message or 'no picture yet'}{volume}"
    shift = f", octave {now.octave_shift:+d}" if now.octave_shift else ""
    yield "Preset", now.preset + shift + (", muted" if now.muted else "")
    if now.set_list:
        yield "Song", f"{now.song or 'none'} of {len(now.set_list)}"
    if now.recording:
        yield "Recording", now.recording
    if activities := now.practice.activities():
        yield "Along", ", ".join(activities)
    yield "Camera", now.camera or "not open"
    if now.camera:
        yield "Frames", f"{figures.fps:.0f} a second, {figures.dropped_per_s:.0f} dropped"
        yield "Network", f"{now.network}, {figures.network_hz:.0f} times a second"
    yield "Sound", now.sound or "not open"
    if now.sound:
        yield "Mixer", str(now.mixer or "not read")
        priority = "real-time" if now.real_time else "ordinary"
        yield "Underruns", f"{figures.underruns}, at {priority} priority"
    if now.camera and now.sound:
        yield "Delay", f"{figures.delay_ms:.1f} ms from capture to sound"
    yield "Calibration", now.calibration
    yield "Panel", now.panel
    yield "Outputs", now.outputs
    yield "MIDI in", now.midi_in
    yield "Board", str(board)
    yield "Settings", now.config
    starter = "the service" if now.as_service else "`theremin play`"
    yield "Process", f"{starter}, pid {now.pid}, for {_span(now.uptime_s)}"
    if now.last_fault not in now.faults:
        yield "Last fault", _dated(now.last_fault) if now.last_fault else "none"


def _dated(fault: Fault) -> str:
    return f"{fault.part.value}, {_span(time.time() - fault.unix_s)} ago: {fault.message}"


def _span(seconds: float) -> str:
    for unit, unit_s in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * unit_s:
            return f"{seconds / unit_s:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"
