"""Cuts the left arm from the MakeHuman body and morphs it into different people's arms."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .geometry import Floats, Indices, frame, triangulate, unit

# Three bones for each digit, thumb first, then the palm and the forearm.
DIGIT_BONES = [f"finger{digit}-{bone}.L" for digit in range(1, 6) for bone in range(1, 4)]
PALM, FOREARM = 15, 16
BONE_GROUPS = [
    *([name] for name in DIGIT_BONES),
    ["wrist.L", *(f"metacarpal{n}.L" for n in range(1, 5))],
    ["lowerarm01.L", "lowerarm02.L"],
]
BODIES = [
    f"{ancestry}-{sex}-young"
    for ancestry in ("african", "asian", "caucasian")
    for sex in ("female", "male")
]
# Ranges lean to thick and short, because the base mesh has slender fingers.
HAND_TRAITS = {
    "fingers-diameter": (-0.2, 1.3),
    "fingers-length": (-0.8, 0.5),
    "fingers-distance": (-0.5, 0.5),
}
# The cut end is drawn out this far, so that it lies outside the picture.
ARM_LENGTH_CM = 90.0
CM_PER_UNIT = 10.0


@dataclass(frozen=True)
class Arm:
    """A left arm at rest: origin at the wrist, x to the thumb, y to the fingers, z to the back."""

    points_cm: Floats
    triangles: Indices
    weights: Floats  # vertex x bone
    joints_cm: Floats  # digit x (three joints and the tip) x 3
    forearm: Floats  # unit vector from elbow to wrist

    def scaled(self, factor: float) -> "Arm":
        return replace(self, points_cm=self.points_cm * factor, joints_cm=self.joints_cm * factor)


class MakeHuman:
    def __init__(self, folder: Path) -> None:
        body, quads = _read_obj(folder / "base.obj")
        weights = _read_weights(folder / "default_weights.mhw", len(body))
        quads = quads[(weights.sum(axis=1)[quads] > 0.9).all(axis=1)]
        self._kept, corners = np.unique(quads, return_inverse=True)
        self._triangles = triangulate(corners.reshape(-1, 4))
        self._weights = weights[self._kept] / weights[self._kept].sum(axis=1, keepdims=True)
        self._cut = _open_edge(self._triangles)
        self._body = body
        self._rig = json.loads((folder / "default.mhskel").read_text())
        traits = [f"l-hand-{trait}-{way}" for trait in HAND_TRAITS for way in ("decr", "incr")]
        self._targets = {
            name: _read_target(folder / f"{name}.target", len(body)) for name in BODIES + traits
        }

    def random_arm(self, rng: np.random.Generator) -> Arm:
        morphs = dict(zip(BODIES, rng.dirichlet([0.4] * len(BODIES)), strict=True))
        for trait, limits in HAND_TRAITS.items():
            amount = rng.uniform(*limits)
            morphs[f"l-hand-{trait}-{'incr' if amount > 0 else 'decr'}"] = abs(amount)
        return self.arm(morphs, girth=rng.uniform(0.92, 1.15))

    def arm(self, morphs: dict[str, float], girth: float = 1.0) -> Arm:
        """`girth` stands in for body weight, which has no morph target in the data."""
        body = self._body + sum(self._targets[name] * amount for name, amount in morphs.items())

        def joint(bone: str, end: str = "head") -> Floats:
            return body[self._rig["joints"][self._rig["bones"][bone][end]]].mean(axis=0)

        # The rig's wrist joint lies about 6 mm up the arm from the crease.
        wrist = 0.94 * joint("wrist.L") + 0.06 * joint("finger3-1.L")
        heads = np.array([joint(bone) for bone in DIGIT_BONES]).reshape(5, 3, 3)
        tips = np.array([joint(bone, "tail") for bone in DIGIT_BONES[2::3]])
        axes = frame(heads[2, 0] - wrist, heads[1, 0] - heads[4, 0])
        to_cm = axes * CM_PER_UNIT * [girth, 1, girth]
        points_cm = (body[self._kept] - wrist) @ to_cm
        joints_cm = (np.concatenate([heads, tips[:, None]], axis=1) - wrist) @ to_cm
        forearm = unit((wrist - joint("lowerarm01.L")) @ to_cm)
        points_cm[self._cut] -= np.outer(ARM_LENGTH_CM + points_cm[self._cut] @ forearm, forearm)
        return Arm(points_cm, self._triangles, self._weights, joints_cm, forearm)


def _read_obj(path: Path) -> tuple[Floats, Indices]:
    """Every vertex, since the joints are hidden among them, but only the skin's faces."""
    points, quads, group = [], [], ""
    for kind, *fields in filter(None, map(str.split, path.read_text().splitlines())):
        if kind == "v":
            points.append(fields)
        elif kind == "g":
            group = fields[0]
        elif kind == "f" and group == "body":
            quads.append([int(corner.split("/")[0]) - 1 for corner in fields])
    return np.array(points, dtype=float), np.array(quads)


def _read_weights(path: Path, count: int) -> Floats:
    listed = json.loads(path.read_text())["weights"]
    weights = np.zeros((count, len(BONE_GROUPS)))
    for bone, names in enumerate(BONE_GROUPS):
        for name in names:
            vertices, amounts = np.array(listed[name]).T
            weights[vertices.astype(int), bone] += amounts
    return weights


def _read_target(path: Path, count: int) -> Floats:
    rows = np.loadtxt(path, encoding="utf-8")
    offsets = np.zeros((count, 3))
    offsets[rows[:, 0].astype(int)] = rows[:, 1:]
    return offsets


def _open_edge(triangles: Indices) -> Indices:
    edges = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    edges, uses = np.unique(edges, axis=0, return_counts=True)
    return np.unique(edges[uses == 1])
