"""Compose a close-up of one hand, or of something that is no hand, with the room behind it."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from appliance.vision.frame import Picture
from tools.train.data.parts import Part
from tools.train.data.sprites import POSES_PER_PERSON, Sprite, load_folder
from tools.train.data.stock import PHOTO_WEIGHTS, Stock, public_stock
from tools.train.scenes import decoys, lighting
from tools.train.scenes.compose import ARM_PX, Affine, Scene, pick, pick_weighted
from tools.train.scenes.lighting import Floats

Stretch = tuple[float, float]  # of a sprite's width and length

SIDE_PX = 208
SIZES_PX = (58, 76)  # the edge strip then has about one pixel for each of the scene's
PHOTO_SHARE = 0.5  # of the real hands; the others are cut out and pasted
_X, _Y = np.meshgrid(*[np.arange(SIDE_PX, dtype=np.float32) - SIDE_PX / 2] * 2)


@dataclass(frozen=True)
class CropStock:
    stock: Stock
    close_ups: list[tuple[float, list[Sprite]]]  # pieces of real photos, each round one hand
    rendered: list[Sprite]
    cut_outs: list[tuple[float, list[Sprite]]]  # and drawn hands


def crop_stock(data: Path, cache: Path) -> CropStock:
    groups = [(w, load_folder(cache / f"close_{source}")) for source, w in PHOTO_WEIGHTS.items()]
    stock = public_stock(data, cache)
    (_, rendered), *cut_outs = stock.sprites
    return CropStock(stock, [group for group in groups if group[1]], rendered, cut_outs)


@dataclass(frozen=True)
class CloseUp:
    bgr: Picture
    room: Picture | None  # BGRA, as the tracker might remember it
    masks: Picture  # the coverage of the hand, and of its fingers
    size_px: float
    size_is_exact: bool
    edge_is_exact: bool  # a teacher's outline on a photo is a pixel or so off


def _placing(
    sprite: Sprite, size_px: float, rng: Generator, away_px: float = 0, stretch: Stretch = (1, 1)
) -> Affine:
    angle = rng.normal(0, 0.55) if rng.random() < 0.65 else rng.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = size_px / sprite.size_px * turn * (rng.choice([-1, 1]) * stretch[0], stretch[1])
    moments, heading = cv2.moments(sprite.hand[::2, ::2]), rng.uniform(0, 2 * np.pi)
    middle = 2 * np.array([moments["m10"], moments["m01"]]) / max(moments["m00"], 1)
    target = SIDE_PX / 2 + away_px * np.array([np.cos(heading), np.sin(heading)])
    return np.asarray(np.c_[linear, target - linear @ middle])


def _masks(scene: Scene, sprite: Sprite, placing: Affine) -> Picture:
    return np.asarray(scene.warp(cv2.merge([sprite.hand, sprite.fingers]), placing), np.uint8)


def _lay_photo_without_hand(scene: Scene, stock: Stock, size_px: float) -> None:
    """A part of a real photo, by preference one of the colour of skin, away from its hands."""
    rng, photo = scene.rng, pick_weighted(stock.photos, scene.rng)
    height, width = photo.label.shape
    span_px = int(max(height, width) * rng.uniform(0.1, 0.33))
    best, best_warmth = None, -np.inf
    for x, y in rng.integers(0, (width, height), (8, 2)).tolist():
        near = photo.label[max(y - span_px, 0) : y + span_px, max(x - span_px, 0) : x + span_px]
        warmth = int(photo.bgr[y, x, 2]) - int(photo.bgr[y, x, 0]) + rng.normal(0, 15)
        if warmth > best_warmth and near.max() < Part.HAND and not (near == Part.UNKNOWN).any():
            best, best_warmth = (x, y), warmth
    if best is None:
        scene.fill(pick(stock.rooms, rng))
    else:
        placing = scene.placing(best, size_px / span_px, 0)
        scene.bgr = scene.warp(photo.bgr, placing, cv2.BORDER_REPLICATE)


def _lay_room(scene: Scene, stock: Stock, size_px: float) -> None:
    rng, kind = scene.rng, scene.rng.random()
    if kind < 0.3:
        _lay_photo_without_hand(scene, stock, size_px)
    else:
        pictures = stock.faces if kind < 0.45 else stock.textures if kind < 0.55 else stock.rooms
        scene.fill(pick(pictures, rng))
        if rng.random() < 0.2:  # a plain wall or ceiling, of any colour
            scene.bgr = lighting.tinted(cv2.blur(scene.bgr, (25, 25)), rng.uniform(0.7, 1.5, 3))
    if rng.random() < 0.12:
        scene.bgr = lighting.add_lamp(scene.bgr, rng)


def _lay_decoy(scene: Scene, stock: Stock, size_px: float, spread: float) -> None:
    rng, kind = scene.rng, scene.rng.random()
    if kind < 0.55:
        decoy = decoys.oval(pick(stock.faces, rng), rng)
    elif kind < 0.65:
        decoy = decoys.figure(pick(stock.faces, rng), pick(stock.rooms, rng), rng)
    else:
        decoy = pick([decoys.lump, decoys.pane], rng)(pick(stock.rooms, rng), rng)
    scene.lay_decoy(decoy, size_px * rng.uniform(1.2, 3), spread)


def _smeared(layer: Floats, length_px: float, angle: float) -> Floats:
    """Motion blur, as much before as after, so that the masks stay true for mid-exposure."""
    reach = int(length_px / 2) + 1
    stops_px = np.linspace(-0.5, 0.5, 2 * reach + 1) * length_px
    offsets = np.arange(-reach, reach + 1)
    across, down = (
        np.maximum(1 - np.abs(offsets - stops_px[:, None] * part), 0)
        for part in (np.cos(angle), np.sin(angle))
    )
    kernel = down.T @ across / len(stops_px)
    return np.asarray(cv2.filter2D(layer, -1, kernel.astype(np.float32)), np.float32)


def _lay_arm(scene: Scene, sprite: Sprite, placing: Affine, hand: Floats, size_px: float) -> None:
    rng = scene.rng
    layer = scene.warp(
        cv2.copyMakeBorder(sprite.bgra, 0, ARM_PX, 0, 0, cv2.BORDER_REFLECT), placing
    )
    alpha = layer[..., 3] / 255
    if rng.random() < 0.45:  # its own shadow, sharp or soft
        blur_px = 1 + int(rng.exponential(5))
        shift = np.rint(rng.normal(0, 0.25 * size_px, 2)).astype(int).tolist()
        shadow = np.roll(cv2.blur(alpha, (blur_px, blur_px)), shift, (0, 1))
        scene.bgr = lighting.shaded(scene.bgr, 1 - shadow * np.float32(rng.uniform(0.15, 0.7)))
    bgr = lighting.vary_skin(cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR), alpha, rng)
    if rng.random() < 0.22:
        bgr = lighting.camouflaged(bgr, scene.bgr, hand, rng)
    if rng.random() < 0.2:
        bgr = lighting.rim_lit(bgr, alpha, rng)
    bgr = lighting.shaded(bgr, alpha)
    if rng.random() < 0.18:
        blur = min(rng.exponential(0.1), 0.4) * size_px + 1, rng.normal(0, 0.6)
        bgr, alpha = _smeared(bgr, *blur), _smeared(alpha, *blur)
    scene.bgr = lighting.shaded(scene.bgr, 1 - alpha) + bgr


def _changing_light(bgr: Floats, rng: Generator) -> Floats:
    """What the remembered room lacks: a lamp's flicker in bands, or the rim of a spotlight."""
    kind = rng.random()
    if kind < 0.1:
        phases = _Y * np.float32(rng.uniform(0.03, 0.15)) + np.float32(rng.uniform(0, 7))
        return lighting.shaded(bgr, 1 + np.float32(rng.uniform(0.03, 0.35)) * np.sin(phases))
    if kind < 0.24:
        x, y, beyond_px = (float(value) for value in rng.normal(0, (1, 1, 40)))
        step = np.clip((x * _X + y * _Y + beyond_px) / np.float32(rng.uniform(3, 40)), 0, 1)
        return lighting.shaded(bgr, 1 - np.float32(rng.uniform(0.2, 0.65)) * step)
    return bgr


