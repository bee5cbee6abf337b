"""One person's dressed arm, and its posed mesh before the camera."""

from dataclasses import dataclass

import numpy as np

from .clothes import SKIN, Tube
from .geometry import Floats, Indices, X, Y, Z, turn, vertex_normals
from .look import Look
from .makehuman import PALM, Arm
from .pose import Pose, bend, rest_frames, wrist_turn


@dataclass(frozen=True)
class Shape:
    """A posed figure in camera axes. The balls cast its shadows."""

    points_cm: Floats
    normals: Floats
    balls_cm: Floats
    radii_cm: Floats
    landmarks_cm: Floats  # the wrist, then four to a digit from the thumb on


def orientation(roll_deg: float, tilt_deg: float, heading_deg: float) -> Floats:
    """At zero a left palm faces the camera with the fingers up."""
    return turn(Z, heading_deg) @ turn(X, -tilt_deg) @ turn(Y, 180 + roll_deg)


class Figure:
    def __init__(self, arm: Arm, clothes: list[Tube], look: Look, right: bool) -> None:
        self.arm, self.clothes, self.look, self.right = arm, clothes, look, right
        triangles, marks = [arm.triangles], [_skin_marks(arm)]
        for tube in clothes:
            triangles.append(tube.triangles + sum(map(len, marks)))
            plain = np.tile([tube.material, 0, 0, 0, 0], (len(tube.points_cm), 1))
            marks.append(np.column_stack([tube.points_cm, plain]))
        self.triangles: Indices = np.concatenate(triangles)
        self.marks: Floats = np.concatenate(marks)
        self.is_hand = (self.marks[:, 3] == SKIN) & (self.marks[:, 1] > 0)
        self.palm_centre_cm = 0.55 * arm.joints_cm[2, 0]

    def shape(self, pose: Pose, rotation: Floats, centre_cm: Floats) -> Shape:
        """A right hand is the mirror image of a left hand with the same rotation."""
        skin_cm, joints_cm = bend(self.arm, pose)
        worn_cm = [tube.points_cm @ wrist_turn(pose).T for tube in self.clothes]
        points_cm = np.concatenate([skin_cm, *worn_cm])
        balls_cm, radii_cm = _balls(joints_cm)
        to_camera = rotation.T * [-1 if self.right else 1, 1, 1]
        return Shape(
            (points_cm - self.palm_centre_cm) @ to_camera + centre_cm,
            vertex_normals(points_cm, self.triangles) @ to_camera,
            (balls_cm - self.palm_centre_cm) @ to_camera + centre_cm,
            radii_cm,
            (np.vstack([np.zeros(3), *joints_cm]) - self.palm_centre_cm) @ to_camera + centre_cm,
        )

    def open_area_cm2(self) -> float:
        """Of the flat hand's outline. Its front and its back each cover that once."""
        skin_cm, _ = bend(self.arm, Pose())
        triangles = self.arm.triangles[self.is_hand[self.arm.triangles].sum(axis=1) > 1]
        a, b, c = skin_cm[triangles.T]
        return float(np.abs(np.cross(b - a, c - a)[:, 2]).sum() / 4)


def _balls(joints_cm: Floats) -> tuple[Floats, Floats]:
    digits = [joints_cm[:, 1:3], (joints_cm[:, :-1] + joints_cm[:, 1:]) / 2]
    digit_cm = np.concatenate(digits, axis=1).reshape(-1, 3)
    palm_cm = np.concatenate([joints_cm[1:, 0] * part for part in (0.35, 0.65, 0.9)])
    radii = np.repeat([0.085, 0.11], [len(digit_cm), len(palm_cm)])
    return np.concatenate([digit_cm, palm_cm]), radii * np.linalg.norm(joints_cm[2, 0])


def _skin_marks(arm: Arm) -> Floats:
    """Per vertex, the `rest_cm`, `material` and `anatomy` that `surface.frag` paints from."""
    normals = vertex_normals(arm.points_cm, arm.triangles)
    digit_weights = arm.weights[:, :PALM].reshape(-1, 5, 3)
    digit = digit_weights.sum(axis=2).argmax(axis=1)
    on_digit = digit_weights.sum(axis=2).max(axis=1)
    bones = np.diff(arm.joints_cm, axis=1)[digit]
    offsets = arm.points_cm[:, None] - arm.joints_cm[digit, :3]
    along_bones = (offsets * bones).sum(axis=2) / (bones**2).sum(axis=2)
    along = np.clip(along_bones, (-1, 0, 0), (1, 1, 1.5)).sum(axis=1)
    backs = arm.weights[:, :PALM] @ rest_frames(arm)[..., 2].reshape(-1, 3)
    backs += np.outer(arm.weights[:, PALM:].sum(axis=1), Z)
    backness = (normals * backs).sum(axis=1)
    material = np.full(len(normals), SKIN)
    return np.column_stack([arm.points_cm, material, backness, along, digit, on_digit])
