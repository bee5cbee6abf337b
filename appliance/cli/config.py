"""`theremin config`: show, check and change the settings."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

import click

from appliance.cli import config_notes
from appliance.cli.options import CONFIG, with_source
from appliance.cli.terminal import say
from appliance.errors import ThereminError
from appliance.service.supervisor.set_list import SetList
from appliance.settings.editing.backups import SettingsHistory
from appliance.settings.editing.lost_settings import refusal_for
from appliance.settings.file import sample as samples
from appliance.settings.file.entries import Entry, flattened, read_text
from appliance.settings.file.keys import KEYS
from appliance.settings.file.load import anchored, names_file
from appliance.settings.file.names import did_you_mean, resolve
from appliance.settings.file.source import Source, find_preset
from appliance.settings.file.toml_repair import key_parts, typed_value
from appliance.settings.file.values import as_toml


@click.group()
def config() -> None:
    """Show, check and change the settings. A running instrument follows the file."""


@config.command()
@with_source
def show(source: Source) -> None:
    """Print every setting as TOML, and what each preset changes."""
    presets = source.load()
    chosen = source.preset and find_preset(source.preset, presets)
    click.echo(samples.shown(presets, chosen), nl=False)


@config.command()
@click.argument("key")
@with_source
def get(key: str, source: Source) -> None:
    """Print one value. Text comes without quotes."""
    name = resolve(key_parts(key))
    assert name.key
    value = name.key.of(source._replace(preset=name.preset or source.preset).settings())
    if name.item:
        items = {item.casefold(): text for item, text in value.items()}
        if name.item.casefold() not in items:
            raise ThereminError(f"{name} is not set. {did_you_mean(name.item, value)}".strip())
        value = items[name.item.casefold()]
    say(value if isinstance(value, str) else as_toml(value))


# Unknown options are let through, so that a value such as -18 is accepted.
@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True, metavar="KEY VALUE | KEY=VALUE...")
@CONFIG
def set_(words: tuple[str, ...], config: Path | None) -> None:
    """Change the file, if the result is valid. Its comments stay.

    Give two settings that depend on each other together, as KEY=VALUE KEY=VALUE. A preset's
    setting is presets.NAME.SECTION.KEY.
    """
    from appliance.settings.editing.assignment import with_entries
    from appliance.settings.editing.save import change

    source, entries = Source(config), list(_entries(words))
    remarks: list[str] = []

    def edit(text: str) -> str:
        remarks.extend(config_notes.new_presets(source, text, entries))
        return with_entries(text, entries)

    notes = change(source, edit)
    say(*(f"{name} = {as_toml(value)}" for name, value, _ in entries))
    say(*notes, *remarks, *config_notes.unheard(source, entries), err=True)


@config.command()
@CONFIG
def edit(config: Path | None) -> None:
    """Open a draft in $VISUAL, $EDITOR or nano. It takes effect if it is valid."""
    from appliance.settings.editing.draft import Draft

    source = Source(config)
    draft = Draft(source)
    say(*draft.notes, err=True)
    try:
        draft.open_editor()
        while draft.changed and draft.was_saved and (mistake := draft.mistake()):
            if not sys.stdin.isatty():
                raise ThereminError(mistake)
            say(mistake, err=True)
            if not click.confirm("Edit it again?", default=True, err=True):
                raise ThereminError("The settings are as they were.")
            draft.open_editor()
        # Quitting the editor without saving must not adopt a draft from an earlier run.
        if draft.changed and draft.was_saved:
            _say_saved(source, f"Saved {source.path}.", draft.adopt())
        else:
            say("Nothing was changed.")
    finally:
        if draft.changed:
            again = source.command("edit")
            say(f"Your typing is in {draft.path}. `{again}` opens it.", err=True)
        else:
            draft.discard()


@config.command()
@with_source
def check(source: Source) -> None:
    """Find the first mistake in the file. The exit status is 1 if there is one."""
    text = source.read()
    presets, left_out = source.parse(text or "")
    if refusal := refusal_for(source, text, config_notes.active_state().preset):
        raise ThereminError(refusal)
    verdict = {
        None: "does not exist, so the defaults apply",
        "": "is empty, so the defaults apply",
    }.get(text, "is valid")
    say(f"{source.path} {verdict}. Presets: {', '.join(presets)}.")
    say(*(f"The preset {name} is left out. {why}" for name, why in left_out.items()))
    say(*filter(None, [SetList(presets).problem]), *config_notes.missing_tracks(presets))


@config.command()
@click.argument("key", required=False)
@CONFIG
def reset(key: str | None, config: Path | None) -> None:
    """Return KEY, a section or everything to the default. The old file is kept beside it.

    KEY may also be a misspelt one that is in the file, or presets.NAME.
    """
    from appliance.settings.editing.save import change, locked, save
    from appliance.settings.editing.toml_edit import without

    source = Source(config)
    if key is None:
        with locked(source.path):
            notes = save(source, samples.sample(), resetting=(), keep_old=True)
        _say_saved(source, f"Everything in {source.path} is at its default.", notes)
        return

    def edit(text: str) -> str:
        if (edited := without(text, key_parts(key))) == text:
            resolve(key_parts(key), table=True)
        return edited

    _say_saved(source, f"{key} is at its default.", change(source, edit, key_parts(key)))


@config.command()
@CONFIG
def history(config: Path | None) -> None:
    """List the versions of the file that have played, the latest first."""
    for number, copy in enumerate(_played_copies(Source(config)), 1):
        began = time.strftime("%Y-%m-%d %H:%M", time.localtime(copy.stat().st_mtime))
        say(f"{number:3}  {began}  {copy}")


@config.command()
@click.argument("number", type=click.IntRange(1), required=False)
@CONFIG
def restore(number: int | None, config: Path | None) -> None:
    """Bring back settings that have played. The old file is kept beside them.

    Without a NUMBER from `theremin config history`, they are the latest that differ from the file.
    """
    from appliance.settings.editing.save import locked, save

    source = Source(config)
    copies = _played_copies(source)
    with locked(source.path):
        present = source.path.read_bytes() if source.path.exists() else None
        others = (n for n, copy in enumerate(copies, 1) if copy.read_bytes() != present)
        if not (number := number or next(others, None)):
            raise ThereminError(f"{source.path} holds the only settings that have played.")
        if number > len(copies):
            raise ThereminError(f"There is no version {number}. See `{source.command('history')}`.")
        notes = save(source, read_text(copies[number - 1]) or "", resetting=(), keep_old=True)
    _say_saved(source, f"Version {number} is back in {source.path}.", notes)


@config.command()
def sample() -> None:
    """Print a file with every setting, its meaning and its default."""
    click.echo(samples.sample(), nl=False)


def _entries(words: tuple[str, ...]) -> Iterator[Entry]:
    if all("=" in word[1:] for word in words):
        pairs = [word.partition("=")[::2] for word in words]
    elif len(words) > 1:
        # A value may be several words, but an option or a second key is surely a mistake.
        for word in words[1:]:
            if word.startswith("--"):
                raise click.UsageError(f"No such option {word!r}.")
            if word.partition("=")[0].lower() in KEYS:
                raise click.UsageError("Give several settings as KEY=VALUE KEY=VALUE.")
        key, _, first = words[0].partition("=")
        pairs = [(key, " ".join((first, *words[1:])).strip().removeprefix("="))]
    else:
        raise click.UsageError(f"{words[0]} needs a value after it.")
    for key, text in pairs:
        for name, value in flattened(key_parts(key), typed_value(text)):
            if name.key:
                entry = Entry(name, value, "")
                # The settings are read from other folders too, so a path to a file here is made
                # absolute.
                here = anchored(entry, Path())
                in_here = names_file(entry) and Path(str(here.value)).exists()
                yield anchored(entry, Path.cwd()) if in_here else entry


def _played_copies(source: Source) -> list[Path]:
    if copies := SettingsHistory(source.path).copies():
        return copies
    raise ThereminError(f"No version of {source.path} has played yet, so there is none to give.")


def _say_saved(source: Source, message: str, notes: list[str]) -> None:
    say(" ".join((message, *notes)))
    if refusal := refusal_for(source, source.read(), config_notes.active_state().preset):
        say(f"It does not play yet. {refusal}", err=True)
