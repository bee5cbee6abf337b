"""`theremin gestures`: teach, recognise and keep one-handed commands."""

import functools
import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from msgspec import DecodeError, msgpack

from appliance.cli.options import FORCE, PATH, with_settings
from appliance.cli.terminal import counted, progress, say, say_columns
from appliance.errors import ThereminError
from appliance.gestures import store as storage
from appliance.gestures.features.examples import Example
from appliance.media.files import check_input, named_as
from appliance.media.output_kinds import EXPORT
from appliance.media.overwrite import drafted
from appliance.settings.file.source import Source
from appliance.settings.schema import Settings
from appliance.settings.schema.gesture_names import BUILT_IN, UNKNOWN, built_ins, folded
from appliance.storage.atomic import mode_of
from appliance.storage.paths import app_paths
from appliance.storage.versioned_json import write_stored


def with_store(command: Callable[..., None]) -> Callable[..., None]:
    @click.option("--store", type=PATH, metavar="FILE", help="Use this file of gestures.")
    @functools.wraps(command)
    def run(store: Path | None, **arguments: Any) -> None:
        command(store=store or app_paths().gestures, **arguments)

    return run


@click.group()
def gestures() -> None:
    """Teach and recognise poses and movements of one hand."""


@gestures.command()
@click.argument("name")
@click.argument("files", type=PATH, nargs=-1, metavar="[FILE]...")
@with_store
@with_settings
def teach(name: str, files: tuple[Path, ...], store: Path, settings: Settings) -> None:
    """Learn NAME from the running camera, or from pictures and videos. Again adds to it."""
    if named_as(Path(name), "image", "video") and os.path.isfile(name):
        raise click.UsageError(f"{name} is a file. Put the gesture's NAME before it.")
    name = storage.checked_name(name)
    storage.read_store(store)  # this refuses a damaged store before any teaching begins

    from appliance.cli.gestures_teaching import from_camera, from_files, warn_of_conflicts

    examples = from_files(files, settings) if files else from_camera(name, settings)
    with storage.changing(store) as taught:
        new = storage.add(taught, name, examples)
    name = storage.spelling(taught, name) or name
    say(f"Taught {name}: {counted(new, 'new example')}. It has {_kinds(taught[name])}.")
    warn_of_conflicts(name, examples, taught, settings)
    say(*_why_idle(settings, name))


@gestures.command()
@click.argument("files", type=PATH, nargs=-1, required=True, metavar="FILE...")
@with_store
@with_settings
def recognise(files: tuple[Path, ...], store: Path, settings: Settings) -> None:
    """Name the gesture in each picture or video.

    Each line holds the path, the name or `unknown`, and the three likeliest as NAME=DISTANCE, with
    tabs between. A distance under 1 is near enough.
    """
    from appliance.cli.gestures_sources import GestureReader
    from appliance.gestures.matching.recogniser import Recogniser

    for path in files:
        check_input(path, "picture or video")
    recogniser = Recogniser(storage.read_store(store), settings.gestures.in_use())
    reader = GestureReader(settings, recogniser.classify)
    with progress(files, len(files), "Recognising") as paths:
        recognitions = [reader.recognition(path) for path in paths]
    for path, recognition in zip(files, recognitions, strict=True):
        likeliest = [f"{name}={distance:.2f}" for name, distance in recognition.ranking[:3]]
        say_columns(str(path), recognition.name or UNKNOWN, *likeliest)


@gestures.command()
@click.argument("name")
@with_store
@with_settings
def correct(name: str, store: Path, settings: Settings) -> None:
    """Say that the last gesture before the camera was NAME, and learn from it."""
    from appliance.cli.gestures_teaching import warn_of_conflicts
    from appliance.service.control.client import connected

    name = storage.checked_name(name)
    with connected() as client:
        last = client.status().gesture
    if last is None:
        raise ThereminError(
            "No gesture has been seen yet. Set gestures.enabled to true, and make one."
        )
    try:
        example = msgpack.decode(last.example, type=Example)
    except DecodeError:
        raise ThereminError("Another version is playing. Restart the theremin.") from None
    with storage.changing(store) as taught:
        storage.reassign(taught, name, example)
    name = storage.spelling(taught, name) or name
    say(f"That {example.kind} was {last.name or UNKNOWN}, and is now {name}.")
    warn_of_conflicts(name, [example], taught, settings)


