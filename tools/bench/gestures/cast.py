"""Hands and rooms that the network was not trained on."""

from pathlib import Path

import cv2
import numpy as np

from appliance.vision.frame import Picture
from tools.bench.gestures.acting import HEIGHT_PX, WIDTH_PX, Cutout
from tools.train.data import sources
from tools.train.render.film import FilmedHand, Placement
from tools.train.render.geometry import Pinhole

# Tall, so that the arm runs out of the picture wherever the hand is put.
PORTRAIT = Pinhole(300, 700, 600, (150, 160))


def digits(data: Path) -> dict[str, list[Path]]:
    """Each person's photos, named pNNN_dD_NUMBER."""
    people: dict[str, list[Path]] = {}
    for path in sources.pictures(data, "sign_digits"):
        people.setdefault(path.name[:4], []).append(path)
    return people


def rooms(data: Path) -> list[Picture]:
    paths = [p for p in sources.pictures(data, *sources.ROOMS) if sources.is_set_aside(p)]
    ceilings = [np.asarray(cv2.imread(str(path))) for path in paths if "_up" in path.stem]
    return [np.asarray(cv2.resize(room, (WIDTH_PX, HEIGHT_PX))) for room in ceilings]


def photographed(path: Path) -> Cutout:
    """The photos end just below the wrist, so their last row is drawn out into an arm."""
    bgr = np.asarray(cv2.imread(str(path)))
    mask = np.asarray(cv2.imread(str(path.parents[1] / "masks_auto" / f"{path.stem}.png"), 0))
    bgra = np.asarray(cv2.resize(np.dstack((bgr, mask))[:-2], None, fx=2, fy=2))
    bgra[..., 3] = cv2.erode(bgra[..., 3], np.ones((3, 3), np.uint8))
    return Cutout(np.pad(bgra, ((0, 500), (0, 0), (0, 0)), "edge"), np.pad(bgra[..., 3], (0, 1)))


def rendered(hand: FilmedHand, placement: Placement) -> Cutout:
    layer = hand.render(placement)
    return Cutout(layer.bgra, layer.hand)
