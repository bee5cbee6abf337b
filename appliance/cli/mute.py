"""`theremin mute`."""

import click

from appliance.cli.terminal import say
from appliance.commands import Mute
from appliance.service.control.client import connected


@click.command()
def mute() -> None:
    """Silence the sound and MIDI until `theremin unmute` or the button, also across a restart."""
    with connected() as client:
        say(client.ask(Mute(True)))
