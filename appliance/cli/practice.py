"""`theremin practice`: exercises on the running instrument, and the report on a take."""

from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

import click
import msgspec

from appliance.cli.options import FORCE, PATH, with_settings
from appliance.cli.terminal import counted, say
from appliance.commands import Practise
from appliance.errors import ThereminError
from appliance.practice.exercises import EXERCISES
from appliance.practice.progress import BarScore, LessonProgress
from appliance.service.control.client import Client, connected
from appliance.service.control.protocol import Status
from appliance.settings.schema import Settings

if TYPE_CHECKING:
    from appliance.practice.report import ReportedNote


class _ExerciseGroup(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Any other word is an exercise to start."""
        return super().resolve_command(ctx, args if args[0] in self.commands else ["start", *args])


@click.group(
    cls=_ExerciseGroup, invoke_without_command=True, subcommand_metavar="[EXERCISE|COMMAND]"
)
@click.pass_context
def practice(ctx: click.Context) -> None:
    """Hear a note, an interval or a bar of a tune, play it back, and be scored.

    EXERCISE is a name from `theremin practice list`, or notes such as "A3 C4 | E4:2".
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(start)


@practice.command()
@click.argument("exercise", nargs=-1)
def start(exercise: tuple[str, ...]) -> None:
    """Start EXERCISE, or the last one again, and show its scores."""
    with connected() as client:
        if client.status().muted:
            raise ThereminError("The instrument is muted. Run `theremin unmute` first.")
        say(client.ask(Practise(True, " ".join(exercise) or None)))
        try:
            _show_lesson(client)
        except (KeyboardInterrupt, SystemExit):
            with suppress(ThereminError):
                client.ask(Practise(False))
            raise


@practice.command()
def stop() -> None:
    """End the exercise that is running."""
    with connected() as client:
        say(client.ask(Practise(False)))


@practice.command("list")
def list_exercises() -> None:
    """List the exercises and tunes, the easiest first."""
    say(f"{'Name':<16}Grade  What")
    say(*(f"{name:<16}{each.grade:<7}{each.title}" for name, each in EXERCISES.items()))


@practice.command()
@click.argument("take", type=PATH, metavar="TAKE.wav")
@click.option("--plot", type=PATH, metavar="OUT.png", help="Draw pitch against time.")
@click.option("--json", "as_json", is_flag=True, help="Print the notes as JSON.")
@FORCE
@with_settings
def report(take: Path, plot: Path | None, as_json: bool, force: bool, settings: Settings) -> None:
    """Print each note's error, steadiness and vibrato.

    The error is from the nearest note of tuning.scale, in tuning.key.
    """
    if plot and plot.suffix.lower() != ".png":
        raise click.UsageError(f"The plot is a PNG, so end its name in .png, unlike {plot}.")

    from appliance.media.output_kinds import PLOT
    from appliance.media.overwrite import drafted
    from appliance.media.pictures import write_png
    from appliance.practice.plot import draw_report
    from appliance.practice.report import report_take

    with drafted([(plot, PLOT)] if plot else [], [take], force) as drafts:
        found = report_take(take, settings.tuning)
        if not found.notes:
            raise ThereminError(
                f"{take} holds no steady note. Record the theremin alone, without a drone, a loop "
                "or a backing track."
            )
        if plot:
            write_png(drafts[plot], draw_report(found, settings.tuning))
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode({"notes": found.notes})))
        return
    say(f"{'Time':>8}  {'Length':>7}  {'Note':<7}{'Error':>7}{'Wander':>8}  Vibrato")
    say(*map(_row, found.notes))
    errors = [note.error_cents for note in found.notes]
    say(
        f"{counted(len(errors), 'note')}: {fmean(map(abs, errors)):.1f} cents off on average, and "
        f"leaning {fmean(errors):+.1f}. Error, wander and depth are in cents."
    )
    if plot:
        say(f"Wrote {plot}.")


def _row(note: "ReportedNote") -> str:
    minutes, seconds = divmod(round(note.start_s, 2), 60)
    vibrato = (
        f"{note.vibrato_hz:.1f} Hz, +/-{note.vibrato_cents:.0f}" if note.vibrato_hz else "none"
    )
    return (
        f"{minutes:2.0f}:{seconds:05.2f}  {note.length_s:5.2f} s  {note.note:<7}"
        f"{note.error_cents:+z7.1f}{note.wander_cents:8.1f}  {vibrato}"
    )


def _show_lesson(client: Client) -> None:
    last: LessonProgress | None = None
    for update in client.watch():
        if not (isinstance(update, Status) and (lesson := update.practice.lesson)):
            continue
        if last and lesson.serial != last.serial:
            say("Another exercise has begun.")
            return
        say(*map(_marks, lesson.scores[len(last.scores) if last else 0 :]))
        if not last or (lesson.step, lesson.scores) != (last.step, last.scores):
            if lesson.step == "playing":
                say(f"{len(lesson.scores) + 1} of {lesson.bars}: {' '.join(lesson.asked)}")
            elif lesson.step == "listening":
                say("  Your turn.")
            else:
                break
        last = lesson
    assert lesson
    if lesson.scores:
        say(f"Score: {lesson.points} of 100, over {counted(len(lesson.scores), 'bar')}.")
    if lesson.step == "unanswered":
        raise ThereminError("No answer came. `theremin monitor` shows what the camera sees.")


def _marks(score: BarScore) -> str:
    notes = [
        f"{each.note} {'missing' if each.error_cents is None else f'{each.error_cents:+z.0f}'}"
        for each in score.notes
    ]
    extra = [counted(score.extra_notes, "other note")] * bool(score.extra_notes)
    return f"  {score.points} points: {', '.join(notes + extra)}"
