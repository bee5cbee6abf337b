"""The referee's own script, listening and goals, loaded from the folder that holds them."""

import importlib
import json
import sys
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from numpy.typing import NDArray

from appliance.errors import ThereminError
from tools.bench.figures import Figure

# In many other photos the wrist is the outer edge.
FAIR_PHOTOS = (
    *("ml01003", "ml01010", "ml01011", "ml01013", "ml01018", "ml01021"),
    *("ml02007", "ml02017", "ml02020", "ml02032"),
)
USUAL_VIBRATO_HZ = 6

photo_option = click.option(
    "--photo",
    "names",
    multiple=True,
    default=FAIR_PHOTOS,
    metavar="NAME",
    help="Use this photo instead of the ten fair ones. May be repeated.",
)


class Run(NamedTuple):
    photo: str
    goals: str
    vibrato_hz: int

    def __str__(self) -> str:
        return f"{self.photo}, {self.goals}, {self.vibrato_hz} Hz"


class Verdict(NamedTuple):
    figures: list[Figure]
    cents: NDArray[np.float64]  # at each of `listening.TIME`


class Referee:
    def __init__(self, folder: Path, photos: Path, clips: Path) -> None:
        if not (folder / "goals.json").is_file():
            raise ThereminError(f"{folder} has no goals.json. Name the referee's folder.")
        self._photos, self._clips = photos, clips
        self._goals = json.loads((folder / "goals.json").read_text())
        sys.path.insert(0, str(folder.resolve()))  # its modules import each other by bare name
        self._labels, self.performance, self.listening = map(
            importlib.import_module, ("labels", "performance", "listening")
        )

    def fps(self, goals: str) -> int:
        return int(self._goals[goals]["fps"])

    def delay_ms(self, goals: str) -> float:
        return float(self._goals[goals]["delay_ms"])

    def clip_path(self, run: Run) -> Path:
        return self._clips / f"{run.photo}_{self.fps(run.goals)}_{run.vibrato_hz}.avi"

    def clip(self, run: Run) -> Path:
        """Filmed on first use."""
        path, label = self.clip_path(run), self._photos / f"{run.photo}.json"
        if not path.exists():
            if not label.is_file():
                raise ThereminError(f"There is no {label}. Name the folder of LabelMe photos.")
            self._clips.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f"draft_{path.name}")  # an interrupted clip must not be kept
            photo = self._labels.read_photo(label)
            self.performance.film(photo, draft, self.fps(run.goals), run.vibrato_hz)
            draft.replace(path)
        return path

    def judge(self, run: Run, samples: NDArray[np.float64], rate_hz: int) -> Verdict:
        cents, level = self.listening.pitch_and_level(samples, rate_hz)
        delay_s = self.delay_ms(run.goals) / 1000
        values = self.listening.pitch_figures(cents, level, delay_s, run.vibrato_hz)
        values |= self.listening.level_figures(samples, rate_hz, level)
        bounds = self._goals[run.goals]["bounds"]
        figures = [Figure(name, float(values[name]), *bounds.get(name, ())) for name in values]
        return Verdict(figures, cents)
