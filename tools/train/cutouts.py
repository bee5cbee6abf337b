"""Cut the labelled hands out of their photos as sprites, in the form that the renderer writes.

A sprite is 192x320 BGRA with the hand on top and an arm that runs off the bottom, beside a picture
of the hand's own coverage. A cut-out that stopped at the wrist would teach the network that a hand
is whatever has no arm, so each wrist is drawn out into one.
"""

import json
from pathlib import Path

import click
import cv2
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from appliance.demo.hands import random_hand
from appliance.vision.frame import Picture
from tools.train import sources
from tools.train.parts import KNUCKLE, WRIST, Part, split_at_wrist
from tools.train.scenes import pick
from tools.train.stock import read, write

WIDTH_PX, HEIGHT_PX, WRIST_ROW = 192, 320, 170
DRAWN_HANDS = 300


def upright(marks: NDArray[np.float64], hand: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The affine map that stands a hand up, as large as fits."""
    up = marks[KNUCKLE] - marks[WRIST]
    turn = np.array([[-up[1], up[0]], [-up[0], -up[1]]]) / np.hypot(*up)
    x, y = turn @ (np.argwhere(hand)[:, ::-1] - marks[WRIST]).T
    zoom = min(180 / np.ptp(x), 160 / -y.min(), np.sqrt(8000 / hand.sum()))
    wrist_px = np.array([WIDTH_PX / 2 - zoom * (x.min() + x.max()) / 2, WRIST_ROW])
    return np.asarray(np.c_[zoom * turn, wrist_px - zoom * turn @ marks[WRIST]])


def draw_out_arm(layer: Picture, rng: np.random.Generator) -> Picture | None:
    """Continue the last whole rows of the wrist to the bottom, widening and leaning."""
    solid = layer[..., 3] > 127
    widths = solid.sum(axis=1)
    rows = np.arange(WRIST_ROW - 14, WRIST_ROW + 22)
    ended = widths[rows] < 0.87 * widths[rows - 3]
    last = int(rows[ended.argmax()] if ended.any() else rows[-1]) - 3
    columns = np.flatnonzero(solid[last])
    if not 22 < len(columns) < 75 or np.ptp(columns) > len(columns):
        return None
    y, x = np.indices(solid.shape, dtype=np.float32)
    beyond = np.maximum(y - last, 0)
    centre = columns.mean()
    lean = rng.normal(0, 0.15) * beyond**2 / (beyond + 15)
    x = centre + (x - centre - lean) / (1 + beyond * rng.uniform(0.001, 0.004))
    arm = cv2.remap(layer, x.astype(np.float32), np.minimum(y, last), cv2.INTER_LINEAR)
    # Without these the arm's streaks would mark the wrist for free.
    smooth = cv2.blur(arm[..., :3], (9, 1))
    mottle = cv2.resize(rng.normal(1, 0.05, (14, 8)), (WIDTH_PX, HEIGHT_PX))[..., None]
    share = np.minimum(beyond / 25, 1)[..., None]
    arm[..., :3] = np.clip(arm[..., :3] * (1 - share) + smooth * mottle * share, 0, 255)
    return np.asarray(arm, np.uint8)


def add_sleeve(layer: Picture, cloth: Picture, rng: np.random.Generator) -> None:
    top = WRIST_ROW + 2 + int(rng.exponential(25))
    sleeve = cv2.dilate(layer[..., 3], np.ones((1, 2 * int(rng.integers(1, 11)) + 1), np.uint8))
    sleeve[:top] = 0
    colour = rng.uniform(0.1, 1.3) * rng.uniform(0.6, 1.2, 3)
    dyed = np.clip(cv2.resize(cloth, (WIDTH_PX, HEIGHT_PX)) * colour, 0, 255)
    layer[..., :3] = np.where(sleeve[..., None] > 0, dyed, layer[..., :3])
    layer[..., 3] = np.maximum(layer[..., 3], sleeve)


def cut_out(
    bgr: Picture, label: Picture, marks: NDArray[np.float64], rng: np.random.Generator
) -> tuple[Picture, Picture] | None:
    size = np.array(label.shape[::-1])
    x, y = np.clip(marks[[WRIST, KNUCKLE]].mean(axis=0), 0, size - 1).astype(int)
    hand = label == label[y, x]
    whole = ((marks[1:] > 2) & (marks[1:] < size - 3)).all()
    if label[y, x] < Part.HAND or hand.sum() < 1200 or not whole:
        return None
    to_sprite = upright(marks, hand)
    limb = (hand | (label == Part.ARM)).astype(np.uint8) * 255
    colours = cv2.warpAffine(bgr, to_sprite, (WIDTH_PX, HEIGHT_PX), borderMode=cv2.BORDER_REPLICATE)
    alpha = cv2.GaussianBlur(cv2.warpAffine(limb, to_sprite, (WIDTH_PX, HEIGHT_PX)), (0, 0), 1.3)
    # Half a pixel in, which sheds the rim of the old background.
    alpha = np.clip((alpha - 160.0) * 3 + 128, 0, 255).astype(np.uint8)
    layer = draw_out_arm(np.dstack([colours, alpha]), rng)
    if layer is None:
        return None
    above = split_at_wrist(layer[..., 3] > 0, marks @ to_sprite[:, :2].T + to_sprite[:, 2])
    return layer, layer[..., 3] * above


def save(folder: Path, name: str, layer: Picture, hand: Picture) -> None:
    folder.mkdir(exist_ok=True)
    write(folder / f"{name}.png", layer)
    write(folder / f"{name}_hand.png", hand)  # last, so that it stands for both


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path, cache: Path) -> None:
    landmarks = json.loads((cache / "landmarks.json").read_bytes())
    cloths = sources.pictures(data, sources.TEXTURES)
    photos = sources.pictures(data, *sources.BOXED, *sources.MASKED)
    for index, path in enumerate(tqdm(photos)):
        key, rng = sources.key_of(path), np.random.default_rng(index)
        label = cache / "labels" / f"{key}.png"
        folder = cache / f"cut_{sources.source_of(path)}"
        done = (folder / f"{key}_0_hand.png").exists()
        if done or sources.is_set_aside(path) or not label.exists():
            continue
        bgr, parts = read(path, cv2.IMREAD_COLOR), read(label)
        for number, marks in enumerate(landmarks[key]):
            if sprite := cut_out(bgr, parts, np.array(marks), rng):
                if rng.random() < 0.35:
                    add_sleeve(sprite[0], read(pick(cloths, rng), cv2.IMREAD_COLOR), rng)
                save(folder, f"{key}_{number}", *sprite)
    for index in range(DRAWN_HANDS):
        if not (cache / "drawn" / f"{index}_hand.png").exists():
            save(cache / "drawn", str(index), *random_hand(np.random.default_rng(index)))


if __name__ == "__main__":
    main()
