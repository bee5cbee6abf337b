"""`theremin config`: show, check and change the settings."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click

from appliance.cli.options import CONFIG, with_source
from appliance.cli.terminal import say
from appliance.config import sample as samples
from appliance.config.built_in import BUILT_IN, PLAIN
from appliance.config.entries import Entry, flattened
from appliance.config.keys import KEYS
from appliance.config.load import anchored, names_file
from appliance.config.names import PRESETS, Name, did_you_mean, resolve
from appliance.config.source import Source, find_preset
from appliance.config.statements import key_parts, typed_value
from appliance.config.values import as_toml
from appliance.errors import ThereminError


@click.group()
def config() -> None:
    """Show, check and change the settings. A running instrument follows the file."""


@config.command()
@with_source
def show(source: Source) -> None:
    """Print every setting as TOML, and what each preset changes."""
    presets = source.load()
    say(*samples.in_force(presets[find_preset(source.preset or PLAIN, presets)]))
    if not source.preset:
        say(*samples.preset_changes(presets))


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


# A value such as -18 is not an option.
@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True, metavar="KEY VALUE | KEY=VALUE...")
@CONFIG
def set_(words: tuple[str, ...], config: Path | None) -> None:
    """Change the file, if the result is valid. Its comments stay.

    Give two settings that depend on each other together, as KEY=VALUE KEY=VALUE. A preset's
    setting is presets.NAME.SECTION.KEY.
    """
    from appliance.config.editing import with_value, without
    from appliance.config.saving import change

    source, entries = Source(config), list(_entries(words))

    def edit(text: str) -> str:
        for name, value, _ in entries:
            # A table replaces the built-in preset of its name, so a new one begins as a copy.
            table = PRESETS, (name.preset or "").lower()
            if table[1] in BUILT_IN and without(text, table) == text:
                for key, shipped in BUILT_IN[table[1]].items():
                    text = with_value(text, resolve((*table, key)), shipped)
            text = with_value(text, name, value)
        return text

    change(source, edit)
    say(*(f"{name} = {as_toml(value)}" for name, value, _ in entries))
    _say_if_hidden(source, entries)


@config.command()
@CONFIG
def edit(config: Path | None) -> None:
    """Open a draft in $VISUAL, $EDITOR or nano. It takes effect if it is valid."""
    from appliance.config.drafting import Draft

    source = Source(config)
    draft = Draft(source)
    if draft.resumed:
        say(f"Going on with the unsaved draft {draft.path}. Delete it to start afresh.", err=True)
    try:
        draft.open_editor()
        while draft.changed and (mistake := draft.mistake()):
            if not sys.stdin.isatty():
                raise ThereminError(mistake)
            say(mistake, err=True)
            if not click.confirm("Edit it again?", default=True, err=True):
                raise ThereminError("The settings are as they were.")
            draft.open_editor()
        if draft.changed:
            _say_saved(f"Saved {source.path}.", draft.adopt())
        else:
            say("Nothing was changed.")
    finally:
        if draft.changed:
            say(f"Your typing is in {draft.path}. `theremin config edit` opens it.", err=True)
        else:
            draft.path.unlink(missing_ok=True)


@config.command()
@with_source
def check(source: Source) -> None:
    """Find the first mistake in the file. The exit status is 1 if there is one."""
    text = source.read()
    presets, left_out = source.parse(text or "")
    verdict = {
        None: "does not exist, so the defaults apply",
        "": "is empty, so the defaults apply, but the service keeps its last good settings",
    }.get(text, "is valid")
    say(f"{source.path} {verdict}. Presets: {', '.join(presets)}.")
    say(*(f"The preset {name} is left out. {why}" for name, why in left_out.items()))


@config.command()
@click.argument("key", required=False)
@CONFIG
def reset(key: str | None, config: Path | None) -> None:
    """Return KEY, a section or everything to the default. The old file is kept beside it.

    KEY may also be a misspelt one that is in the file, or presets.NAME.
    """
    from appliance.config.editing import without
    from appliance.config.saving import change, locked, replace

    source = Source(config)
    if key is None:
        with locked(source.path):
            backup = replace(source.path, samples.sample().encode(), keep_old=True)
        _say_saved(f"Everything in {source.path} is at its default.", backup)
        return

    def edit(text: str) -> str:
        if (edited := without(text, key_parts(key))) == text:
            resolve(key_parts(key), table=True)
        return edited

    _say_saved(f"{key} is at its default.", change(source, edit, keep_old=True))


@config.command()
def sample() -> None:
    """Print a file with every setting, its meaning and its default."""
    click.echo(samples.sample(), nl=False)


def _entries(words: tuple[str, ...]) -> Iterator[Entry]:
    if all("=" in word[1:] for word in words):
        pairs = [word.partition("=")[::2] for word in words]
    elif len(words) > 1:
        # A value may be several words, but these were not meant as part of one.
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
                # The file is read from other folders, but the shell completed the name in this one.
                here = anchored(entry, Path())
                in_here = names_file(entry) and Path(str(here.value)).exists()
                yield anchored(entry, Path.cwd()) if in_here else entry


def _say_saved(words: str, backup: Path | None) -> None:
    say(f"{words} The old file is {backup}." if backup else words)


def _say_if_hidden(source: Source, entries: list[Entry]) -> None:
    """Otherwise the owner would hear no change, and not know why."""
    from appliance.service.client import connected

    with suppress(ThereminError), connected() as client:
        preset, presets = client.status().preset, source.load()
        playing = presets.get(preset, presets[PLAIN])
        for name in (entry.name for entry in entries if not entry.name.preset):
            if name.key and name.key.of(playing) != name.key.of(presets[PLAIN]):
                own = Name(preset, name.section, name.key, name.item)
                say(f"The preset {preset} is playing, and has its own value: {own}.", err=True)
