"""The referee's feel goals over many photos: `python -m tools.bench.feel REFEREE PHOTOS CLIPS`."""

import subprocess
import sysconfig
import tempfile
from pathlib import Path

import click
import soundfile

from appliance.errors import ThereminError
from tools.bench import command
from tools.bench.figures import Figure, summary
from tools.bench.referee import USUAL_VIBRATO_HZ, Referee, Run, photo_option

GOAL_SETS = ("full", "60fps", "30fps")
VIBRATOS_HZ = (5, 6, 7)


@click.command()
@click.argument("folder", metavar="REFEREE", type=command.FOLDER)
@click.argument("photos", type=command.FOLDER)
@click.argument("clips", type=command.KEPT_FOLDER)
@photo_option
@click.option(
    "--goals",
    "goal_sets",
    multiple=True,
    type=click.Choice(GOAL_SETS),
    default=GOAL_SETS,
    help="Use only this goal set. May be repeated.",
)
@click.option("--all-vibratos", is_flag=True, help="Use 5, 6 and 7 Hz at 60 and 30 fps too.")
@click.option("--no-filming", is_flag=True, help="Use only the clips that CLIPS already holds.")
def main(
    folder: Path,
    photos: Path,
    clips: Path,
    names: tuple[str, ...],
    goal_sets: tuple[str, ...],
    all_vibratos: bool,
    no_filming: bool,
) -> None:
    """Play the referee's clips through `theremin play`. Exits with 1 if a goal is missed."""
    referee = Referee(folder, photos, clips)
    runs = [
        Run(name, goals, vibrato_hz)
        for goals in goal_sets
        for name in names
        for vibrato_hz in (VIBRATOS_HZ if all_vibratos or goals == "full" else [USUAL_VIBRATO_HZ])
    ]
    runs = [run for run in runs if not no_filming or referee.clip_path(run).exists()]
    if not runs:
        raise ThereminError(f"{clips} holds none of these clips. Leave out --no-filming.")
    results: dict[str, list[list[Figure]]] = {}
    held = dict.fromkeys(goal_sets, 0)
    for run in runs:
        figures = _judge(referee, run)
        missed = [figure for figure in figures if not figure.holds]
        print(f"{run}:" if missed else f"{run}: every goal holds", *missed, sep="\n  ", flush=True)
        results.setdefault(run.goals, []).append(figures)
        held[run.goals] += not missed
    for goals, own in results.items():
        print(
            f"\n`{goals}`, {referee.fps(goals)} fps with a delay of {referee.delay_ms(goals):g} ms:"
            f" every goal holds in {held[goals]} of {len(own)} runs.\n"
        )
        print(summary({"": own}))
    raise SystemExit(sum(held.values()) < len(runs))


def _judge(referee: Referee, run: Run) -> list[Figure]:
    theremin = Path(sysconfig.get_path("scripts"), "theremin")
    with tempfile.TemporaryDirectory() as scratch:
        wav, delay_ms = Path(scratch, "sound.wav"), referee.delay_ms(run.goals)
        played = subprocess.run(
            [theremin, "play", referee.clip(run), "--wav", wav, "--delay", f"{delay_ms:g}"],
            capture_output=True,
            text=True,
        )
        if played.returncode:
            raise ThereminError(f"{run}: {played.stderr.strip()}")
        return referee.judge(run, *soundfile.read(wav)).figures


if __name__ == "__main__":
    command.run(main)
