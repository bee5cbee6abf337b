"""The sets of goals in goals.toml, each for one frame rate and delay."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from tools.bench.figures import Figure


class GoalSet(NamedTuple):
    fps: int
    delay_ms: float  # from capture to sound
    bounds: dict[str, list[float]]

    def figures(self, values: dict[str, float]) -> list[Figure]:
        """Each value beside its goal, if it has one."""
        return [Figure(name, float(values[name]), *self.bounds.get(name, ())) for name in values]


_TABLES = tomllib.loads(Path(__file__).with_name("goals.toml").read_text())
GOALS = {name: GoalSet(**table) for name, table in _TABLES.items()}
