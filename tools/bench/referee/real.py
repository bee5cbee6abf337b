"""Real hands on real video. The true pitch is unknown, but one picture must give one note.

Each clip shows two hands throughout. It is played as it is, and twice more a few pixels aside with
new noise: once forwards, to compare the sound, and once backwards, to compare the trace.
"""

import csv
import json
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from appliance.errors import ThereminError
from appliance.media.video import read_video
from appliance.pipeline.frames_to_motion import Follower
from appliance.settings.schema import Settings
from tools.bench.compare import rival
from tools.bench.compare.cpu_time import take_turns
from tools.bench.referee import listening
from tools.bench.referee.feel import sound_of
from tools.bench.referee.performance import CENTS_PER_PIXEL, write_clip
from tools.bench.tones import settings_with

SHIFT_PX, NOISE_LEVELS, DELAY_MS = 3.4, 2.0, 60
SETTLING_S = 0.4  # the start of each play is not scored
AUDIBLE = 0.01
ALWAYS_LOUD = {"volume.silent_size": 0.95, "volume.full_size": 0.9}
OURS, THEIRS = "Ours", "MediaPipe"

Measures = dict[str, np.ndarray]  # errors and costs, one for each frame or millisecond


class Play(NamedTuple):
    cents: np.ndarray  # for each frame; NaN unless two hands play
    size: np.ndarray
    samples: np.ndarray
    rate_hz: int


def play_ours(clip: Path, length_s: float) -> Play:
    trace = clip.with_suffix(".csv")
    options = (f"--set={key}={value}" for key, value in ALWAYS_LOUD.items())
    samples, rate_hz = sound_of(clip, DELAY_MS, "--trace", trace, *options)
    rows = list(csv.DictReader(trace.read_text().splitlines()))
    pitch_hz, size = (
        np.array([float(row[key]) if row["hands"] == "2" and row[key] else np.nan for row in rows])
        for key in ("pitch_hz", "size")
    )
    return Play(1200 * np.log2(pitch_hz), size, samples, rate_hz)


def play_mediapipe(clip: Path, length_s: float) -> Play:
    settings = settings_with(ALWAYS_LOUD)
    with rival.Rival(settings) as tracker:
        readings = [tracker.follow(frame) for frame, _ in read_video(clip)]
    _, cents, size = np.array(readings).T
    samples = rival.sound(readings, 1, settings, DELAY_MS / 1000, length_s)
    return Play(cents, size, samples, settings.sound.rate_hz)


PLAYERS: dict[str, Callable[[Path, float], Play]] = {OURS: play_ours, THEIRS: play_mediapipe}


def measure(clip: Path, trackers: Sequence[str]) -> dict[str, Measures]:
    """Every tracker gets the same three files."""
    video, pictures = cv2.VideoCapture(str(clip)), []
    while (picture := video.read()[1]) is not None:
        pictures.append(picture)
    fps = round(video.get(cv2.CAP_PROP_FPS))
    if len(pictures) <= 2 * SETTLING_S * max(fps, 0):
        raise ThereminError(f"{clip} must be a video of over {2 * SETTLING_S:g} s.")
    labels = clip.with_name("edges.json")
    edges_px = json.loads(labels.read_text()).get(clip.stem, {}) if labels.exists() else {}
    versions = pictures, _shifted(pictures, 0), _shifted(pictures, 1)[::-1]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.avi") for name in ("plain", "again", "backwards")]
        for path, version in zip(paths, versions, strict=True):
            write_clip(path, version, fps)
        return {
            name: errors(
                [PLAYERS[name](path, len(pictures) / fps) for path in paths], fps, edges_px
            )
            | costs
            for name, costs in _costs(paths[0], trackers).items()
        }


def _shifted(pictures: list[np.ndarray], seed: int) -> list[np.ndarray]:
    """With new noise, and moved toward higher notes, which is leftward before mirroring."""
    random, move = np.random.default_rng(seed), np.array([[1, 0, -SHIFT_PX], [0, 1, 0]])
    moved = (
        cv2.warpAffine(p, move, p.shape[1::-1], None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
        for p in pictures
    )
    noisy = (p + NOISE_LEVELS * random.standard_normal(p.shape, np.float32) for p in moved)
    return [np.clip(p + 0.5, 0, 255).astype(np.uint8) for p in noisy]


def _costs(clip: Path, trackers: Sequence[str]) -> dict[str, Measures]:
    """CPU time of all threads, from a decoded frame to the controls."""
    frames = (frame for frame, _ in read_video(clip))
    with Follower(Settings()) as ours:
        playing: list[Callable] = [lambda frame: ours.follow(frame)[0].count == 2]
        if THEIRS in trackers:
            with rival.Rival(Settings()) as theirs:
                timed = take_turns(frames, *playing, lambda frame: theirs.follow(frame).size > 0)
        else:
            timed = take_turns(frames, *playing)
    return {
        name: {"cpu": cpu_s, "playing cpu": cpu_s[played > 0]}
        for name, own in zip(trackers, timed, strict=True)
        for played, cpu_s in [np.array(own).T]
    }


def errors(plays: Sequence[Play], fps: int, edges_px: dict[str, float]) -> Measures:
    """`edges_px` gives the true edge of some frames, from the left of the unmirrored picture."""
    settled = np.arange(len(plays[0].cents)) >= SETTLING_S * fps
    plain, _, back = (np.where(settled, [play.cents, play.size], np.nan) for play in plays)
    heard, heard_again = (_heard_cents(play, len(settled) / fps) for play in plays[:2])
    shift_cents = SHIFT_PX * CENTS_PER_PIXEL
    off = np.array([plain[0, int(number)] + x * CENTS_PER_PIXEL for number, x in edges_px.items()])
    off = off[np.isfinite(off)]
    return {
        "playing": np.isfinite([plain[0, settled], back[0, settled]]).ravel(),
        "picture": back[0, ::-1] - plain[0] - shift_cents,
        "size": 100 * np.log(back[1, ::-1] / plain[1]),
        "sound": heard_again - heard - shift_cents,
        "edge": off - np.median(off) if off.size else off,
    }


def _heard_cents(play: Play, length_s: float) -> np.ndarray:
    """One for each millisecond after settling, and NaN in silence."""
    time_s = np.arange(0, length_s, listening.STEP_S)
    cents, level = listening.pitch_and_level(play.samples, play.rate_hz, time_s)
    return np.where(ndimage.minimum_filter1d(level, 41) > AUDIBLE, cents, np.nan)[
        time_s >= SETTLING_S
    ]


def figures(clips: Sequence[Measures]) -> dict[str, float]:
    """Over all the frames of these clips. A figure with nothing to measure is NaN."""

    def pooled(name: str, statistic: Callable[..., float], *arguments: float) -> float:
        values = np.concatenate([clip.get(name, []) for clip in clips])
        sizes = np.abs(values[np.isfinite(values)])
        return float(statistic(sizes, *arguments)) if sizes.size else np.nan

    return {
        "playing_percent": 100 * pooled("playing", np.mean),
        "same_picture_median_cents": pooled("picture", np.median),
        "same_picture_95th_cents": pooled("picture", np.percentile, 95),
        "same_picture_size_95th_percent": pooled("size", np.percentile, 95),
        "same_sound_95th_cents": pooled("sound", np.percentile, 95),
        "keyed_edge_95th_cents": pooled("edge", np.percentile, 95),
        "cpu_ms_per_frame": 1000 * pooled("cpu", np.mean),
        "cpu_ms_per_playing_frame": 1000 * pooled("playing cpu", np.mean),
    }
