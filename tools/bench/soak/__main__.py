"""`python -m tools.bench.soak --minutes 30`. Exits with 1 if a goal is missed."""

import math
import os
import random
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from appliance.settings.schema import Settings
from tools.bench.command import run
from tools.bench.figures import report_goals
from tools.bench.memory import memory_mb
from tools.bench.soak import events
from tools.bench.soak.rig import Rig

GOALS_S = {events.FADE: 0.15, events.RESUME: 5, events.RELOAD: 1}
GROWTH_MB = 3
LAST_BIT = 2**-15  # rounding to 16 bits may lift a peak by this much


@click.command(help=__doc__)
@click.option("--minutes", type=click.FloatRange(1, 1440), default=30.0, show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
def main(minutes: float, seed: int) -> None:
    rng, length_s = random.Random(seed), 60 * minutes
    counts: Counter[str] = Counter()
    times_s: defaultdict[str, list[float]] = defaultdict(list)
    uses: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
    with TemporaryDirectory() as folder, ExitStack() as stack:
        rig = Rig(stack, Path(folder), round(length_s) + 120)
        times_s["Start to sound"].append(rig.seconds_to_sound())
        events.edit(rig, rng)
        began_s = time.monotonic()
        while (share := (time.monotonic() - began_s) / length_s) < 1:
            # A replaced child would hide its growth, so the last third brings no faults.
            event = rng.choice(events.ROUTINE + events.FAULTS * (share < 2 / 3))
            counts[event.__name__] += 1
            for name, time_s in event(rig, rng).items():
                times_s[name].append(time_s)
            rig.seconds_to_sound()
            time.sleep(rng.uniform(0.3, 2))
            for name, pid in rig.processes().items():
                if share > (0.1 if name == "supervisor" else 0.72):
                    files = len(os.listdir(f"/proc/{pid}/fd"))
                    uses[name].append((memory_mb(pid, "Pss_Anon"), files))

    print(counts.total(), "events and no stuck note:", dict(counts))
    ceiling = 10 ** (Settings().sound.ceiling_db / 20)
    goals = {f"peak {20 * math.log10(rig.peak):.2f} dBFS": rig.peak <= ceiling + LAST_BIT}
    for name, each_s in times_s.items():
        text = f"{name}: median {median(each_s):.2f} s, worst {max(each_s):.2f} of {len(each_s)}"
        goals[text] = max(each_s) <= GOALS_S.get(name, 5)
    for name, use in uses.items():
        quarter = max(len(use) // 4, 1)
        (mb, files), (last_mb, last_files) = (
            map(median, zip(*part, strict=True)) for part in (use[:quarter], use[-quarter:])
        )
        text = f"{name}: {mb:.1f} then {last_mb:.1f} MB, {files:.0f} then {last_files:.0f} files"
        goals[text] = last_mb - mb < GROWTH_MB and last_files <= files
    raise SystemExit(not report_goals(goals))


if __name__ == "__main__":
    run(main)