@gestures.command("list")
@with_store
@with_settings
def list_(store: Path, settings: Settings) -> None:
    """Show each gesture, its examples and its action."""
    taught, options = storage.read_store(store), settings.gestures
    actions = {folded(name): action for name, action in options.actions.items()}
    actions[folded(options.arm)] = "arms"
    rows = {name: _kinds(examples) for name, examples in taught.items()}
    in_use = options.in_use()
    rows |= {name: f"built-in {kind}" for name, kind in built_ins(taught, in_use).items()}
    for name, what in rows.items():
        say_columns(name, what, *([actions[folded(name)]] if folded(name) in in_use else []))
    say(*_why_idle(settings), err=True)  # standard output holds only the table


@gestures.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@with_store
@with_settings
def forget(names: tuple[str, ...], store: Path, settings: Settings) -> None:
    """Remove taught gestures."""
    known = storage.read_store(store)
    for name in names:
        if not storage.spelling(known, name):
            raise ThereminError(f"{name!r} has not been taught. See `theremin gestures list`.")
    with storage.changing(store) as taught:
        gone = [name for name in taught if folded(name) in map(folded, names)]
        for name in gone:
            del taught[name]
    say(f"Forgot {', '.join(gone)}.")
    for name in gone:
        if folded(name) in settings.gestures.in_use() - BUILT_IN.keys():
            say(f"The settings still name {name}. Teach it again, or change them.", err=True)


@gestures.command()
@click.argument("out", type=PATH, metavar="FILE")
@FORCE
@with_store
def export(out: Path, force: bool, store: Path) -> None:
    """Write the taught gestures into FILE."""
    taught = storage.read_store(store)
    if not taught:
        raise ThereminError(f"{store} holds no gestures. Run `theremin gestures teach NAME`.")
    with drafted([(out, EXPORT)], [store], force) as drafts:
        with suppress(OSError):  # a disk without permissions
            drafts[out].chmod(mode_of(drafts[out]) & mode_of(store))
        write_stored(drafts[out], taught)
    say(f"Wrote {counted(len(taught), 'gesture')} into {out}.")


@gestures.command("import")
@click.argument("file", type=PATH)
@with_store
def import_(file: Path, store: Path) -> None:
    """Add the gestures of an exported FILE. Those of the same name are joined."""
    offered = storage.read_gestures(file, "Name a file that `theremin gestures export` wrote.")
    with storage.changing(store) as taught:
        new = sum(storage.add(taught, name, examples) for name, examples in offered.items())
    say(f"Imported {counted(len(offered), 'gesture')}: {counted(new, 'new example')}.")
    with suppress(ThereminError):  # a mistake in the settings is no reason to fail an import
        say(*_why_idle(Source().settings()))


@gestures.command()
@click.argument("video", type=PATH, required=False)
@click.option("--save", type=PATH, metavar="FILE", help="Also write the text into this file.")
@click.option(
    "--pause", type=float, default=1.0, metavar="SECONDS", help="A pause this long is a space. [1]"
)
@FORCE
@with_store
@with_settings
def spell(
    video: Path | None,
    save: Path | None,
    pause: float,
    force: bool,
    store: Path,
    settings: Settings,
) -> None:
    """Join the names of gestures into text, from VIDEO or live until Ctrl-C.

    This is not sign-language translation.
    """
    from appliance.cli.gestures_spelling import spell_out

    if not 0.3 <= pause <= 60:  # click.FloatRange would accept NaN
        raise click.UsageError("--pause must be from 0.3 to 60 seconds.")
    spell_out(video, save, force, pause, store, settings)


def _why_idle(settings: Settings, name: str | None = None) -> list[str]:
    """A line that says why the instrument will not act on gestures, or on this one, if so."""
    if not settings.gestures.enabled:
        return [
            "Gestures are off, so the instrument acts on none. "
            "Turn them on with `theremin config set gestures.enabled true`."
        ]
    if name and folded(name) not in settings.gestures.in_use():
        return [f"{name} has no action yet. Give it one under [gestures.actions]."]
    return []


def _kinds(examples: list[Example]) -> str:
    kinds = Counter(example.kind for example in examples)
    return " and ".join(counted(count, kind) for kind, count in kinds.items())
