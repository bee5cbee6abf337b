"""`theremin drone`."""

import click

from appliance.cli.terminal import say
from appliance.commands import Drone
from appliance.service.control.client import connected


@click.command()
@click.argument("note", required=False, metavar="[NOTE|off]")
@click.option("--fifth", is_flag=True, help="Add the pure fifth above it.")
def drone(note: str | None, fifth: bool) -> None:
    """Sound NOTE, such as D or Bb2, until `theremin drone off`. At first it is tuning.key."""
    word = (note or "on").lower()
    if word in ("off", "stop"):
        command = Drone(False)
    else:
        command = Drone(True, None if word in ("on", "start") else note, fifth)
    with connected() as client:
        say(client.ask(command))
