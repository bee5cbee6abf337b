"""`theremin backing`."""

import os

import click

from appliance.cli.terminal import say
from appliance.commands import PlayBacking
from appliance.errors import ThereminError
from appliance.service.control.client import connected
from appliance.service.control.protocol import Status, Subsystem


@click.command()
@click.argument("file", required=False, metavar="[FILE|stop]")
def backing(file: str | None) -> None:
    """Play FILE from its start, or else the last track or the one that backing.file names.

    A FILE that is not in this folder is looked for in the settings' folder.
    """
    word = (file or "play").lower()
    if word in ("stop", "off", "play", "start", "on"):
        file = None
    elif file and os.path.lexists(file):
        file = os.path.abspath(file)
    if file and file != file.encode(errors="replace").decode():
        raise ThereminError(f"The name {file} is not UTF-8. Rename the file.")
    with connected() as client:
        message = client.ask(PlayBacking(word not in ("stop", "off"), file))
        if not message.startswith("Loading"):
            say(message)
            return
        statuses = (update for update in client.watch() if isinstance(update, Status))
        now = next(each for each in statuses if each.practice.backing != "loading")
    if now.practice.backing == "failed":
        raise ThereminError(next(f.message for f in now.faults if f.part is Subsystem.BACKING))
    say(message.replace("Loading", now.practice.backing.capitalize(), 1))
