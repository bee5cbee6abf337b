"""A hand with its arm on a clear ground, and its files in the cache."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from appliance.media.pictures import write_png
from appliance.vision.frame import Picture

POSES_PER_PERSON = 4  # rendered sprites come in runs of this many with one shape of hand


@dataclass(frozen=True)
class Sprite:
    bgra: Picture
    hand: Picture  # coverage, up to the wrist
    fingers: Picture  # coverage of the part that `tools.train.data.fingers` describes
    size_px: float  # the root of the area that the hand would cover if it were open and flat
    size_is_exact: bool


def read(path: Path, flags: int = cv2.IMREAD_UNCHANGED) -> Picture:
    return np.asarray(cv2.imread(str(path), flags), np.uint8)


def write(path: Path, picture: Picture) -> None:
    """Whole or not at all, since a run that resumes passes over the files that are there."""
    partial = path.with_suffix(".partial")
    write_png(partial, picture)
    partial.replace(path)


def is_saved(folder: Path, name: str) -> bool:
    return (folder / f"{name}.npz").exists()


def save(folder: Path, name: str, sprite: Sprite) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"{name}.partial"
    with partial.open("wb") as file:
        np.savez(file, **vars(sprite))
    partial.replace(folder / f"{name}.npz")


def load_folder(folder: Path) -> list[Sprite]:
    sprites = []
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as parts:
            pictures = parts["bgra"], parts["hand"], parts["fingers"]
            sprites.append(Sprite(*pictures, float(parts["size_px"]), bool(parts["size_is_exact"])))
    return sprites
