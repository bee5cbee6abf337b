"""Compose a training picture and its targets from the stock."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from appliance.vision.detection.preprocess import INPUT_SIZE, brighten
from appliance.vision.frame import Picture
from tools.train.data.parts import Part
from tools.train.data.sprites import Sprite
from tools.train.data.stock import Photo, Stock
from tools.train.scenes import decoys, lighting
from tools.train.scenes.lighting import Floats

T = TypeVar("T")
Affine = NDArray[np.float64]
ARM_PX = 200  # added to a sprite's arm, so that it leaves the picture


def pick(items: Sequence[T], rng: Generator) -> T:
    return items[int(rng.integers(len(items)))]


def pick_weighted(groups: Sequence[tuple[float, Sequence[T]]], rng: Generator) -> T:
    weights = np.array([weight for weight, _ in groups], float)
    return pick(groups[rng.choice(len(groups), p=weights / weights.sum())][1], rng)


def hand_span_px(rng: Generator) -> float:
    """The square root of a hand's area at the network's input, where 22 to 70 px is play."""
    return float(np.clip(51 * np.exp(rng.normal(0, 0.4)), 17, 125))


class Scene:
    """A canvas, with the coverage of each hand on it and of what is not known."""

    def __init__(self, size: tuple[int, int], rng: Generator) -> None:
        self.size, self.rng = size, rng
        self.bgr: Floats = np.zeros((size[1], size[0], 3), np.float32)
        self.unknown: Floats = np.zeros(size[::-1], np.float32)
        self.hands: list[Floats] = []

    def placing(
        self, anchor: Sequence[float], zoom: float, spread: float, slender: float = 1
    ) -> Affine:
        """Any turn, flip and stretch that brings `anchor` within `spread` of the middle."""
        rng = self.rng
        angle = rng.normal(0, 0.4) if rng.random() < 0.55 else rng.uniform(0, 2 * np.pi)
        # Any shape of picture is stretched to the network's, and lenses stretch their corners.
        stretch = np.exp(rng.normal(0, 0.08 if rng.random() < 0.7 else 0.2))
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        linear = zoom * np.diag([stretch * rng.choice([-1, 1]), 1 / stretch]) @ turn
        linear *= (1 / slender, slender)
        target = self.size * (0.5 + rng.uniform(-spread, spread, 2))
        return np.asarray(np.c_[linear, target - linear @ anchor])

    def warp(self, picture: Floats, placing: Affine, border: int = 0) -> Floats:
        zoom = np.sqrt(abs(np.linalg.det(placing[:, :2])))
        if zoom < 0.7:  # warpAffine only samples, so thin fingers would break up
            picture = (
                cv2.blur(picture, (3, 3)) if zoom < 0.45 else cv2.GaussianBlur(picture, (3, 3), 0.6)
            )
        return np.asarray(
            cv2.warpAffine(picture, placing, self.size, borderMode=border), np.float32
        )

    def fill(self, picture: Picture) -> None:
        height, width = picture.shape[:2]
        zoom = max(self.size) / min(width, 400) * np.exp(self.rng.uniform(-0.4, 0.7))
        anchor = self.rng.uniform(0.3, 0.7, 2) * (width, height)
        self.bgr = self.warp(picture, self.placing(list(anchor), zoom, 0.2), cv2.BORDER_REFLECT)

    def cover(self, bgr: Floats, alpha: Floats) -> None:
        self.bgr = cv2.blendLinear(bgr, self.bgr, alpha, 1 - alpha)
        self.unknown *= 1 - alpha
        self.hands = [hand * (1 - alpha) for hand in self.hands]

    def lay_photo(self, photo: Photo) -> None:
        masks = [(photo.label == n).view(np.uint8) for n in range(Part.HAND, photo.label.max() + 1)]
        height, width = photo.label.shape
        anchor, zoom = [width / 2, height / 2], max(self.size) / width * self.rng.uniform(0.8, 1.6)
        as_shot = self.size == INPUT_SIZE and self.rng.random() < 0.3
        if as_shot:
            zoom = np.sqrt(np.prod(self.size) / photo.label.size) * self.rng.uniform(0.8, 1.15)
        elif masks and (moments := cv2.moments(pick(masks, self.rng)))["m00"] > 100:
            zoom = min(1.1 * hand_span_px(self.rng) / np.sqrt(moments["m00"]), 2)
            if self.rng.random() < 0.85:
                anchor = [moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]]
        placing = self.placing(anchor, zoom, 0.12 if as_shot else 0.33)
        # Beyond the photo's edge its last pixels run on, as an arm would, or the room shows.
        border = cv2.BORDER_REPLICATE if self.rng.random() < 0.5 else cv2.BORDER_CONSTANT
        inside = np.ones((height, width), np.uint8)
        alpha = self.warp(inside * 255, placing, border) / 255
        self.cover(self.warp(photo.bgr, placing, cv2.BORDER_REPLICATE), alpha)
        self.hands += [self.warp(mask * 255, placing) / 255 for mask in masks]
        doubt = (photo.label == Part.UNKNOWN).view(np.uint8) * 255
        for rim in (np.s_[0], np.s_[-1], np.s_[:, 0], np.s_[:, -1]):
            doubt[rim][photo.label[rim] >= Part.HAND] = 255
        self.unknown += self.warp(doubt, placing, border) / 255

    def lay_decoy(self, bgra: Picture, span_px: float, spread: float = 0.5) -> None:
        placing = self.placing([len(bgra) / 2] * 2, span_px / len(bgra), spread)
        layer = self.warp(bgra, placing)
        bgr, alpha = cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR), layer[..., 3] / 255
        if self.rng.random() < 0.6:
            bgr = lighting.vary_skin(bgr, alpha, self.rng)
        self.cover(bgr, alpha)

    def lay_sprite(self, sprite: Sprite, arm_only: bool = False) -> None:
        rng = self.rng
        moments = cv2.moments(sprite.hand)
        x, y = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
        zoom = min(hand_span_px(rng) / np.sqrt(moments["m00"] / 255), 1.4)
        bgra = cv2.copyMakeBorder(sprite.bgra, 0, ARM_PX, 0, 0, cv2.BORDER_REFLECT)
        if arm_only:
            bgra = np.vstack([bgra[:215:-1], bgra[215:]])
            y = len(bgra) / 2
        for _ in range(3):  # hands seldom overlap in play
            placing = self.placing([x, y], zoom, 0.44, np.exp(rng.normal(0.07, 0.08)))
            hand = self.warp(sprite.hand, placing) / 255
            if sum(float((hand * other).sum()) for other in self.hands) < 0.08 * hand.sum():
                break
        layer = self.warp(bgra, placing)
        alpha = layer[..., 3] / 255
        if rng.random() < 0.3:  # its shadow on the ceiling
            blur_px = int(rng.integers(3, 16))
            shadow = np.roll(cv2.blur(alpha, (blur_px, blur_px)), rng.integers(-30, 31, 2), (0, 1))
            self.bgr = lighting.shaded(self.bgr, 1 - shadow * np.float32(rng.uniform(0.15, 0.6)))
        bgr = lighting.vary_skin(cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR), alpha, rng)
        if rng.random() < 0.2:
            bgr = lighting.camouflaged(bgr, self.bgr, hand, rng)
        self.cover(bgr, alpha)
        if not arm_only:
            self.hands.append(hand)

    def targets(self) -> Floats:
        """Hand coverage, palms and what is known, at half the picture's size."""

        def halve(plane: Floats) -> Floats:
            return np.asarray(cv2.resize(plane, None, fx=0.5, fy=0.5), np.float32)

        known = 1 - np.minimum(halve(self.unknown), 1)
        coverage, palms = np.zeros_like(known), np.zeros_like(known)
        for hand in map(halve, self.hands):
            coverage += hand
            depth = cv2.distanceTransform((hand > 0.5).view(np.uint8), cv2.DIST_L2, 3)
            if hand.sum() > 25:
                palms[depth > 0.55 * depth.max()] = 1
        return np.stack([np.minimum(coverage, 1), palms, known])


