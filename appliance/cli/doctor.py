"""`theremin doctor`: runs every check, and prints how to fix each problem."""

import click

from appliance.cli.debug import DEBUG
from appliance.cli.options import with_source
from appliance.cli.terminal import counted, say, say_row
from appliance.settings.file.source import Source


@click.command()
@DEBUG
@with_source
def doctor(source: Source) -> None:
    """Check everything, and give the cure for each problem. The exit status is 1 if there is one.

    A running instrument is asked about its devices. Otherwise they are opened here, in silence.
    The output can be pasted into a bug report.
    """
    from appliance.clients.doctor.checks import examine
    from appliance.clients.doctor.findings import Severity
    from appliance.clients.doctor.host import versions

    for line in (*versions(), ""):
        say_row("", line)
    problems = 0
    for finding in examine(source):
        say_row(finding.label, finding.message)
        problems += finding.severity == Severity.PROBLEM
    say("", f"{counted(problems, 'problem')} found." if problems else "No problems found.")
    if problems:
        raise click.exceptions.Exit(1)
