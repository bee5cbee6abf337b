"""The colour and the small relief of skin: creases, nails, knuckles, mottling."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.demo.anatomy import Field, Joint, limb_distance

PALM_LINES = (
    ((0.21, -0.37), (0.10, -0.375), (-0.02, -0.41), (-0.10, -0.48)),
    ((-0.21, -0.40), (-0.09, -0.365), (0.03, -0.31), (0.12, -0.24)),
    ((-0.21, -0.385), (-0.10, -0.32), (-0.04, -0.22), (-0.02, -0.12), (-0.03, -0.04)),
    ((-0.13, -0.005), (0.0, -0.02), (0.13, -0.005)),
)


@dataclass(frozen=True)
class Appearance:
    skin_bgr: tuple[float, ...] = (135, 162, 208)
    palm_side: bool = True  # else the back, with nails
    light_xy: tuple[float, float] = (-0.35, -0.45)  # where the lamp is; (0, 0) is at the lens
    ambient: float = 0.5  # the share of the light that has no direction
    seed: int = 0


def paint(x: Field, y: Field, digits: list[list[Joint]], look: Appearance) -> tuple[Field, Field]:
    """Returns the BGR colour before lighting, and the relief in hand lengths."""
    rng = np.random.default_rng(look.seed)
    colour = np.full((len(y), x.shape[1], 3), look.skin_bgr, np.float32)
    size = colour.shape[1], colour.shape[0]
    fingertips = sum(0.09 * _gaussian_blob(x, y, d[-1], 1.6) for d in digits)
    flush = 0.03 * mottle(rng, size, 9) + fingertips
    creases = np.sum([_joint_creases(x, y, digit, look.palm_side) for digit in digits], axis=0)
    if look.palm_side:
        # Palms are paler than backs, most of all on dark skin.
        pale = 0.4 * np.clip(0.4 - y * 8, 0, 1)[..., None]
        colour += pale * (np.array((150, 170, 218), np.float32) - colour)
        creases += sum(_line(x, y, line, 0.006) for line in PALM_LINES)
        relief = 0.022 * _gaussian_blob(x, y, Joint(-0.11, -0.17, 0.1))
        relief += 0.014 * _gaussian_blob(x, y, Joint(0.13, -0.19, 0.09))
        relief -= 0.025 * _gaussian_blob(x, y, Joint(0.0, -0.31, 0.11))
    else:
        knuckles = sum(_gaussian_blob(x, y, digit[0], 0.7) for digit in digits[1:])
        tendons = sum(_line(x, y, ((d[0].x * 0.3, -0.1), d[0][:2]), 0.018) for d in digits[1:])
        relief = np.asarray(0.012 * knuckles + 0.0025 * tendons)
        flush += 0.05 * knuckles
    colour *= 1 - flush[..., None] * np.array((1, 1, 0.1), np.float32)
    colour *= 1 - np.minimum(creases, 1)[..., None] * np.array((0.19, 0.19, 0.13), np.float32)
    colour *= 1 + (0.018 * mottle(rng, size, 28) + 0.014 * mottle(rng, size, 110))[..., None]
    if not look.palm_side:
        nails = np.min([_nail_distance(x, y, digit) for digit in digits], axis=0)
        colour *= 1 - 0.2 * np.exp(-((nails / 0.006) ** 2))[..., None]
        plate = 0.6 * np.clip(-nails / 0.006, 0, 1)[..., None]
        colour += plate * (np.array((180, 182, 226), np.float32) - colour)
    return colour, relief


def mottle(rng: np.random.Generator, size_px: tuple[int, int], cells: int) -> Field:
    """Smooth noise of about unit strength, with this many cells across."""
    rows = max(1, round(cells * size_px[1] / size_px[0]))
    coarse = rng.standard_normal((rows, cells), np.float32)
    return np.asarray(cv2.resize(coarse, size_px, interpolation=cv2.INTER_CUBIC), np.float32)


def _gaussian_blob(x: Field, y: Field, joint: Joint, scale: float = 1) -> Field:
    width = joint.radius * scale
    return np.exp(-(((x - joint.x) / width) ** 2)) * np.exp(-(((y - joint.y) / width) ** 2))


def _line(x: Field, y: Field, points: tuple[tuple[float, float], ...], width: float) -> Field:
    distance = limb_distance(x, y, [Joint(*point, 0) for point in points])
    return np.exp(-np.minimum((distance / width) ** 2, 20))


def _joint_creases(x: Field, y: Field, digit: list[Joint], palm_side: bool) -> Field:
    base, middle, last, tip = digit
    length = math.dist(middle[:2], tip[:2])
    dx, dy = (tip.x - middle.x) / length, (tip.y - middle.y) / length
    places = [(middle, -0.008, 0.5), (middle, 0.008, 0.6), (last, 0.0, 0.55)]
    if palm_side and base.y < -0.3:  # a finger has a crease where it leaves the palm
        places.append((base, 0.06, 0.6))
    strokes = []
    for joint, ahead, strength in places:
        cx, cy, half = joint.x + ahead * dx, joint.y + ahead * dy, 0.7 * joint.radius
        ends = (cx - half * dy, cy + half * dx), (cx + half * dy, cy - half * dx)
        strokes.append(strength * _line(x, y, ends, 0.005))
    return np.sum(strokes, axis=0)


def _nail_distance(x: Field, y: Field, digit: list[Joint]) -> Field:
    last, tip = digit[-2:]
    radius = 0.68 * tip.radius
    root = Joint(tip.x + 0.22 * (last.x - tip.x), tip.y + 0.22 * (last.y - tip.y), radius * 0.92)
    end = Joint(tip.x - 0.06 * (last.x - tip.x), tip.y - 0.06 * (last.y - tip.y), radius)
    return limb_distance(x, y, [root, end])
