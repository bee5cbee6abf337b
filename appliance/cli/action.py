"""`theremin action`: do what a pedal, a button or a gesture can."""

import click

from appliance.cli.terminal import say
from appliance.service.control.client import connected
from appliance.settings.schema.actions import ACTIONS, typed_command


@click.command(
    context_settings={"ignore_unknown_options": True},  # for a negative number
    epilog=f"The actions: {ACTIONS}.",
)
@click.argument("words", nargs=-1, required=True, metavar="ACTION")
def action(words: tuple[str, ...]) -> None:
    """Do what a pedal, a button or a gesture can be bound to, such as `next song`."""
    if command := typed_command(" ".join(words)):
        with connected() as client:
            say(client.ask(command))
