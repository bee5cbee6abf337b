"""Sleeves and watches: tubes fitted around the forearm."""

from dataclasses import dataclass

import numpy as np

from .geometry import Floats, Indices, X, frame, triangulate
from .makehuman import ARM_LENGTH_CM, Arm

SIDES = 20
ANGLES = np.arange(SIDES) * 2 * np.pi / SIDES
SKIN, CLOTH, WATCH = 0, 1, 2


@dataclass(frozen=True)
class Tube:
    """In the forearm's axes: y runs from the elbow to the wrist, where it is zero."""

    points_cm: Floats
    triangles: Indices
    material: int


def random_clothes(arm: Arm, rng: np.random.Generator) -> list[Tube]:
    skin_cm = arm.points_cm @ frame(arm.forearm, X)
    tubes = []
    if rng.random() < 0.6:
        tubes.append(_sleeve(skin_cm, rng))
    if rng.random() < 0.18:
        tubes.append(_watch(skin_cm, rng))
    return tubes


def _sleeve(skin_cm: Floats, rng: np.random.Generator) -> Tube:
    start_cm = rng.uniform(-0.5, 3) if rng.random() < 0.6 else rng.uniform(3, 14)
    back_cm = np.concatenate([[0, 0.1], np.arange(0.8, 24, 1.0), [30, ARM_LENGTH_CM]])[:, None]
    slack_cm = rng.uniform(0.1, 1.3)
    # A cuff gathers the cloth; without one it hangs loose to the end.
    fullness = np.clip((back_cm - 2) / 3, 0.15, 1) if rng.random() < 0.5 else 1.0
    folds = sum(
        np.sin(back_cm * rng.uniform(0.4, 2) + ANGLES * rng.integers(-3, 4) + rng.uniform(0, 7))
        for _ in range(4)
    )
    gap_cm = 0.25 + 0.025 * np.minimum(start_cm + back_cm, 24)
    gap_cm = gap_cm + fullness * slack_cm * np.maximum(1 + 0.2 * folds, 0.3)
    return _tube(skin_cm, start_cm + back_cm[:, 0], gap_cm, CLOTH)


def _watch(skin_cm: Floats, rng: np.random.Generator) -> Tube:
    back_cm = rng.uniform(1, 3) + rng.uniform(0.6, 2.6) * np.array([0, 0.05, 0.5, 0.95, 1])
    dial_cm = rng.uniform(0, 0.7) * (np.sin(ANGLES) > 0.8)
    return _tube(skin_cm, back_cm, np.tile(0.2 + dial_cm, (len(back_cm), 1)), WATCH)


def _tube(skin_cm: Floats, back_cm: Floats, gap_cm: Floats, material: int) -> Tube:
    """Rings `back_cm` behind the wrist, `gap_cm` off the skin. The first closes onto the arm."""
    rings = []
    for ring, distance_cm in enumerate(back_cm):
        near = skin_cm[np.abs(skin_cm[:, 1] + np.clip(distance_cm, 1, 18)) < 2.5][:, [0, 2]]
        low, high = near.min(axis=0), near.max(axis=0)
        radii = (high - low) / 2 + (gap_cm[ring, :, None] if ring else -0.5)
        x, z = ((high + low) / 2 + radii * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])).T
        rings.append(np.column_stack([x, np.full(SIDES, -distance_cm), z]))
    here = np.arange(len(rings) * SIDES).reshape(-1, SIDES)
    beside = np.roll(here, -1, axis=1)
    quads = np.dstack([here[:-1], beside[:-1], beside[1:], here[1:]]).reshape(-1, 4)
    return Tube(np.concatenate(rings), triangulate(quads), material)
