"""`theremin unmute`."""

import click

from appliance.cli.terminal import say
from appliance.commands import Mute
from appliance.service.control.client import connected


@click.command()
def unmute() -> None:
    """Let the instrument sound again."""
    with connected() as client:
        say(client.ask(Mute(False)))