def _lay_decoys(scene: Scene, stock: Stock, rng: Generator) -> None:
    if rng.random() < 0.3:
        cloth = pick(pick([stock.rooms, stock.textures], rng), rng)
        scene.lay_decoy(decoys.figure(pick(stock.faces, rng), cloth, rng), rng.uniform(90, 380))
    for chance, make, pictures in (
        (0.35, decoys.oval, stock.faces),
        (0.1, decoys.oval, stock.textures),
        (0.15, decoys.lump, stock.rooms),
        (0.25, decoys.pane, stock.rooms),
    ):
        if rng.random() < chance:
            scene.lay_decoy(make(pick(pictures, rng), rng), rng.uniform(1, 2.3) * hand_span_px(rng))


def compose(stock: Stock, size: tuple[int, int], rng: Generator) -> tuple[Picture, Floats]:
    scene = Scene(size, rng)
    kind = rng.random()
    backdrops = stock.faces if kind < 0.14 else stock.textures if kind < 0.24 else stock.rooms
    if backdrops:
        scene.fill(pick(backdrops, rng))
        if rng.random() < 0.15:  # a plain wall or ceiling
            scene.bgr = cv2.blur(scene.bgr, (25, 25))
    room_for_hands = size[0] * size[1] / 24000
    if kind > 0.5 or not stock.sprites:
        scene.lay_photo(pick_weighted(stock.photos, rng))
        room_for_hands *= 0.3
    else:
        if rng.random() < 0.25:
            scene.bgr = lighting.add_lamp(scene.bgr, rng)
        if stock.faces:
            _lay_decoys(scene, stock, rng)
        if rng.random() < 0.08:
            scene.lay_sprite(pick_weighted(stock.sprites, rng), arm_only=True)
        room_for_hands *= 1.8 * (rng.random() > (0.35 if kind < 0.14 else 0.08))
    if stock.sprites:
        for _ in range(min(int(room_for_hands + rng.random()), 4)):
            scene.lay_sprite(pick_weighted(stock.sprites, rng))
    return brighten(lighting.film(scene.bgr, rng)), scene.targets()
