"""Film the scripted performance, play a clip through `theremin play`, and judge its sound."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import soundfile

from tools.bench.command import THEREMIN, cached, output_of
from tools.bench.figures import Figure
from tools.bench.referee import listening, performance
from tools.bench.referee.goals import GOALS
from tools.bench.referee.photos import FAIR_PHOTOS, read_photo

photo_option = click.option(
    "--photo",
    "names",
    multiple=True,
    default=FAIR_PHOTOS,
    metavar="NAME",
    help="Use this photo instead of the ten fair ones. May be repeated.",
)


def sound_of(clip: Path, delay_ms: float, *options: object) -> tuple[np.ndarray, int]:
    """The first channel of the WAV that `theremin play` writes, and its rate in Hz."""
    with tempfile.TemporaryDirectory() as folder:
        wav = Path(folder, "sound.wav")
        output_of(*THEREMIN, "play", clip, "--wav", wav, "--delay", delay_ms, *options)
        samples, rate_hz = soundfile.read(wav, always_2d=True)
    return samples[:, 0], rate_hz


class Verdict(NamedTuple):
    figures: list[Figure]
    cents: np.ndarray  # at each of `listening.TIME_S`


class FeelRun(NamedTuple):
    photo: str
    goals: str
    vibrato_hz: int = performance.USUAL_VIBRATO_HZ

    def __str__(self) -> str:
        return f"{self.photo}, {self.goals}, {self.vibrato_hz} Hz"

    def clip(self, photos: Path, clips: Path) -> Path:
        """It is filmed on first use, and kept in `clips`."""
        fps = GOALS[self.goals].fps

        def film(path: Path) -> None:
            photo = read_photo(photos / f"{self.photo}.json")
            frames = performance.frames(photo, fps, self.vibrato_hz)
            performance.write_clip(path, performance.mirrored(frames), fps)

        return cached(clips / f"{self.photo}_{fps}_{self.vibrato_hz}.avi", film)

    def judge(self, samples: np.ndarray, rate_hz: int) -> Verdict:
        goals = GOALS[self.goals]
        cents, level = listening.pitch_and_level(samples, rate_hz)
        values = listening.pitch_figures(cents, level, goals.delay_ms / 1000, self.vibrato_hz)
        values |= listening.level_figures(samples, rate_hz, level)
        return Verdict(goals.figures(values), cents)
