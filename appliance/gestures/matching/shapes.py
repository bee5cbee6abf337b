"""The distance between two poses: their outlines are turned upright and matched by warping."""

import cmath
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.gestures.features.examples import SIDE_PX
from appliance.gestures.features.silhouette import RMS_RADIUS_PX, mask_of, palm_of
from appliance.gestures.matching.dtw import Rows, point_distances, resample, warped_distances

Points = NDArray[np.complexfloating]

POINTS = 64
SHORTLIST = 112  # how many candidates are matched in full, chosen by their edge maps
FREE_TURN_RAD = 0.6  # rotation beyond this adds to the distance
COST_PER_RAD = 0.3
# Some signs are nearly each other's mirror images, so the hand that taught is preferred a little.
OTHER_HAND = 1.03
BREADTH = 0.6  # every outline is scaled to this width, since hands and tilts differ
VAGUE = 0.5  # an outline whose middle is this near the palm's has no clear direction
LEANS = (0, -0.14, 0.14)  # fingers lean to either side, and the heading is only a guess

_MIRROR = np.array([-1, 1, 1, -1, 1, 1], np.float32)
_GRID = np.linspace(-2, 2, 8)
_DIRECTIONS = np.exp(2j * np.pi * np.arange(12) / 12)
# Where the mask ends along the arm is a matter of chance, so the wrist counts for little.
_WEIGHTS = np.clip((0.5 - abs((np.arange(POINTS) + 0.5) / POINTS - 0.5)) / 0.15, 0.2, 1)


class PoseShape(NamedTuple):
    rows: Rows  # place, direction and two scales of bend, from the wrist round to the wrist
    edges: Rows  # how much outline there is, by column, row and direction
    heading_rad: float  # of the fingers, clockwise from the picture's top


@lru_cache(4096)  # adding one example must not recompute all the others
def shape_of(silhouette: bytes, vague: float) -> PoseShape:
    return _shape(*_upright(silhouette, vague), lean=0)


def _shape(outline: Points, heading_rad: float, lean: float) -> PoseShape:
    across = outline.real + lean * outline.imag * outline.real.std() / BREADTH
    outline = across * BREADTH / max(across.std(), 0.1) + 1j * outline.imag
    points, along = _spaced(outline, POINTS)
    step = max(float(np.abs(np.diff(outline)).sum()) / POINTS, 1e-3)
    bends = [
        ((2 * points - np.roll(points, k) - np.roll(points, -k)) / along).imag / (k * step)
        for k in (3, 8)
    ]
    places, along = 1.3 * points, along / 2
    rows = np.column_stack([places.real, places.imag, along.real, along.imag, *bends])
    return PoseShape((rows * _WEIGHTS[:, None]).astype(np.float32), _edges(outline), heading_rad)


def _upright(silhouette: bytes, vague: float) -> tuple[Points, float]:
    mask, middle = mask_of(silhouette), (SIDE_PX - 1) * (0.5 + 0.5j)
    chain = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
    points = (chain[:, 0] @ np.array([1, 1j]) - middle) / RMS_RADIUS_PX
    points = 0.3 * np.roll(points, 1) + 0.4 * points + 0.3 * np.roll(points, -1)
    palm = (palm_of(mask)[0] - middle) / RMS_RADIUS_PX
    # Most of an outline is fingers. A fist has no such direction, and is left as it stands.
    fingers = np.average(points, weights=np.abs(points - np.roll(points, 1)) + 1e-6) - palm
    heading_rad = cmath.phase(1j * (fingers - 1j * max(vague - abs(fingers), 0)))
    turn = cmath.rect(1, -heading_rad)
    points = np.roll(points, -int(np.abs(points - palm - 3j / turn).argmin())) * turn
    return np.append(points, points[0]), heading_rad


def _spaced(outline: Points, count: int) -> tuple[Points, Points]:
    points = resample(np.column_stack((outline.real, outline.imag)), count) @ np.array([1, 1j])
    return points, np.exp(1j * np.angle(np.roll(points, -1) - np.roll(points, 1)))


def _edges(outline: Points) -> Rows:
    points, along = _spaced(outline, 160)
    across, down = (
        np.exp(-4 * (axis - _GRID[:, None]) ** 2) for axis in (points.real, points.imag)
    )
    facing = np.exp(8 * ((along[:, None] / _DIRECTIONS).real - 1))
    edges = np.sqrt((across[:, None] * down) @ facing)
    return np.asarray(edges / np.linalg.norm(edges), np.float32)


class Match(NamedTuple):
    """The distances to the shortlisted silhouettes. One may appear twice, once mirrored."""

    numbers: NDArray[np.intp]
    distances: Rows
    # Their weights in a kernel ridge regression, which learns what tells these neighbours apart.
    votes: Rows


class ShapeIndex:
    """Silhouettes and their mirror images, prepared for matching."""

    def __init__(
        self, silhouettes: Sequence[bytes], any_way_round: bool = False, stored: bool = True
    ) -> None:
        """Needs at least one silhouette. Only those that are `stored` are cached."""
        self._vague = VAGUE / 2 if any_way_round else VAGUE
        shaping = shape_of if stored else shape_of.__wrapped__
        shapes = [shaping(silhouette, self._vague) for silhouette in silhouettes]
        rows, edges, self._headings_rad = map(np.array, zip(*shapes, strict=True))
        self._rows = np.concatenate((rows, rows[:, ::-1] * _MIRROR))
        mirrored = edges[:, ::-1, :, -np.arange(len(_DIRECTIONS))]
        self._edges = np.concatenate((edges, mirrored)).reshape(len(self._rows), -1)
        self._cost_per_rad = 0 if any_way_round else COST_PER_RAD

    def match(self, silhouette: bytes) -> Match:
        outline, heading_rad = _upright(silhouette, self._vague)
        shapes = [_shape(outline, heading_rad, lean) for lean in LEANS]
        same, opposite = (
            np.abs(np.angle(np.exp(1j * (heading_rad - side * self._headings_rad))))
            for side in (1, -1)
        )
        # The other hand leans the other way, or, over a box that lies sideways, the same way.
        turns_rad = np.concatenate((same, np.minimum(same, opposite)))
        costs = self._cost_per_rad * np.maximum(turns_rad - FREE_TURN_RAD, 0)
        similarity = self._edges @ np.column_stack([shape.edges.ravel() for shape in shapes])
        near = np.argsort(0.2 * costs - similarity.max(axis=1))[:SHORTLIST]
        # Each candidate is compared with the lean that suits it best.
        groups = [near[similarity[near].argmax(axis=1) == number] for number in range(len(LEANS))]
        apart = [
            point_distances(s.rows, self._rows[group])
            for s, group in zip(shapes, groups, strict=True)
        ]
        near = np.concatenate(groups)
        other_hand, numbers = np.divmod(near, len(same))
        distances = warped_distances(np.dstack(apart)) * OTHER_HAND**other_hand + costs[near]
        among = np.exp(2 * (self._edges[near] @ self._edges[near].T - 1))
        toward = np.exp(2 * (similarity[near] - 1)).mean(axis=1)
        votes = np.linalg.solve(among + 0.03 * np.eye(len(near)), toward)
        return Match(numbers, distances, votes.astype(np.float32))

    def distance(self, silhouette: bytes) -> float:
        """The distance to the nearest silhouette."""
        return float(self.match(silhouette).distances.min())
