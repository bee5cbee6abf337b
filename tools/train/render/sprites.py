"""Random hands as training sprites: the hand at the top, the arm leaving by the bottom edge."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from tools.train.stock import write

from .clothes import random_clothes
from .figure import Figure, Shape, orientation
from .geometry import Camera, Z
from .light import random_light, read_rooms
from .look import random_look
from .makehuman import MakeHuman
from .pose import Pose, wrist_turn
from .raster import Layer, draw
from .repertoire import knuckled_pose, random_pose

WIDTH_PX, HEIGHT_PX, MARGIN_PX = 192, 320, 4
HAND_EXTENT_PX = (130, 170)
# From below, a pitch hand is often seen from its side, where the palm looks like more forearm.
FIRST_EDGE_ON, FIRST_KNUCKLED = 6000, 9500
FIRST_HEAD_ON = 11500  # fingers or knuckles toward the lens, with the arm behind them


class SpriteMaker:
    def __init__(self, data: Path) -> None:
        self._people = MakeHuman(data / "mesh_makehuman")
        self._rooms = read_rooms(data)

    def sprite(self, index: int) -> Layer:
        """The same index always gives the same sprite."""
        rng = np.random.default_rng(index)
        arm = self._people.random_arm(rng)
        look = random_look(rng, gloved=rng.random() < 0.07)
        light = random_light(self._rooms, rng, backlit=rng.random() < 0.2)
        while True:
            figure = Figure(arm, random_clothes(arm, rng), look, right=rng.random() < 0.5)
            knuckled = FIRST_KNUCKLED <= index < FIRST_HEAD_ON
            pose = knuckled_pose(rng) if knuckled else random_pose(rng)
            shape = _random_view(figure, pose, index, rng)
            camera = _fit_camera(figure, shape, rng.uniform(*HAND_EXTENT_PX))
            if camera is None:
                continue
            layer = draw(figure, shape, light, camera)
            alpha = layer.bgra[..., 3]
            if alpha[-1].any() and not (alpha[0].any() or alpha[:, [0, -1]].any()):
                return layer


def write_sprites(data: Path, folder: Path, count: int) -> None:
    """Writes NNNNN.png and NNNNN_hand.png, and skips the pairs that are already there."""
    maker = SpriteMaker(data)
    folder.mkdir(parents=True, exist_ok=True)
    for index in tqdm(range(count), desc="Rendering hands", unit="hand"):
        colour_path, hand_path = folder / f"{index:05d}.png", folder / f"{index:05d}_hand.png"
        if not (colour_path.exists() and hand_path.exists()):
            layer = maker.sprite(index)
            write(hand_path, layer.hand)
            write(colour_path, layer.bgra)


def _random_view(figure: Figure, pose: Pose, index: int, rng: np.random.Generator) -> Shape:
    # Mostly palms and backs; the rest from any side, which includes edge-on.
    roll_deg = rng.choice([rng.normal(0, 25), rng.normal(180, 25), rng.uniform(0, 360)])
    tilt_deg = np.clip(rng.normal(0, 27), -65, 65)
    if index >= FIRST_HEAD_ON:
        tilt_deg = rng.choice([-1, 1]) * rng.uniform(40, 68)
    elif index >= FIRST_EDGE_ON:
        roll_deg, tilt_deg = rng.choice([-1, 1]) * rng.normal(80, 20), tilt_deg / 2
    # The forearm is oriented, not the palm, so that it always runs down the picture.
    rotation = orientation(roll_deg, tilt_deg, rng.normal(0, 3)) @ wrist_turn(pose).T
    palm_cm = rotation @ figure.palm_centre_cm * [-1 if figure.right else 1, 1, 1]
    return figure.shape(pose, rotation, palm_cm - Z * rng.uniform(35, 80))


def _fit_camera(figure: Figure, shape: Shape, extent_px: float) -> Camera | None:
    """Zooms and shifts the hand to the top of the sprite. None if the figure is too wide."""
    points = Camera(0, 0, 1, (0, 0)).project(shape.points_cm)
    hand = points[figure.is_hand]
    focal_px = extent_px / np.ptp(hand, axis=0).max()
    top = hand[:, 1].min()
    in_sprite = points[(points[:, 1] - top) * focal_px < HEIGHT_PX, 0]
    if np.ptp(in_sprite) * focal_px > WIDTH_PX - MARGIN_PX:
        return None
    middle = (in_sprite.min() + in_sprite.max()) / 2
    centre_px = (WIDTH_PX / 2 - middle * focal_px, MARGIN_PX - top * focal_px)
    return Camera(WIDTH_PX, HEIGHT_PX, focal_px, centre_px)
