"""The `theremin` command: finds a subcommand, and prints each error as a line or two."""

import errno
import importlib
import os
import signal
import sys
from contextlib import suppress

import click

from appliance.cli.debug import DEBUG
from appliance.cli.terminal import say
from appliance.errors import ThereminError

# OpenCV would print its own lines beside our errors. It reads this variable once, on import.
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")

# Each command is defined in the module of the same name, which is imported only to run it.
COMMANDS = {
    "demo": "Hear two drawn hands play a tune. Needs no camera or sound card.",
    "play": "Play live, or turn a video into sound.",
    "calibrate": "Fit the playing field to your hands.",
    "mute": "Silence the instrument.",
    "unmute": "Let it sound again.",
    "preset": "List the presets and the set list, change to one, or save one.",
    "action": "Do what a pedal, a button or a gesture can.",
    "midi": "Bind the pedals of a MIDI controller.",
    "practice": "Play exercises by ear, or measure the notes of a take.",
    "drone": "Sound a steady note or fifth to play against.",
    "metronome": "Start, stop or tap the metronome.",
    "backing": "Play along with a sound file.",
    "loop": "Record a loop, and overdub it.",
    "config": "Show, check and change the settings.",
    "status": "Say what the instrument is doing.",
    "monitor": "Watch what the camera sees, in the terminal.",
    "snapshot": "Save what the camera sees as a picture.",
    "record": "Save a take from the running instrument.",
    "takes": "List, export and delete the takes that the instrument has made.",
    "gestures": "Teach and recognise one-handed commands.",
    "remote": "Play, set up and practise from a phone.",
    "doctor": "Check everything, and give the cure for each problem.",
    "selftest": "Try a new box step by step, and write a report.",
    "segment": "Write a mask of the hands in each picture.",
    "bench": "Time the instrument on this machine.",
    "serve": "Run as the box's service. systemd starts this.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(importlib.import_module(f"appliance.cli.{cmd_name}"), cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """click would suggest only among the commands that it has loaded."""
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from appliance.settings.file.names import did_you_mean

            ctx.fail(f"No such command {args[0]!r}. {did_you_mean(args[0], COMMANDS)}".strip())
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@DEBUG
@click.version_option(package_name="theremin-ai")
def theremin() -> None:
    """A camera theremin: the right hand plays the pitch, the left hand the volume."""


def main(arguments: list[str] | None = None) -> None:
    # Exiting by an exception lets commands remove their unfinished output files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        sys.exit(run(arguments or sys.argv[1:]))
    except OSError as error:  # this is from standard output: commands report their own files
        if error.errno != errno.ENOSPC:
            raise
        with suppress(OSError):  # or Python would try again as it exits
            sys.stdout.close()
        sys.exit("theremin: The disk is full. Make room, or send the output elsewhere.")


def run(arguments: list[str]) -> int:
    """Run one command line, and give its exit status."""
    try:
        return theremin.main(arguments, "theremin", standalone_mode=False) or 0
    except ThereminError as error:
        say(f"theremin: {error}", err=True)
        return 1
    except click.exceptions.NoArgsIsHelpError as bare:
        click.echo(bare.format_message())
        return 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "theremin"
        say(f"theremin: {error.format_message()}", f"See `{command} --help`.", err=True)
        return error.exit_code
    except click.Abort:
        return 128 + signal.SIGINT
