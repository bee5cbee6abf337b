"""`theremin serve`: live play as a systemd service, which keeps running through every fault."""

from contextlib import suppress

import click

from appliance.cli.debug import DEBUG
from appliance.cli.options import with_source
from appliance.cli.terminal import say
from appliance.settings.file.source import Source
from appliance.sound.cues import Cue
from appliance.storage.paths import app_paths

NOTIFY_TICKS = 10
# The start-up chime waits this long, since a slow board first reopens its card to lengthen the
# period.
SETTLED_TICKS = 10


@click.command()
@DEBUG
@with_source
def serve(source: Source) -> None:
    """Play live until stopped, waiting for devices that are absent. systemd starts this."""
    from appliance.service.supervisor.main_loop import playing
    from appliance.system.systemd import Notifier

    systemd, chimed = Notifier(), app_paths().runtime_folder / "chimed"
    with playing(source, lambda line: say(line, err=True), as_service=True) as supervisor:
        systemd.tell("READY=1")
        sound, settled_ticks = None, 0
        for tick, status in enumerate(supervisor.statuses()):
            settled_ticks = settled_ticks + 1 if supervisor.reports and status.sound == sound else 0
            sound = status.sound
            if settled_ticks == SETTLED_TICKS and not chimed.exists():
                with suppress(OSError):  # without this file it would chime at every restart
                    chimed.touch()
                    if not status.muted:
                        supervisor.handler.sound(Cue.READY)
            if tick % NOTIFY_TICKS == 0 and supervisor.progressing:
                why = status.faults[0].message if status.faults else ""
                systemd.tell("WATCHDOG=1", f"STATUS={status.state.capitalize()}. {why}")
        systemd.tell("STOPPING=1")
