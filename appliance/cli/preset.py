"""`theremin preset`: list the presets, or change the one that plays."""

import click

from appliance.cli.terminal import say
from appliance.commands import ChoosePreset
from appliance.service.control.client import NotRunning, connected
from appliance.settings.file.source import Source


@click.command()
@click.argument("name", required=False)
@click.option(
    "--next", "following", is_flag=True, help="Change to the next one, as the button does."
)
def preset(name: str | None, following: bool) -> None:
    """Change to the preset NAME, or list them all. The choice survives a power cut."""
    if name is not None and following:
        raise click.UsageError("Give a NAME or --next, not both.")
    if name is not None or following:
        with connected() as client:
            say(client.ask(ChoosePreset(name)))
        return
    try:
        with connected() as client:
            status = client.status()
        names, playing = status.presets, status.preset
    except NotRunning:
        names, playing = tuple(Source().load()), ""
    say(*(f"{'*' if name == playing else ' '} {name}" for name in names))
