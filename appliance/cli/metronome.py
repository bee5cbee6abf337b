"""`theremin metronome`."""

import sys

import click

from appliance.cli.terminal import say
from appliance.commands import Metronome, TapTempo
from appliance.service.control.client import connected


@click.command()
@click.argument("tempo", default="on", metavar="[BPM|tap|off]")
@click.option("--beats", type=int, metavar="N", help="Beats in a bar. The first clicks higher.")
def metronome(tempo: str, beats: int | None) -> None:
    """Click at BPM beats a minute, or at the last tempo, until `theremin metronome off`.

    With `tap`, press Enter on each beat, and Ctrl-D to finish.
    """
    word = tempo.lower().removesuffix("bpm")
    try:
        bpm = None if word in ("on", "start", "off", "stop", "tap") else float(word)
    except ValueError:
        raise click.UsageError(f"Give a tempo such as 96, or tap or off, not {tempo!r}.") from None
    with connected() as client:
        if word != "tap" or beats is not None:
            say(client.ask(Metronome(word not in ("off", "stop"), bpm, beats)))
        if word == "tap":
            say("Press Enter on each beat, and Ctrl-D to finish.")
            for _ in sys.stdin:
                say(client.ask(TapTempo()))
