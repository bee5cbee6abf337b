"""Cut the labelled hands out of their photos as sprites, in the form that the renderer writes.

A sprite is 192x320 BGRA with the hand on top and an arm that runs off the bottom, beside a picture
of the hand's own coverage. A cut-out that stopped at the wrist would teach the network that a hand
is whatever has no arm, so each wrist is drawn out into one. Each hand is also saved with the piece
of its photo round it, as a close-up.
"""

from pathlib import Path

import click
import cv2
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from appliance.vision.frame import Picture
from tools.train.data import sources
from tools.train.data.drawn import drawn_sprite
from tools.train.data.fingers import fingers_of
from tools.train.data.labelled_hands import LabelledHand, labelled_hands, size_per_bones
from tools.train.data.parts import KNUCKLE, WRIST, Part, split_at_wrist
from tools.train.data.sprites import Sprite, is_saved, read, save
from tools.train.scenes.compose import pick

WIDTH_PX, HEIGHT_PX, WRIST_ROW = 192, 320, 170
DRAWN_HANDS = 300
CLOSE_UP_PX, CLOSE_UP_SIZE_PX = 300, 76
LEAST_AREA_PX = 1200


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


def cut_out(found: LabelledHand, size_px: float, rng: np.random.Generator) -> Sprite | None:
    bgr, label, hand, marks = found.bgr, found.label, found.mask, found.marks[:, :2]
    if not ((marks[1:] > 2) & (marks[1:] < np.array(label.shape[::-1]) - 3)).all():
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
    marks = marks @ to_sprite[:, :2].T + to_sprite[:, 2]
    coverage = layer[..., 3] * split_at_wrist(layer[..., 3] > 0, marks)
    if not coverage.any():
        return None
    size_px *= float(np.hypot(*to_sprite[0, :2]))
    return Sprite(layer, coverage, fingers_of(coverage, marks, size_px), size_px, False)


def close_up(found: LabelledHand, size_px: float) -> Sprite:
    """Opaque wherever the photo reaches."""
    zoom, side = CLOSE_UP_SIZE_PX / size_px, (CLOSE_UP_PX, CLOSE_UP_PX)
    shift = CLOSE_UP_PX / 2 - zoom * np.argwhere(found.mask).mean(axis=0)[::-1]

    def moved(picture: Picture, border: int = cv2.BORDER_CONSTANT) -> Picture:
        if zoom < 0.8:  # warpAffine only samples
            picture = np.asarray(cv2.GaussianBlur(picture, (0, 0), 0.4 / zoom), np.uint8)
        to_close_up = np.c_[zoom * np.eye(2), shift]
        return np.asarray(cv2.warpAffine(picture, to_close_up, side, borderMode=border), np.uint8)

    inside = moved(np.full(found.mask.shape, 255, np.uint8))
    bgra = np.dstack([moved(found.bgr, cv2.BORDER_REPLICATE), inside])
    coverage = moved(255 * found.mask.view(np.uint8))
    fingers = fingers_of(coverage, zoom * found.marks[:, :2] + shift, CLOSE_UP_SIZE_PX)
    return Sprite(bgra, coverage, fingers, CLOSE_UP_SIZE_PX, False)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path, cache: Path) -> None:
    cloths = sources.pictures(data, sources.TEXTURES)
    hands = [hand for hand in labelled_hands(data, cache) if hand.mask.sum() >= LEAST_AREA_PX]
    per_bones = size_per_bones([hand for hand in hands if not sources.is_set_aside(hand.path)])
    for index, hand in enumerate(tqdm(hands)):
        source, rng = sources.source_of(hand.path), np.random.default_rng(index)
        set_aside, size_px = sources.is_set_aside(hand.path), hand.size_px(per_bones)
        folder = cache / ("close_set_aside" if set_aside else f"close_{source}")
        if is_saved(folder, hand.name):
            continue
        if not set_aside and (sprite := cut_out(hand, size_px, rng)):
            if rng.random() < 0.35:
                add_sleeve(sprite.bgra, read(pick(cloths, rng), cv2.IMREAD_COLOR), rng)
            save(cache / f"cut_{source}", hand.name, sprite)
        save(folder, hand.name, close_up(hand, size_px))
    for index in range(DRAWN_HANDS):
        if not is_saved(cache / "drawn", str(index)):
            save(cache / "drawn", str(index), drawn_sprite(np.random.default_rng(index)))


if __name__ == "__main__":
    main()
