"""Measures live play from the workers' reports, and makes the table that the benchmarks print."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from appliance.devices.camera.interface import CameraOpener
from appliance.errors import ThereminError
from appliance.service.ipc.messages import Latency, Reports
from appliance.service.supervisor.main_loop import playing
from appliance.settings.file.source import Source
from appliance.storage.paths import app_paths

# The first frames pay for imports and cold caches, which a player never hears.
WARM_UP_S = 1.0


@contextmanager
def measuring(source: Source, camera: CameraOpener, muted: bool) -> Iterator[Iterator[Reports]]:
    """Live play that stores nothing and sends nothing to other instruments."""
    alone = "panel.enabled=false", "midi.enabled=false", "osc.address="
    source = source._replace(assignments=(*source.assignments, *alone))
    with TemporaryDirectory(prefix="theremin-") as folder:
        own = app_paths()._replace(state_folder=Path(folder))
        with playing(source, lambda _: None, camera=camera, own=own) as supervisor:
            supervisor.handler.choose(muted=muted)
            yield filter(None, (supervisor.reports for _ in supervisor.statuses()))


def warmed_up(reports: Iterator[Reports]) -> Reports:
    first = next(reports, None)
    for report in reports:
        if first and report.audio.time_s - first.audio.time_s >= WARM_UP_S:
            return report
    raise _too_short()


def lasting(reports: Iterator[Reports], start: Reports, duration_s: float) -> Iterator[Reports]:
    for report in reports:
        yield report
        if report.audio.time_s - start.audio.time_s >= duration_s:
            return


def percentile_ms(start: Reports, end: Reports, stage: Latency, percent: float) -> float:
    then, now = ((s.vision.timings | s.audio.timings)[stage] for s in (start, end))
    return 1000 * now.since(then).percentile_s(percent)


def summary(start: Reports, end: Reports) -> Group:
    if end.vision.time_s <= start.vision.time_s or end.audio.time_s <= start.audio.time_s:
        raise _too_short()
    delays = Table(
        "Delay, ms", Column("median", justify="right"), Column("99%", justify="right"), box=None
    )
    for stage in Latency:
        figures = (f"{percentile_ms(start, end, stage, percent):.2f}" for percent in (50, 99))
        total = stage in (Latency.FRAME_TO_WRITE, Latency.CAPTURE_TO_SOUND)
        delays.add_row(("" if total else "  ") + stage.value, *figures, style="bold" * total)
    return Group(_facts(start, end), "", delays)


def _facts(start: Reports, end: Reports) -> Table:
    vision, audio = end.vision, end.audio
    vision_s, audio_s = vision.time_s - start.vision.time_s, audio.time_s - start.audio.time_s
    runs = vision.network_runs - start.vision.network_runs
    run_ms = 1000 * (vision.network_cpu_s - start.vision.network_cpu_s) / max(runs, 1)
    raised = audio.mode.period_frames != start.audio.mode.period_frames
    rows = {
        "Camera": vision.camera,
        "Frame rate": f"{(vision.frames - start.vision.frames) / vision_s:.1f} fps tracked, "
        f"{vision.dropped - start.vision.dropped} dropped, {vision.hands} hands at the end",
        "Network": f"{runs / vision_s:.1f} runs a second, {run_ms:.1f} ms of CPU each",
        "Sound": f"{audio.mode}" + f" (raised from {start.audio.mode.period_frames})" * raised,
        "Priority": "real time" if audio.real_time else "ordinary: real time is not allowed",
        "Underruns": f"{audio.underruns - start.audio.underruns} in {audio_s:.0f} s, "
        f"and {start.audio.underruns} while starting",
        "CPU": f"vision {(vision.cpu_s - start.vision.cpu_s) / vision_s:.0%}, "
        f"audio {(audio.cpu_s - start.audio.cpu_s) / audio_s:.0%} of one core",
    }
    table = Table(show_header=False, box=None)
    for name, text in rows.items():
        table.add_row(name, Text(text))
    return table


def _too_short() -> ThereminError:
    return ThereminError("Play ended before anything was measured. Let it run a few seconds.")
