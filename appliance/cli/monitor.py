"""`theremin monitor`: what the camera sees, in the terminal."""

import os
import sys
from contextlib import suppress

import click

from appliance.errors import ThereminError
from appliance.service.control.client import connected
from appliance.system.signals import stop_on_signals


@click.command()
def monitor() -> None:
    """Watch the picture, the hands, the field, the note and the timings. q quits."""
    with connected() as client:
        client.status()
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        raise ThereminError(
            "The monitor needs a terminal. Use `ssh -t`, or `theremin snapshot OUT.png`."
        )
    os.nice(10)  # the instrument comes first

    from appliance.clients.monitor.main_loop import watch
    from appliance.clients.monitor.terminal import full_screen

    # OSError is what a terminal raises once its connection has dropped.
    with stop_on_signals() as stop, full_screen() as line, suppress(OSError):
        watch(line, stop)
