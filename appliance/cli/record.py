"""`theremin record`: a take from the running instrument."""

import math
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from appliance.cli.options import FORCE, PATH
from appliance.cli.terminal import counted, say
from appliance.commands import Record
from appliance.errors import ThereminError
from appliance.service.control.client import connected
from appliance.system.signals import stop_on_signals

if TYPE_CHECKING:
    from appliance.clients.record.take import Take


@click.command()
@click.argument("wav", type=PATH, metavar="OUT.wav", required=False)
@click.option("--video", type=PATH, metavar="OUT.mkv", help="Also save the camera's frames.")
@click.option("--seconds", type=float, default=math.inf, metavar="N", help="Stop after this long.")
@click.option("--stereo", is_flag=True, help="Keep left and right apart, as they sound.")
@click.option("--stop", "stopping", is_flag=True, help="End every take, however it began.")
@FORCE
def record(
    wav: Path | None, video: Path | None, seconds: float, stereo: bool, stopping: bool, force: bool
) -> None:
    """Save what the instrument plays, until Ctrl-C or `theremin record --stop`."""
    if stopping:
        if wav or video or stereo or seconds != math.inf:
            raise click.UsageError("--stop takes no file and no length.")
        with connected() as client:
            say(client.ask(Record(False)))
        return
    if wav is None:
        raise click.UsageError("Name the file OUT.wav, or give --stop.")
    if not seconds >= 0.1:  # click.FloatRange would accept NaN
        raise click.UsageError("--seconds must be 0.1 or more.")
    for path, suffix in ((wav, ".wav"), (video, ".mkv")):
        if path and path.suffix.lower() != suffix:
            raise click.UsageError(f"End the name {path} in {suffix}, which is its format.")
    with stop_on_signals() as stop:
        from appliance.clients.record.take import Take

        take = Take(wav, video, seconds, stereo)
        with connected() as client:
            take.claim(force)
            early_end = take.run(client, stop, _show)
        if sys.stderr.isatty():
            click.echo("\r\x1b[K", nl=False, err=True)
        _report(take)
    if early_end:
        raise ThereminError(early_end)
    if not take.length_s:
        raise ThereminError(f"No sound came, so there is no {wav}. See `theremin status`.")


def _show(elapsed_s: float) -> None:
    if sys.stderr.isatty():
        minutes, seconds = divmod(round(elapsed_s), 60)
        with suppress(OSError):  # if the terminal has gone, SIGHUP ends the take
            click.echo(f"\rRecording {minutes}:{seconds:02d}. Ctrl-C stops.", nl=False, err=True)


def _report(take: "Take") -> None:
    track, video_track = take.track, take.video_track
    if track and take.length_s:
        say(f"Wrote {take.wav}: {take.length_s:.1f} s.")
        if track.gaps:
            gaps = counted(track.gaps, "gap")
            say(
                f"It has {gaps}, filled with {track.silence_s:.2f} s of silence: the sound card "
                "was late or away, or this command fell behind.",
                err=True,
            )
    if video_track and video_track.frames:
        rate = f", {video_track.frames / take.length_s:.0f} a second" if take.length_s else ""
        say(f"Wrote {take.video}: {video_track.frames} frames{rate}.")
    elif video_track:
        say(f"No picture came, so there is no {take.video}.", err=True)
