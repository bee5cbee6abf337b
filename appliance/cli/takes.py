"""`theremin takes`: list, export and delete the takes that the instrument has made."""

import shutil
from pathlib import Path

import click

from appliance.cli.options import FORCE, PATH
from appliance.cli.terminal import progress, say, say_columns
from appliance.commands import DeleteTake
from appliance.service.control.client import NotRunning, connected
from appliance.storage.paths import app_paths
from appliance.storage.takes import delete_take, find_take, list_takes, take_at


@click.group(invoke_without_command=True)
@click.pass_context
def takes(context: click.Context) -> None:
    """List, export and delete the takes of the action `record`. A TAKE is a name, or `last`."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@takes.command("list")
def list_() -> None:
    """Print each take's name, length and size, and whether it has a picture."""
    found = list_takes(app_paths().takes)
    for take in found:
        minutes, seconds = divmod(round(take.length_s), 60)
        kind = "sound and picture" if take.video else "sound"
        say_columns(take.name, f"{minutes}:{seconds:02d}", f"{take.size_bytes / 1e6:.1f} MB", kind)
    if not found:
        say(f"There is no take in {app_paths().takes}.", err=True)


@takes.command()
@click.argument("name", metavar="TAKE")
@click.argument("out", type=PATH, required=False, metavar="[OUT.mp4 | OUT.wav]")
@FORCE
def export(name: str, out: Path | None, force: bool) -> None:
    """Write a take as one MP4 with picture and sound, or copy its WAV.

    TAKE may also be a WAV of `theremin record`, whose video has the same name with .mkv.
    """
    from appliance.media.output_kinds import FILM, TAKE
    from appliance.media.overwrite import drafted

    is_file = name.lower().endswith(".wav") and Path(name).is_file()
    take = take_at(Path(name)) if is_file else find_take(app_paths().takes, name)
    out = out or Path(f"{take.name}.mp4")
    if (kind := {".mp4": FILM, ".wav": TAKE}.get(out.suffix.lower())) is None:
        raise click.UsageError(f"End the name {out} in .mp4 or .wav.")
    with drafted([(out, kind)], [path for path in (take.wav, take.video) if path], force) as drafts:
        if kind is TAKE:
            shutil.copyfile(take.wav, drafts[out])
        else:
            from appliance.clients.record.film import write_film

            with progress(write_film(take, drafts[out]), int(take.length_s), "Exporting") as steps:
                list(steps)
    say(f"Wrote {out}: {take.length_s:.1f} s.")


@takes.command()
@click.argument("names", nargs=-1, required=True, metavar="TAKE...")
def delete(names: tuple[str, ...]) -> None:
    """Delete takes for good. If one name is wrong, none is deleted."""
    for take in dict.fromkeys([find_take(app_paths().takes, name) for name in names]):
        try:
            with connected() as client:  # on the box, the folder is the service's
                say(client.ask(DeleteTake(take.name)))
        except NotRunning:
            say(delete_take(take))
