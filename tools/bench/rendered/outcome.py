"""What one run of a scenario found, and a plot of several."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tools.bench.figures import Figure
from tools.bench.rendered.hearing import Curve


class Outcome(NamedTuple):
    title: str
    figures: list[Figure]
    curves: dict[str, tuple[Curve, Curve]]  # by label: seconds and values


def draw(outcomes: Sequence[Outcome], path: Path) -> None:
    from matplotlib.figure import Figure as Sheet

    sheet = Sheet((14, 2.2 * len(outcomes)), layout="constrained")
    panels = sheet.subplots(len(outcomes), squeeze=False)[:, 0]
    for panel, outcome in zip(panels, outcomes, strict=True):
        for label, curve in outcome.curves.items():
            panel.plot(*curve, ".-", label=label, linewidth=0.8, markersize=1)
        panel.set_title(outcome.title, loc="left", fontsize=10)
        panel.grid()
        panel.legend(fontsize=8)
    panels[-1].set_xlabel("seconds")
    sheet.savefig(path, dpi=90)
