"""The hands in the training photos that have both a mask and landmarks, and their sizes."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.vision.frame import Picture
from tools.train.data import sources
from tools.train.data.fingers import KNUCKLES
from tools.train.data.parts import KNUCKLE, WRIST, Part
from tools.train.data.sprites import read

# The palm's bones keep their length in any pose. MediaPipe shortens those of bent fingers.
_BONES = np.array([(WRIST, knuckle) for knuckle in KNUCKLES] + 2 * [(KNUCKLES[0], KNUCKLES[-1])])
_TIPS = [knuckle + 3 for knuckle in KNUCKLES]


@dataclass(frozen=True)
class LabelledHand:
    name: str
    path: Path
    bgr: Picture
    label: Picture  # `Part` codes of the whole photo
    mask: NDArray[np.bool_]
    marks: NDArray[np.float64]  # x, y and depth, in pixels

    @property
    def bones_px(self) -> float:
        return float(np.linalg.norm(np.subtract(*self.marks[_BONES.T]), axis=1).sum())

    @property
    def is_open(self) -> bool:
        """Whether it faces the camera with straight fingers."""
        reaches_px = np.linalg.norm(self.marks[:, :2] - self.marks[WRIST, :2], axis=1)
        width_px = np.linalg.norm(self.marks[5, :2] - self.marks[17, :2])
        straight = (reaches_px[_TIPS] > 1.65 * reaches_px[KNUCKLES]).all()
        return bool(straight and width_px > 0.55 * reaches_px[KNUCKLE])

    def size_px(self, per_bones: float) -> float:
        """An open hand shows its size. That of any other is estimated from its bones."""
        root_area_px = float(np.sqrt(self.mask.sum()))
        return root_area_px if self.is_open else max(per_bones * self.bones_px, root_area_px)


def labelled_hands(data: Path, cache: Path) -> Iterator[LabelledHand]:
    landmarks = json.loads((cache / "landmarks.json").read_bytes())
    for path in sources.pictures(data, *sources.HANDS):
        key = sources.key_of(path)
        if not (label_path := cache / "labels" / f"{key}.png").exists():
            continue
        bgr, label = read(path, cv2.IMREAD_COLOR), read(label_path)
        for number, marks in enumerate(map(np.array, landmarks[key])):
            palm = marks[[WRIST, KNUCKLE], :2].mean(axis=0)
            x, y = np.clip(palm, 0, np.array(label.shape[::-1]) - 1).astype(int)
            if label[y, x] >= Part.HAND:
                yield LabelledHand(f"{key}_{number}", path, bgr, label, label == label[y, x], marks)


def size_per_bones(hands: Sequence[LabelledHand]) -> float:
    return float(np.median([np.sqrt(h.mask.sum()) / h.bones_px for h in hands if h.is_open]))
