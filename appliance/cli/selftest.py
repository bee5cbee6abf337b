"""`theremin selftest`: the hardware check with prompts, and one report of it."""

from collections.abc import Iterable
from pathlib import Path

import click

from appliance.cli.options import FORCE, PATH, with_source
from appliance.cli.terminal import counted, say, say_row
from appliance.clients.doctor.checks import examine
from appliance.clients.doctor.findings import Finding, Severity, note, ok, problem
from appliance.clients.doctor.host import versions
from appliance.clients.selftest.measures import Watcher
from appliance.clients.selftest.report import report
from appliance.clients.selftest.steps import STEPS, CheckStep
from appliance.errors import ThereminError
from appliance.media.output_kinds import REPORT
from appliance.media.overwrite import drafted
from appliance.service.control.client import connected
from appliance.service.control.protocol import FrameView
from appliance.settings.file.source import Source

LONGEST_REMARK = 1000


@click.command()
@click.argument("out", type=PATH, metavar="[OUT.md]", default="theremin-selftest.md")
@click.option("--picture", is_flag=True, help="Put one frame from the camera into the report.")
@FORCE
@with_source
def selftest(source: Source, out: Path, picture: bool, force: bool) -> None:
    """Try a running instrument step by step, and write a report to attach to an issue.

    It takes about ten minutes. Any step can be skipped, and Ctrl-C ends it early with a report of
    what was done. The exit status is 1 if there is a problem.
    """
    examined: list[Finding] = []
    tried: list[Finding] = []
    view = None
    with drafted([(out, REPORT)], force=force) as drafts:
        with connected() as client:
            status = client.status()
        steps = [step for step in STEPS if step.applies(status)]
        try:
            say("Turn the speaker down first. These are the doctor's checks:")
            _show(examine(source), examined)
            for number, step in enumerate(steps, 1):
                say("")
                say_row(f"{number} of {len(steps)}. ", step.task)
                found, seen = _take(step)
                _show(found, tried)
                view = view or seen
        except (click.Abort, KeyboardInterrupt):
            tried.append(note("the rest", "Not tried: the self-test was ended early."))
        sections = {"Doctor": examined, "Steps": tried}
        drafts[out].write_bytes(report(versions(), sections, view if picture else None))
    problems = sum(each.severity == Severity.PROBLEM for each in examined + tried)
    holds = "one picture from the camera" if picture and view else "no picture"
    say("", f"Wrote {out}, with {counted(problems, 'problem')}. It holds {holds}.")
    if problems:
        raise click.exceptions.Exit(1)


def _show(found: Iterable[Finding], kept: list[Finding]) -> None:
    for finding in found:
        say_row(finding.label, finding.message)
        kept.append(finding)


def _take(step: CheckStep) -> tuple[list[Finding], FrameView | None]:
    skipped = [note(step.subject, "Skipped.")]
    if isinstance(step.check, str):
        answer = _choose(step.check, "yes", "no", "skip")
        if answer == "no":
            remark = click.prompt("What happened", default="", show_default=False)
            return [problem(step.subject, f"{step.check} No. {remark[:LONGEST_REMARK]}")], None
        return [ok(step.subject, f"{step.check} Yes.")] if answer == "yes" else skipped, None
    if _choose("It is measured once both hands are in view.", "go", "skip") == "skip":
        return skipped, None
    try:
        with connected() as client:  # a new connection, since earlier steps restart the service
            return step.check(Watcher(client), say)
    except ThereminError as error:
        return [problem(step.subject, str(error))], None


def _choose(question: str, *choices: str) -> str:
    """Takes a choice or its beginning, in either case."""

    def matched(typed: str) -> str:
        for choice in choices:
            if typed.strip() and choice.startswith(typed.strip().lower()):
                return choice
        raise click.BadParameter(f"Type {', '.join(choices[:-1])} or {choices[-1]}.")

    return str(click.prompt(f"{question} [{'/'.join(choices)}]", value_proc=matched))
