"""A measured figure beside its goal, and tables of them."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np


class Figure(NamedTuple):
    name: str  # ends in its unit
    value: float
    least: float = -math.inf
    most: float = math.inf

    @property
    def margin(self) -> float:
        """The distance to the nearer bound, negative beyond it. A NaN value misses any goal."""
        if math.isnan(self.value) or not self.goal:
            return -math.inf if self.goal else math.inf
        return float(np.fmin(self.value - self.least, self.most - self.value))

    @property
    def holds(self) -> bool:
        return self.margin >= 0

    @property
    def goal(self) -> str:
        bounds = ((">=", self.least), ("<=", self.most))
        return ", ".join(f"{sign} {bound:g}" for sign, bound in bounds if math.isfinite(bound))

    def __str__(self) -> str:
        verdict = "" if self.holds else "MISSED"
        return f"{self.name:34}{self.value:9.3f}  {self.goal:16}{verdict}".rstrip()


def report(figures: Iterable[Figure]) -> bool:
    """Print each as it is measured. True if all of them hold."""
    holds = True
    for figure in figures:
        print(figure, flush=True)
        holds &= figure.holds
    return holds


def report_goals(goals: dict[str, bool]) -> bool:
    """Like `report`, for goals that are described in words."""
    for text, met in goals.items():
        print("met   " if met else "MISSED", text)
    return all(goals.values())


def markdown(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(header)
    lines = [f"| {' | '.join(cells)} |" for cells in (names, *rows)]
    return "\n".join([lines[0], "|---" * len(names) + "|", *lines[1:]])


def summary(runs: dict[str, Sequence[Sequence[Figure]]]) -> str:
    """A row for each figure that has a goal. All runs hold the same figures."""
    header = ["Figure", "Goal"]
    rows: dict[str, list[str]] = {}
    for tracker, own_runs in runs.items():
        header += [f"{tracker} {word}".strip() for word in ("median", "worst", "holds")]
        for figures in zip(*own_runs, strict=True):
            worst = min(figures, key=lambda figure: figure.margin)
            if worst.goal:
                rows.setdefault(worst.name, [f"`{worst.name}`", worst.goal]).extend(
                    [
                        f"{np.median([figure.value for figure in figures]):.2f}",
                        f"{worst.value:.2f}",
                        f"{sum(figure.holds for figure in figures)}/{len(figures)}",
                    ]
                )
    return markdown((name[0].upper() + name[1:] for name in header), rows.values())
