"""Hand position against sounded pitch, in four passages of the referee's performance."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from tools.bench.referee import Referee, Run

COLOURS = ("#0072b2", "#d55e00")  # told apart with any colour vision


def draw(referee: Referee, run: Run, heard: dict[str, NDArray[np.float64]], path: Path) -> None:
    script, time_s = referee.performance, referee.listening.TIME
    hand = (
        script.edge_at(time_s, run.vibrato_hz) + script.reach_at(time_s)
    ) * script.CENTS_PER_PIXEL
    passages = {  # each begins with the hand at rest
        "Held note": script.HOLD,
        f"Vibrato, {run.vibrato_hz} Hz": (script.VIBRATO[0] - 0.1, script.VIBRATO[0] + 0.6),
        "Leap": (script.LEAP[0] - 0.1, script.LEAP[1] + 0.15),
        "Spreading hand": (script.REACH[0] - 0.1, script.REACH[1] + 0.2),
    }
    sheet = Figure((10, 5.5), layout="constrained")
    for panel, (title, (start_s, end_s)) in zip(
        sheet.subplots(2, 2).flat, passages.items(), strict=True
    ):
        shown = referee.listening.during(start_s, end_s)
        rest = referee.listening.during(start_s, start_s + 0.1)
        time_ms = 1000 * (time_s[shown] - start_s)
        panel.plot(time_ms, hand[shown] - hand[rest].mean(), "0.75", linewidth=4, label="Hand")
        for (name, cents), colour in zip(heard.items(), COLOURS, strict=True):
            panel.plot(
                time_ms, cents[shown] - cents[rest].mean(), colour, linewidth=1.2, label=name
            )
        panel.set(title=title, xlabel="ms", ylabel="cents from the start")
        panel.spines[["top", "right"]].set_visible(False)
    sheet.legend(*panel.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    sheet.suptitle(
        f"Hand position and sounded pitch: {referee.fps(run.goals)} fps,"
        f" {referee.delay_ms(run.goals):g} ms from capture to sound"
    )
    sheet.savefig(path, dpi=100)
