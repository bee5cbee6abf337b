"""`theremin loop`."""

from typing import get_args

import click

from appliance.cli.terminal import say
from appliance.commands import Loop, LoopMove
from appliance.service.control.client import connected


@click.command()
@click.argument("move", type=click.Choice(get_args(LoopMove), case_sensitive=False), default="next")
def loop(move: LoopMove) -> None:
    """Work the looper. Alone, it records, then plays, then overdubs and plays by turns.

    A second undo brings the overdub back. Stop keeps the loop, and clear removes it.
    """
    with connected() as client:
        say(client.ask(Loop(move)))