def _known(hand: Picture, always_hidden: bool, rng: Generator) -> Picture:
    """Where the room has been seen. What lies behind a hand that has not moved never has."""
    hidden: np.ndarray = np.zeros((SIDE_PX // 4, SIDE_PX // 4), np.uint8)
    if always_hidden or rng.random() < 0.45:
        reach = 2 * int(rng.integers(2, 6)) + 1
        hidden = cv2.dilate((hand[::4, ::4] > 0).view(np.uint8), np.ones((reach, reach), np.uint8))
        if not always_hidden:
            hidden = np.roll(hidden, np.rint(rng.normal(0, 8, 2)).astype(int).tolist(), (0, 1))
    if rng.random() < 0.3:
        hidden |= lighting.field(rng, hidden.shape, 5) > rng.uniform(0, 1)
    known = cv2.resize(255 - 255 * hidden, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_NEAREST)
    return np.asarray(known, np.uint8)


def _filmed(
    bgr: Floats, room: Floats, known: Picture, rng: Generator
) -> tuple[Picture, Picture | None]:
    if rng.random() < 0.08:  # dim light of one strong colour
        colour = np.exp(rng.uniform(np.log(0.15), 0, 3))
        bgr, room = lighting.tinted(bgr, colour), lighting.tinted(room, colour)
    seed = rng.integers(2**32)  # the same camera films both
    picture = lighting.film(_changing_light(bgr, rng), np.random.default_rng(seed))
    if rng.random() < 0.15:
        return picture, None
    if rng.random() < 0.2:  # the box has been nudged
        shift = np.c_[np.eye(2), rng.normal(0, 1 if rng.random() < 0.8 else 10, 2)]
        room = cv2.warpAffine(room, shift, (SIDE_PX, SIDE_PX), borderMode=cv2.BORDER_REFLECT)
    remembered = cv2.cvtColor(lighting.film(room, np.random.default_rng(seed)), cv2.COLOR_BGR2BGRA)
    remembered[..., 3] = known
    return picture, np.asarray(remembered, np.uint8)


def _cut_by_border(outside: np.ndarray, *pictures: Picture | None) -> None:
    inside = (~outside).view(np.uint8)
    for picture in pictures:
        if picture is not None:
            picture[:] = cv2.copyTo(picture, inside)


def _random_border(size_px: float, rng: Generator) -> np.ndarray:
    return pick([_X, -_X, _Y, -_Y, _Y], rng) > size_px * rng.uniform(0.15, 1.25)


def photographed_hand(sprite: Sprite, rng: Generator) -> CloseUp:
    scene, size_px = Scene((SIDE_PX, SIDE_PX), rng), rng.uniform(*SIZES_PX)
    placing = _placing(sprite, size_px, rng)
    layer, masks = scene.warp(sprite.bgra, placing), _masks(scene, sprite, placing)
    bgr = cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR)
    picture, room = _filmed(bgr, bgr, _known(masks[..., 0], True, rng), rng)
    _cut_by_border(layer[..., 3] < 128, picture, room)
    return CloseUp(picture, room, masks, size_px, False, False)


def pasted_hand(stock: Stock, sprite: Sprite, stretch: Stretch, rng: Generator) -> CloseUp:
    scene, size_px = Scene((SIDE_PX, SIDE_PX), rng), rng.uniform(*SIZES_PX)
    _lay_room(scene, stock, size_px)
    room = scene.bgr
    if rng.random() < 0.3:
        _lay_decoy(scene, stock, size_px, 0.35)
        room = scene.bgr if rng.random() < 0.5 else room
    if rng.random() < 0.22:  # the other hand
        other = pick_weighted(stock.sprites, rng)
        placing = _placing(other, size_px, rng, size_px * rng.uniform(0.7, 1.6))
        _lay_arm(scene, other, placing, scene.warp(other.hand, placing) / 255, size_px)
        room = scene.bgr if rng.random() < 0.3 else room
    placing = _placing(sprite, size_px, rng, stretch=stretch)
    masks = _masks(scene, sprite, placing)
    _lay_arm(scene, sprite, placing, masks[..., 0] / np.float32(255), size_px)
    if rng.random() < 0.03:  # it was once overlooked, and remembered as part of the room
        room = np.roll(scene.bgr, np.rint(rng.normal(0, 15, 2)).astype(int).tolist(), (0, 1))
    picture, remembered = _filmed(scene.bgr, room, _known(masks[..., 0], False, rng), rng)
    if rng.random() < 0.15:
        _cut_by_border(_random_border(size_px, rng), picture, remembered, masks)
    return CloseUp(picture, remembered, masks, size_px, sprite.size_is_exact, True)


def real_hand(crops: CropStock, rng: Generator) -> CloseUp:
    if rng.random() < PHOTO_SHARE:
        return photographed_hand(pick_weighted(crops.close_ups, rng), rng)
    sprite = pick_weighted(crops.cut_outs, rng)
    slender, kind, shortened = np.exp(rng.normal(0, 0.03)), rng.random(), rng.uniform(0.65, 0.95)
    # A flat picture that is shortened one way looks like a hand that tilts or rolls, at one size.
    stretch = (
        (1, shortened) if kind < 0.3 else (shortened, 1) if kind < 0.4 else (1 / slender, slender)
    )
    return pasted_hand(crops.stock, sprite, stretch, rng)


def one_person(crops: CropStock, rng: Generator) -> list[CloseUp]:
    """One rendered hand in two poses."""
    first = POSES_PER_PERSON * rng.integers(len(crops.rendered) // POSES_PER_PERSON)
    slender, poses = np.exp(rng.normal(0, 0.03)), rng.permutation(POSES_PER_PERSON)[:2]
    stretch = 1 / slender, slender
    return [pasted_hand(crops.stock, crops.rendered[first + n], stretch, rng) for n in poses]


def without_hand(stock: Stock, rng: Generator) -> CloseUp:
    """What a crop may be left on when its hand goes: a room, a face, a lamp or a forearm."""
    scene, size_px = Scene((SIDE_PX, SIDE_PX), rng), rng.uniform(*SIZES_PX)
    _lay_room(scene, stock, size_px)
    if rng.random() < 0.35:  # toning gives a bare wall, with its streaks of light, a skin's colour
        scene.bgr = cv2.blur(scene.bgr, np.exp(rng.uniform(1.5, 4.8, 2)).astype(int).tolist())
    room, kind = scene.bgr, rng.random()
    if kind < 0.33:
        _lay_decoy(scene, stock, size_px, 0.08)
    elif kind < 0.45:
        sprite = pick_weighted(stock.sprites, rng)
        placing = _placing(sprite, size_px, rng)
        placing[:, 2] -= placing[:, 1] * sprite.size_px * rng.uniform(1.6, 2.6)
        _lay_arm(scene, sprite, placing, np.ones_like(_X), size_px)
    room = scene.bgr if rng.random() < 0.4 else room
    # The room is unknown where the hand was, and the shape of that gap must not pass for a hand.
    sprite = pick_weighted(stock.sprites, rng)
    gone = scene.warp(sprite.hand, _placing(sprite, size_px, rng))
    known = _known(np.asarray(gone, np.uint8), rng.random() < 0.6, rng)
    picture, remembered = _filmed(scene.bgr, room, known, rng)
    # Photos of hands often end near the hand, and that must not be a sign of one.
    if rng.random() < 0.45:
        outside = _random_border(size_px, rng) | _random_border(1.5 * size_px, rng)
        _cut_by_border(outside, picture, remembered)
    return CloseUp(picture, remembered, np.zeros((*_X.shape, 2), np.uint8), size_px, False, False)
