"""`theremin preset`: list the presets and the set list, change the one that plays, or save it."""

from pathlib import Path

import click

from appliance.cli.terminal import say
from appliance.commands import ChoosePreset, ChooseSong, Command, PreviousPreset
from appliance.service.control.client import NotRunning, connected
from appliance.service.control.protocol import InForce
from appliance.service.supervisor.set_list import SetList
from appliance.settings.file.source import Source
from appliance.settings.octave_shift import shifted


@click.command()
@click.argument("words", nargs=-1, metavar="[NAME | save NAME]")
@click.option(
    "--next", "following", is_flag=True, help="Change to the next one, as the button does."
)
@click.option("--previous", is_flag=True, help="Change to the one before.")
@click.option("--song", type=click.IntRange(1, 9999), metavar="N", help="Go to song N of the set.")
@click.option("--force", is_flag=True, help="Let `save` replace a preset of that name.")
def preset(
    words: tuple[str, ...], following: bool, previous: bool, song: int | None, force: bool
) -> None:
    """Change to the preset NAME, or list them all. The choice survives a power cut.

    `save NAME` keeps the present sound in the settings file, as a preset.
    """
    if bool(words) + following + previous + bool(song) > 1:
        raise click.UsageError("Give only one of a NAME, --next, --previous and --song.")
    if words[1:] and words[0] == "save":
        _save(" ".join(words[1:]), force)
    elif words:
        _ask(ChoosePreset(" ".join(words)))
    elif song:
        _ask(ChooseSong(song))
    elif following or previous:
        _ask(ChoosePreset() if following else PreviousPreset())
    else:
        _list()


def _ask(command: Command) -> None:
    with connected() as client:
        say(client.ask(command))


def _save(name: str, force: bool) -> None:
    from appliance.settings.editing.own_presets import save_preset

    with connected() as client:
        status = client.status()
        sound = next(it for it in client.watch(settings=True) if isinstance(it, InForce)).settings
    source, sound = Source(Path(status.config)), shifted(sound, status.octave_shift)
    notes = save_preset(source, name, sound, force)
    say(" ".join((f"Saved the preset {name.strip()} in {source.path}.", *notes)))


def _list() -> None:
    try:
        with connected() as client:
            status = client.status()
        names, playing, songs, song = status.presets, status.preset, status.set_list, status.song
    except NotRunning:
        presets = Source().load()
        names, playing, songs, song = tuple(presets), "", SetList(presets).names, None
    say(*(f"{'*' if name == playing else ' '} {name}" for name in names))
    if songs:
        say("", "Set list:")
    for number, name in enumerate(songs, 1):
        missing = "" if name in names else " (no such preset)"
        say(f"{'*' if number == song else ' '} {number:2}  {name}{missing}")
