"""Hand position against sounded pitch, in four passages of the referee's performance."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from tools.bench.referee import performance as script
from tools.bench.referee.feel import FeelRun
from tools.bench.referee.goals import GOALS
from tools.bench.referee.listening import TIME_S, during

COLOURS = ("#0072b2", "#d55e00")  # told apart with any colour vision


def draw(run: FeelRun, heard: dict[str, NDArray[np.float64]], path: Path) -> None:
    hand = (
        script.edge_px_at(TIME_S, run.vibrato_hz) + script.reach_px_at(TIME_S)
    ) * script.CENTS_PER_PIXEL
    passages = {  # each begins with the hand at rest
        "Held note": script.HOLD_S,
        f"Vibrato, {run.vibrato_hz} Hz": (script.VIBRATO_S[0] - 0.1, script.VIBRATO_S[0] + 0.6),
        "Leap": (script.LEAP_S[0] - 0.1, script.LEAP_S[1] + 0.15),
        "Spreading hand": (script.REACH_S[0] - 0.1, script.REACH_S[1] + 0.2),
    }
    sheet = Figure((10, 5.5), layout="constrained")
    for panel, (title, (start_s, end_s)) in zip(
        sheet.subplots(2, 2).flat, passages.items(), strict=True
    ):
        shown = during(start_s, end_s)
        rest = during(start_s, start_s + 0.1)
        time_ms = 1000 * (TIME_S[shown] - start_s)
        panel.plot(time_ms, hand[shown] - hand[rest].mean(), "0.75", linewidth=4, label="Hand")
        for (name, cents), colour in zip(heard.items(), COLOURS, strict=True):
            panel.plot(
                time_ms, cents[shown] - cents[rest].mean(), colour, linewidth=1.2, label=name
            )
        panel.set(title=title, xlabel="ms", ylabel="cents from the start")
        panel.spines[["top", "right"]].set_visible(False)
    sheet.legend(*panel.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    fps, delay_ms, _ = GOALS[run.goals]
    sheet.suptitle(f"Hand and sounded pitch: {fps} fps, {delay_ms:g} ms from capture to sound")
    sheet.savefig(path, dpi=100)
