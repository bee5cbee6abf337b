"""Drawn videos, pictures and gestures. Each is made on first use, and kept."""

import shutil
from pathlib import Path

import cv2
import numpy as np

from appliance.demo.hands import random_hand
from appliance.demo.scene import Placing, film
from appliance.gestures.features.examples import Example, Taught
from appliance.gestures.features.silhouette import normalised
from appliance.gestures.matching.trajectories import track_of
from appliance.gestures.teaching import MOVEMENT_EXAMPLES, POSE_EXAMPLES
from appliance.storage.versioned_json import write_stored
from tools.bench.command import cached
from tools.bench.gestures.acting import FPS, write_video
from tools.bench.looped import write_looped
from tools.bench.rendered.script import eased

SIZES_PX = {"240p": (320, 240), "480p": (640, 480), "4K": (3840, 2160)}
LENGTHS_S = {"2 s": 2, "20 s": 20, "2 min": 120, "20 min": 1200}


class Inputs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()

    def video(self, name: str, one_hand: bool = False) -> Path:
        """`name` is a length and a size, such as "2 s, 4K"."""
        length, size = name.split(", ")
        return cached(
            self._folder / f"{name}{', one hand' * one_hand}.mp4",
            lambda path: write_looped(path, LENGTHS_S[length], SIZES_PX[size], one_hand),
        )

    def poses(self) -> Path:
        """A video of the two calibration poses."""

        def placing(time_s: float) -> Placing:
            share = eased((time_s - 1.7) / 0.6)
            return Placing(0.63 + 0.24 * share, 0.28 - 0.09 * share)

        pictures = (frame.bgr for frame in film(placing, 4, FPS))
        return cached(self._folder / "poses.mp4", lambda path: write_video(path, pictures))

    def pictures(self, count: int, size: str, one_hand: bool = False) -> list[str]:
        """Write copies of one picture into the working folder."""
        [frame] = film(lambda _: Placing(0.75, None if one_hand else 0.22), 1, 1)
        cv2.imwrite("picture.jpg", cv2.resize(frame.bgr, SIZES_PX[size]))
        return [shutil.copy("picture.jpg", f"{size}_{number}.jpg") for number in range(count)]

    def gestures(self, count: int) -> Path:
        """A file to import. Every third gesture is a movement, as taught in one live lesson."""
        return cached(
            self._folder / f"{count} gestures.json", lambda path: write_stored(path, _taught(count))
        )


def _taught(count: int) -> Taught:
    rng = np.random.default_rng(0)

    def example(moving: bool) -> Example:
        silhouette = normalised(random_hand(rng).coverage // 128)
        return Example(silhouette, track_of(rng.normal(size=(4, 3))) if moving else None)

    return {
        f"sign {number}": [
            example(moving) for _ in range(MOVEMENT_EXAMPLES if moving else POSE_EXAMPLES)
        ]
        for number in range(count)
        for moving in [number % 3 == 2]
    }
