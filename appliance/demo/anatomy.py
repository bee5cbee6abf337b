"""The outline of a hand as signed distances, negative inside.

Lengths are in hands (wrist to middle fingertip). The wrist is at the origin, the fingers point to
negative y and the thumb to negative x.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.floating]


class Joint(NamedTuple):
    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class HandPose:
    spread: float = 0.4  # 0 is fingers together, 1 wide apart
    thumb_out: float = 0.5  # 0 is along the palm, 1 stretched away
    reach: tuple[float, ...] = (1, 1, 1, 1)  # index to little; less where a bend foreshortens one
    girth: float = 1.0
    arm_lean_rad: float = 0.0


# For each finger from index to little: knuckle, length, and its angles when closed and spread.
FINGERS = (
    (Joint(-0.160, -0.490, 0.060), 0.405, 0.05, -0.27),
    (Joint(-0.050, -0.510, 0.060), 0.450, 0.00, -0.02),
    (Joint(0.057, -0.490, 0.056), 0.425, -0.04, 0.22),
    (Joint(0.157, -0.440, 0.051), 0.335, -0.05, 0.55),
)
# Each bone's share of the finger's length, and the radius at its end as a share of the knuckle's.
PHALANGES = ((0.48, 0.88), (0.29, 0.78), (0.23, 0.68))
WRIST_RADIUS = 0.15


def digits(pose: HandPose) -> list[list[Joint]]:
    """The joints of the thumb and of each finger, from base to tip."""
    thumb = [Joint(-0.065, -0.13, 0.105 * pose.girth)]
    angle_rad = -0.62 - 0.3 * pose.thumb_out
    for length, radius, bend_rad in ((0.21, 0.070, 0.30), (0.155, 0.058, 0.1), (0.11, 0.046, 0)):
        thumb.append(_step(thumb[-1], angle_rad, length, radius * pose.girth))
        angle_rad += bend_rad * (1.3 - 1.2 * pose.thumb_out)
    chains = [thumb]
    for (base, length, closed_rad, open_rad), reach in zip(FINGERS, pose.reach, strict=True):
        angle_rad = closed_rad + (open_rad - closed_rad) * pose.spread
        chain = [base._replace(radius=base.radius * pose.girth)]
        for share, taper in PHALANGES:
            chain.append(
                _step(chain[-1], angle_rad, length * share * reach, chain[0].radius * taper)
            )
            angle_rad -= 0.2 * base.x  # relaxed fingers curve towards the middle one
        chains.append(chain)
    return chains


def forearm(pose: HandPose) -> list[Joint]:
    wrist = Joint(0, 0, WRIST_RADIUS * pose.girth)
    down_rad = math.pi + pose.arm_lean_rad
    return [
        wrist,
        _step(wrist, down_rad, 0.2, wrist.radius * 1.02),
        _step(wrist, down_rad, 1.0, wrist.radius * 1.45),
        _step(wrist, down_rad, 3.0, wrist.radius * 1.5),
    ]


def palm_distance(x: Field, y: Field, pose: HandPose) -> Field:
    """The palm is a fan of bones from the heel to the knuckles, with a pad on its outer side."""
    distance = limb_distance(
        x, y, [Joint(0.07, -0.14, 0.115 * pose.girth), Joint(0.135, -0.38, 0.08 * pose.girth)]
    )
    for base, *_ in FINGERS:
        heel = Joint(base.x * 0.25, -0.12, 0.125 * pose.girth)
        knuckle = Joint(base.x * 0.97, base.y + 0.01, 0.066 * pose.girth)
        distance = np.minimum(distance, limb_distance(x, y, [heel, knuckle]))
    return distance


def limb_distance(x: Field, y: Field, joints: list[Joint]) -> Field:
    """Distance to tapered, round-ended bones that join these joints."""
    bones = []
    for start, end in pairwise(joints):
        dx, dy = end.x - start.x, end.y - start.y
        along = np.clip(((x - start.x) * dx + (y - start.y) * dy) / (dx * dx + dy * dy), 0, 1)
        off_axis = np.sqrt((x - start.x - along * dx) ** 2 + (y - start.y - along * dy) ** 2)
        bones.append(off_axis - (start.radius + along * (end.radius - start.radius)))
    return np.min(bones, axis=0)


def webbed(first: Field, second: Field, width: float) -> Field:
    """The union of two shapes, with skin filling the corner between them."""
    overlap = np.maximum(width - np.abs(first - second), 0)
    return np.minimum(first, second) - overlap * overlap / (4 * width)


def _step(start: Joint, angle_rad: float, length: float, radius: float) -> Joint:
    return Joint(
        start.x + length * math.sin(angle_rad), start.y - length * math.cos(angle_rad), radius
    )
