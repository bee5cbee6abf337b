"""Score the masks of `theremin segment` against labels, and on pictures without hands."""

import tempfile
from pathlib import Path

import cv2
import numpy as np

from appliance.errors import ThereminError
from appliance.media.pictures import read_picture
from tools.bench.command import THEREMIN, output_of
from tools.bench.referee.photos import read_photo

SPECK_SHARE = 0.002  # a blob under this share of the picture is not a hand


def segment(pictures: list[Path]) -> list[np.ndarray]:
    if not pictures:
        raise ThereminError("That folder has no pictures to score. See docs/data.md.")
    with tempfile.TemporaryDirectory() as out:
        output_of(*THEREMIN, "segment", *pictures, "--out", out)
        return [read_picture(Path(out, f"{path.stem}.png"))[..., 0] > 127 for path in pictures]


def labelled_figures(folder: Path) -> dict[str, float]:
    photos = [read_photo(label) for label in sorted(folder.glob("*.json"))]
    overlaps, edges_percent = [], []
    for photo, found in zip(photos, segment([photo.path for photo in photos]), strict=True):
        labelled = np.any(photo.hands, axis=0)
        overlaps.append((found & labelled).sum() / (found | labelled).sum())
        edges_percent.append(100 * abs(_right_edge_share(found) - _right_edge_share(labelled)))
    return {
        "mean_iou": float(np.mean(overlaps)),
        "iou_5th_percentile": float(np.percentile(overlaps, 5)),
        "edge_error_95th_percent_of_width": float(np.percentile(edges_percent, 95)),
    }


def empty_figures(folder: Path) -> dict[str, float]:
    found = [_has_blob(mask) for mask in segment(sorted(folder.rglob("*.jpg")))]
    return {"false_hand_percent": 100 * float(np.mean(found))}


def _has_blob(mask: np.ndarray) -> bool:
    areas_px = cv2.connectedComponentsWithStats(mask.astype(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return bool((areas_px > SPECK_SHARE * mask.size).any())


def _right_edge_share(mask: np.ndarray) -> float:
    return float(np.flatnonzero(mask.any(axis=0)).max(initial=0) / mask.shape[1])
