"""`theremin play` with no file: live play, and a line that says what is heard, or why nothing."""

from collections.abc import Iterator

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table

from appliance.cli.terminal import counted, say
from appliance.service.control.protocol import Status
from appliance.service.supervisor.main_loop import playing
from appliance.settings.file.source import Source


def play_live(source: Source) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    with playing(source, say) as supervisor:
        show = _show_line if console.is_interactive else _log_changes
        show(console, (status for status in supervisor.statuses() if status.state != "starting"))


def _show_line(console: Console, statuses: Iterator[Status]) -> None:
    with Live(console=console, auto_refresh=False, transient=True) as live:
        for status in statuses:
            live.update(live_line(status), refresh=True)


def _log_changes(console: Console, statuses: Iterator[Status]) -> None:
    """Prints only changes, since ten lines a second would flood a pipe or a log."""
    shown = None
    for status in statuses:
        hands, message, volume = _reading(status)
        if (state := (hands, status.muted, volume == 0 and message)) != shown:
            shown = state
            console.print(f"{hands}  {message}  volume {volume:.0%}")


def live_line(status: Status) -> Table:
    (hands, message, volume), figures = _reading(status), status.figures
    line = Table.grid(*(Column(width=w, no_wrap=True) for w in (7, 30, 5, 4, 30)), padding=(0, 1))
    line.add_row(
        hands,
        message,
        ProgressBar(total=1, completed=volume, complete_style="green", finished_style="green"),
        f"{volume:4.0%}",
        f"{figures.fps:3.0f} fps {figures.delay_ms:3.0f} ms  underruns: {figures.underruns}",
    )
    return line


def _reading(status: Status) -> tuple[str, str, float]:
    heard = status.heard
    hands = counted(heard.hands, "hand")
    return (
        (hands, "muted: `theremin unmute`", 0)
        if status.muted
        else (hands, heard.message, heard.volume)
    )
