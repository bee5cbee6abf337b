"""Random hands as training sprites: the hand at the top, the arm leaving by the bottom edge."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from tools.train.data.fingers import fingers_of
from tools.train.data.sprites import POSES_PER_PERSON, Sprite, is_saved, save

from .clothes import random_clothes
from .figure import Figure, Shape, orientation
from .geometry import Pinhole, Z
from .light import random_light, read_rooms
from .look import random_look
from .makehuman import MakeHuman
from .pose import wrist_turn
from .raster import draw
from .repertoire import knuckled_pose, open_pose, random_pose, signing_pose

WIDTH_PX, HEIGHT_PX, MARGIN_PX = 192, 320, 4
HAND_EXTENT_PX = (130, 170)
# From below, a pitch hand is often seen from its side, where the palm looks like more forearm.
EDGE_ON_SHARE = 0.25
HEAD_ON_SHARE = 0.1  # fingers or knuckles toward the lens, with the arm behind them
POSES = [random_pose] * 6 + [signing_pose] * 3 + [knuckled_pose]


class SpriteMaker:
    def __init__(self, data: Path) -> None:
        self._people = MakeHuman(data / "mesh_makehuman")
        self._rooms = read_rooms(data)

    def sprite(self, index: int) -> Sprite:
        """The same index always gives the same sprite."""
        rng = np.random.default_rng(index)
        arm = self._people.random_arm(np.random.default_rng([index // POSES_PER_PERSON, 1]))
        look = random_look(rng, gloved=rng.random() < 0.07)
        light = random_light(self._rooms, rng, backlit=rng.random() < 0.2)
        while True:
            figure = Figure(arm, random_clothes(arm, rng), look, right=rng.random() < 0.5)
            distance_cm = rng.uniform(30, 80)
            shape = _random_shape(figure, index % POSES_PER_PERSON, distance_cm, rng)
            camera = _fit_camera(figure, shape, rng.uniform(*HAND_EXTENT_PX))
            if camera is None:
                continue
            layer = draw(figure, shape, light, camera)
            alpha = layer.bgra[..., 3]
            if alpha[-1].any() and not (alpha[0].any() or alpha[:, [0, -1]].any()):
                size_px = camera.focal_px * np.sqrt(figure.open_area_cm2()) / distance_cm
                marks = camera.project(shape.landmarks_cm) - 0.5
                fingers = fingers_of(layer.hand, marks, size_px)
                return Sprite(layer.bgra, layer.hand, fingers, size_px, size_is_exact=True)


def write_sprites(data: Path, folder: Path, count: int) -> None:
    """Skips the sprites that are already there."""
    maker = SpriteMaker(data)
    for index in tqdm(range(count), desc="Rendering hands", unit="hand"):
        if not is_saved(folder, f"{index:06d}"):
            save(folder, f"{index:06d}", maker.sprite(index))


def _random_shape(figure: Figure, turn: int, distance_cm: float, rng: np.random.Generator) -> Shape:
    """Each person shows an open hand, then any pose as a player might hold it, then any two."""
    pose = open_pose(rng) if turn == 0 else POSES[rng.integers(len(POSES))](rng)
    # Mostly palms and backs; the rest from any side, which includes edge-on.
    roll_deg = rng.choice([rng.normal(0, 25), rng.normal(180, 25), rng.uniform(0, 360)])
    tilt_deg = np.clip(rng.normal(0, 27), -65, 65)
    view = rng.random()
    if turn < 2:
        spread_deg = 20 if turn else 10
        pose = replace(pose, wrist_bend_deg=pose.wrist_bend_deg * spread_deg / 35)
        roll_deg, tilt_deg = rng.normal((rng.choice([0, 0, 180]), 0), spread_deg)
    elif view < HEAD_ON_SHARE:
        tilt_deg = rng.choice([-1, 1]) * rng.uniform(40, 68)
    elif view < HEAD_ON_SHARE + EDGE_ON_SHARE:
        roll_deg, tilt_deg = rng.choice([-1, 1]) * rng.normal(80, 20), tilt_deg / 2
    # The forearm is oriented, not the palm, so that it always runs down the picture.
    rotation = orientation(roll_deg, tilt_deg, rng.normal(0, 3)) @ wrist_turn(pose).T
    return figure.shape(pose, rotation, -Z * distance_cm)


def _fit_camera(figure: Figure, shape: Shape, extent_px: float) -> Pinhole | None:
    """Zooms and shifts the hand to the top of the sprite. None if the figure is too wide."""
    points = Pinhole(0, 0, 1, (0, 0)).project(shape.points_cm)
    hand = points[figure.is_hand]
    focal_px = extent_px / np.ptp(hand, axis=0).max()
    top = hand[:, 1].min()
    in_sprite = points[(points[:, 1] - top) * focal_px < HEIGHT_PX, 0]
    if np.ptp(in_sprite) * focal_px > WIDTH_PX - MARGIN_PX:
        return None
    middle = (in_sprite.min() + in_sprite.max()) / 2
    centre_px = (WIDTH_PX / 2 - middle * focal_px, MARGIN_PX - top * focal_px)
    return Pinhole(WIDTH_PX, HEIGHT_PX, focal_px, centre_px)
