"""Draws a shaded hand with its forearm procedurally."""

from typing import NamedTuple

import cv2
import numpy as np

from appliance.demo import anatomy
from appliance.demo.anatomy import Field, HandPose
from appliance.demo.skin import Appearance, paint
from appliance.vision.frame import Picture

PALEST_BGR = np.array((178, 196, 236))
DARKEST_BGR = np.array((42, 58, 92))


class HandSprite(NamedTuple):
    bgra: Picture  # straight alpha
    coverage: Picture  # how much of each pixel is hand, which ends at the wrist


def draw_hand(
    pose: HandPose, look: Appearance, length_px: float = 150, size_px: tuple[int, int] = (192, 320)
) -> HandSprite:
    """The fingers point up, the thumb is on the left, and the arm runs off the bottom."""
    digits = anatomy.digits(pose)
    joints = [joint for digit in digits for joint in digit]
    middle = (min(j.x - j.radius for j in joints) + max(j.x + j.radius for j in joints)) / 2
    x = (np.arange(size_px[0], dtype=np.float32)[None] - size_px[0] / 2) / length_px + middle
    y = np.arange(size_px[1], dtype=np.float32)[:, None] / length_px - 1.06

    distance, height = _model(x, y, pose, digits)
    colour, relief = paint(x, y, digits, look)
    lit = _light(colour, (height + relief) * length_px, look, length_px)

    alpha = np.clip(0.5 - distance * length_px / 1.3, 0, 1)
    before_wrist = np.clip(0.5 - y * length_px, 0, 1)
    return HandSprite(_bytes(np.dstack([lit, 255 * alpha])), _bytes(255 * alpha * before_wrist))


def random_hand(rng: np.random.Generator) -> HandSprite:
    """A left or right hand of any skin tone, about 150 px long, on 192 x 320 px."""
    sprite = draw_hand(*random_pose_and_look(rng), rng.uniform(144, 154))
    return mirrored(sprite) if rng.random() < 0.5 else sprite


def random_pose_and_look(rng: np.random.Generator) -> tuple[HandPose, Appearance]:
    bent = rng.random(4) < rng.choice([0, 0.5], p=[0.75, 0.25])
    pose = HandPose(
        spread=rng.uniform(0, 1),
        thumb_out=rng.uniform(0, 1),
        reach=tuple(np.where(bent, rng.uniform(0.35, 0.8, 4), rng.uniform(0.93, 1.03, 4)).tolist()),
        girth=rng.uniform(0.9, 1.1),
        arm_lean_rad=rng.uniform(-0.15, 0.15),
    )
    skin = PALEST_BGR + rng.uniform(0, 1) * (DARKEST_BGR - PALEST_BGR)
    look = Appearance(
        skin_bgr=tuple((skin * rng.uniform(0.95, 1.05, 3)).tolist()),
        palm_side=rng.random() < 0.6,
        light_xy=(rng.uniform(-0.9, 0.9), rng.uniform(-0.9, 0.9)),
        ambient=rng.uniform(0.35, 0.75),
        seed=int(rng.integers(2**31)),
    )
    return pose, look


def mirrored(sprite: HandSprite) -> HandSprite:
    return HandSprite(sprite.bgra[:, ::-1].copy(), sprite.coverage[:, ::-1].copy())


def _model(
    x: Field, y: Field, pose: HandPose, digits: list[list[anatomy.Joint]]
) -> tuple[Field, Field]:
    """Signed distance to the outline, and the surface's height towards the lens."""
    thumb, *fingers = (anatomy.limb_distance(x, y, digit) for digit in digits)
    arm = anatomy.limb_distance(x, y, anatomy.forearm(pose))
    trunk = anatomy.webbed(anatomy.palm_distance(x, y, pose), arm, 0.04)
    with_thumb = anatomy.webbed(trunk, thumb, 0.05)
    distance = np.minimum(with_thumb, np.min(fingers, axis=0))

    # Depth is measured anew on the whole trunk, or each of its bones would show as a ridge.
    pixel = float(y[1, 0] - y[0, 0])
    depth = cv2.distanceTransform((with_thumb < 0).astype(np.uint8), cv2.DIST_L2, 5) * pixel
    smooth = np.asarray(cv2.GaussianBlur(depth, (0, 0), 0.012 / pixel), np.float32)
    parts = [_dome(smooth, 0.15, 0.085) * (with_thumb < pixel)]
    parts += [_dome(-part, 0.06, 0.05) for part in (thumb, *fingers)]
    return distance, np.sqrt(np.sqrt(np.sum(np.square(np.square(parts)), axis=0)))


def _dome(depth: Field, radius: float, thickness: float) -> Field:
    return thickness * np.sqrt(1 - (1 - np.clip(depth / radius, 0, 1)) ** 2)


def _light(colour: Field, height_px: Field, look: Appearance, length_px: float) -> Field:
    surface = cv2.GaussianBlur(height_px, (0, 0), 0.008 * length_px)
    slope_y, slope_x = np.gradient(surface)
    lamp_x, lamp_y = look.light_xy
    facing = (1 - slope_x * lamp_x - slope_y * lamp_y) / np.sqrt(
        (1 + slope_x**2 + slope_y**2) * (1 + lamp_x**2 + lamp_y**2)
    )
    facing = np.clip(facing, 0, 1)
    hollow = (cv2.GaussianBlur(surface, (0, 0), 0.025 * length_px) - surface) / length_px
    shade = (look.ambient + (1.08 - look.ambient) * facing) * (1 - np.clip(12 * hollow, 0, 0.3))
    # Red light scatters furthest under skin, so shadows are warm.
    return (
        colour * np.dstack([shade**1.15, shade**1.08, shade**0.85]) + 12 * facing[..., None] ** 24
    )


def _bytes(values: Field) -> Picture:
    return np.clip(np.rint(values), 0, 255).astype(np.uint8)
