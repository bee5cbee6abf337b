"""One person's hand, placed in centimetres before a perspective camera, for tracking checks."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from .clothes import random_clothes
from .figure import Figure, Shape, orientation
from .geometry import Floats, Pinhole
from .light import random_light, read_rooms
from .look import random_look
from .makehuman import MakeHuman
from .pose import Pose
from .raster import Layer, draw
from .repertoire import POSES

# A pixel is 9 cents of pitch, so edges need more than the five levels of plain multisampling.
OVERSAMPLE = 2


@dataclass(frozen=True)
class Placement:
    """Where the middle of the palm is. With no angles it faces the lens, fingers up the picture."""

    x_cm: float  # to the picture's right of the lens's axis
    y_cm: float  # towards the picture's top
    height_cm: float  # above the lens
    pose: Pose = field(default_factory=lambda: POSES["open"])
    roll_deg: float = 0.0  # about the hand's length: 90 shows the thumb's edge, 180 the back
    tilt_deg: float = 0.0  # fingers away from the lens
    heading_deg: float = 0.0  # fingertips towards the thumb's side


def lens(field_of_view_deg: float, width_px: int = 640, height_px: int = 480) -> Pinhole:
    """A camera with this horizontal field of view. Its picture is not mirrored."""
    focal_px = width_px / 2 / np.tan(np.radians(field_of_view_deg / 2))
    return Pinhole(width_px, height_px, focal_px, (width_px / 2, height_px / 2))


class FilmedHand:
    """`seed` fixes the person, clothes and light, and is the same for both of their hands."""

    def __init__(
        self, data: Path, camera: Pinhole, seed: int = 0, right: bool = True, area_cm2: float = 135
    ) -> None:
        rng = np.random.default_rng(seed)
        arm = MakeHuman(data / "mesh_makehuman").random_arm(rng)
        look = random_look(rng, gloved=False)
        self._camera = camera
        self._light = random_light(read_rooms(data), rng, backlit=False)
        self._figure = Figure(arm, [], look, right)
        arm = arm.scaled(np.sqrt(area_cm2 / self._open_area_cm2()))
        self._figure = Figure(arm, random_clothes(arm, rng), look, right)

    def render(self, placement: Placement) -> Layer:
        """The camera's whole picture, transparent wherever the arm is not."""
        camera, shape = self._camera, self._shape(placement)
        size = (camera.width_px, camera.height_px)
        bgra, hand = np.zeros((*size[::-1], 4), np.uint8), np.zeros(size[::-1], np.uint8)
        points_px = camera.project(shape.points_cm)
        left, top = np.clip(points_px.min(axis=0) - 1, 0, size).astype(int).tolist()
        right, bottom = np.clip(points_px.max(axis=0) + 2, 0, size).astype(int).tolist()
        if left < right and top < bottom:
            centre_px = (camera.centre_px[0] - left, camera.centre_px[1] - top)
            crop = replace(
                camera, width_px=right - left, height_px=bottom - top, centre_px=centre_px
            )
            layer = draw(self._figure, shape, self._light, crop, OVERSAMPLE)
            bgra[top:bottom, left:right], hand[top:bottom, left:right] = layer.bgra, layer.hand
        return Layer(bgra, hand)

    def edges_px(self, placement: Placement) -> tuple[float, float]:
        """The true left-most and right-most x of the hand, without rendering it."""
        x_px = self._camera.project(self._shape(placement).points_cm[self._figure.is_hand])[:, 0]
        return float(x_px.min()), float(x_px.max())

    def _shape(self, at: Placement) -> Shape:
        rotation = orientation(at.roll_deg, at.tilt_deg, at.heading_deg)
        centre_cm: Floats = np.array([at.x_cm, at.y_cm, -at.height_cm])
        return self._figure.shape(at.pose, rotation, centre_cm)

    def _open_area_cm2(self) -> float:
        far_cm, px_per_cm = 300, 10
        telephoto = Pinhole(320, 320, far_cm * px_per_cm, (160, 200))
        layer = draw(self._figure, self._shape(Placement(0, 0, far_cm)), self._light, telephoto)
        return float(layer.hand.sum() / 255 / px_per_cm**2)
