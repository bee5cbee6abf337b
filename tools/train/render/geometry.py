"""Vectors, rotations and meshes, shared by the rest of the renderer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Indices = NDArray[np.integer]
Picture = NDArray[np.uint8]
X, Y, Z = np.eye(3)


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def turn(axis: Floats, angle_deg: float) -> Floats:
    """The matrix that turns anticlockwise about a unit axis."""
    x, y, z = axis
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    angle = np.radians(angle_deg)
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def frame(along: Floats, across: Floats) -> Floats:
    """Axes as columns: y lies along `along`, and x as near to `across` as it can."""
    y = unit(along)
    x = unit(across - y * (across @ y))
    return np.column_stack([x, y, np.cross(x, y)])


def triangulate(quads: Indices) -> Indices:
    return np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])


def vertex_normals(points: Floats, triangles: Indices) -> Floats:
    a, b, c = points[triangles.T]
    faces = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    sums = [np.bincount(triangles.ravel(), part, len(points)) for part in faces.T]
    return unit(np.column_stack(sums))


@dataclass(frozen=True)
class Pinhole:
    """A pinhole at the origin that looks along -z, with y up. Pixel n spans n to n + 1."""

    width_px: int
    height_px: int
    focal_px: float
    centre_px: tuple[float, float]

    def project(self, points_cm: Floats) -> Floats:
        depth_cm = np.maximum(-points_cm[:, 2:], 1e-3)
        return points_cm[:, :2] / depth_cm * [self.focal_px, -self.focal_px] + self.centre_px
