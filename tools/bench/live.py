"""Times the live path on a clocked device: `python -m tools.bench.live --minutes 10`."""

import os
from pathlib import Path
from typing import NamedTuple

import click
from rich.console import Console

from appliance.cli.options import with_source
from appliance.devices.camera.drawn_hands import open_drawn_hands
from appliance.service import benchmark
from appliance.service.ipc.messages import Latency, Reports
from appliance.settings.file.source import Source
from tools.bench.clocked_device import DEVICE, clocked_device
from tools.bench.command import run
from tools.bench.figures import report_goals
from tools.bench.memory import memory_mb
from tools.bench.stalls import Stall, watching_for_stalls

GOAL_MS, GOAL_PERIOD_FRAMES, GOAL_MB = 5, 128, 250
GROWTH_MB = 2  # more than this is not the allocator settling
NOTICED_WITHIN_S = 0.05  # from a stall's end until the underrun that it caused is seen


class Underrun(NamedTuple):
    time_s: float
    period_s: float


@click.command()
@click.option("--minutes", type=click.FloatRange(0.01, 1440), default=10.0, show_default=True)
@with_source
def main(source: Source, minutes: float) -> None:
    """Play drawn hands at 640x480 and 120 fps. Exits with 1 if a goal is missed."""
    source = source._replace(assignments=(*source.assignments, f"sound.device={DEVICE}"))
    underruns: list[Underrun] = []
    with clocked_device() as variables, watching_for_stalls() as stalls:
        os.environ.update(variables)
        with benchmark.measuring(source, open_drawn_hands, muted=False) as statuses:
            benchmark.warmed_up(statuses)
            # Reading a process's memory map can stall it, so that stays outside the timed part.
            start_mb, own_start_mb = _memory_mb("Pss"), _memory_mb("Pss_Anon")
            end = start = benchmark.warmed_up(statuses)
            for status in benchmark.lasting(statuses, start, 60 * minutes):
                underrun = Underrun(status.audio.last_underrun_s, end.audio.mode.period_s)
                underruns += [underrun] * (status.audio.underruns - end.audio.underruns)
                end = status
            end_mb, own_end_mb = _memory_mb("Pss"), _memory_mb("Pss_Anon")

    Console(highlight=False).print(benchmark.summary(start, end), "")
    stalls = [stall for stall in stalls if start.audio.time_s < stall.end_s < end.audio.time_s]
    longest_ms = 1000 * max((stall.length_s for stall in stalls), default=0)
    print(f"The host stalled a core {len(stalls)} times, for at most {longest_ms:.1f} ms.")
    if not end.audio.real_time:
        print("Without real-time priority, a witness cannot tell the host's stalls from our load.")
    ours = sum(not _explain(underrun, start, stalls) for underrun in underruns)
    for name in start_mb:
        print(f"PSS of {name}: {start_mb[name]:.1f} MB, then {end_mb[name]:.1f} MB")

    late_ms = benchmark.percentile_ms(start, end, Latency.FRAME_TO_WRITE, 99)
    period = end.audio.mode.period_frames
    first_mb, last_mb = sum(start_mb.values()), sum(end_mb.values())
    # A library's share of PSS rises whenever another program that had loaded it exits.
    grown_mb = sum(own_end_mb.values()) - sum(own_start_mb.values())
    goals = {
        f"frame in to sample written {late_ms:.2f} ms at 99%, goal {GOAL_MS}": late_ms <= GOAL_MS,
        f"{ours} of {len(underruns)} underruns ours, goal 0": ours == 0,
        f"period {period}, goal {GOAL_PERIOD_FRAMES}": period <= GOAL_PERIOD_FRAMES,
        f"PSS {first_mb:.0f}, then {last_mb:.0f} MB, goal {GOAL_MB}": last_mb < GOAL_MB,
        f"anonymous PSS grew {grown_mb:+.1f} MB, goal {GROWTH_MB}": grown_mb < GROWTH_MB,
        f"{end.vision.hands} hands tracked, goal 2": end.vision.motion.tracked,
    }
    raise SystemExit(not report_goals(goals))


def _explain(underrun: Underrun, start: Reports, stalls: list[Stall]) -> bool:
    """Print an underrun with the host's longest stall near it. True if that took a period."""
    when_s = underrun.time_s
    near = [stall.length_s for stall in stalls if abs(when_s - stall.end_s) < NOTICED_WITHIN_S]
    stall_s = max(near, default=0)
    hosts = stall_s >= underrun.period_s
    print(
        f"Underrun at {when_s - start.audio.time_s:.2f} s, host stalled {1000 * stall_s:.1f} ms:",
        "the host's" if hosts else "ours",
    )
    return hosts


def _memory_mb(kind: str) -> dict[str, float]:
    """This process is the supervisor. Its other children are the rig, not the service."""
    pids = {"supervisor": os.getpid()}
    for pid in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
        command = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
        pids |= {name: int(pid) for name in ("vision", "audio") if name in command}
    return {name: memory_mb(number, kind) for name, number in pids.items()}


if __name__ == "__main__":
    run(main)
