"""Keep one outline on its hand from frame to frame.

The whole outline moves by an affine map, which averages every edge and so is very steady. On top of
that each stretch of it may bend to stay on a finger that moves by itself.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from appliance.vision import edges
from appliance.vision.edges import Floats
from appliance.vision.frame import Picture
from appliance.vision.outline import Outline, Points, trust
from appliance.vision.search import search

STRAY_PX = 0.6  # a point this far from the affine map counts by a quarter
LOCKED, SEEN = 0.62, 0.4  # shares of the outline's edges that are found in their places
MOST_BEND = 0.2  # of the root of the hand's area
TIP_PX = 0.7  # the outer edge is a mean over the points this close to the outermost
# Holds the map where it was predicted in directions that no edge measures.
_STIFFNESS = np.diag([0.02, 0.1, 0.1] * 2).astype(np.float32)


class Fit(NamedTuple):
    pose: Floats  # x then y: a shift in pixels, and the shifts at one hand's span right and down
    bends_px: Floats
    moved_px: float  # how far the pose was from its prediction
    found: float  # the share of the edges that are in their places
    noise_px: float


class Alignment:
    def __init__(self, outline: Outline, moved: Points) -> None:
        """`moved` is how far each point has probably gone since the outline's own frame."""
        self.outline = outline
        self._centre, self._span_px = outline.centre, outline.shape.root_area
        spans = (outline.points - self._centre) / self._span_px
        basis = np.stack((np.ones(len(spans), np.float32), spans.real, spans.imag), axis=1)
        self._shifts = np.hstack((basis, 1j * basis)).astype(np.complex64)
        self._slopes = np.ascontiguousarray((self._shifts / outline.normals[:, None]).real)
        self._trust = trust(outline.heights) / (1 + outline.biases_px**2)
        self._all_trust = float(self._trust.sum()) + 1e-3
        self._weights = self._trust / self._all_trust
        pose = np.linalg.solve(basis.T @ basis, basis.T @ moved)
        self.pose = np.concatenate((pose.real, pose.imag)).astype(np.float32)
        self._bends_px = edges.along(((moved - self._shifts @ self.pose) / outline.normals).real)
        self.points = self._place(self.pose, self._bends_px)
        self.noise_px = 0.0

    def _place(self, pose: Floats, bends_px: Floats) -> Points:
        return self.outline.points + self._shifts @ pose + self.outline.normals * bends_px

    def _fit(self, bgr: Picture, pose: Floats, bends_px: Floats) -> Fit:
        outline, slopes = self.outline, self._slopes
        lines = outline.probes.sample(bgr, self._place(pose, bends_px))
        offsets_px, heights = outline.probes.locate(lines, outline.contrasts)
        # An edge much weaker or stronger than before is probably another edge.
        likeness = 2 * heights * outline.heights / (heights**2 + outline.heights**2 + 1e-3)
        likeness *= likeness
        offsets_px -= outline.biases_px
        wanted_px = offsets_px + bends_px
        alike = self._trust * likeness
        weights = alike / (1 + bends_px**2)
        for stray_px in (2 * STRAY_PX, STRAY_PX, STRAY_PX):
            weighted = slopes.T * weights
            change = cv2.solve(weighted @ slopes + _STIFFNESS, weighted @ wanted_px[:, None])[1][
                :, 0
            ]
            left_px = wanted_px - slopes @ change
            weights = alike / (1 + (left_px / stray_px) ** 2) ** 2
        # Where an edge has faded, the bend relaxes.
        most_px = MOST_BEND * self._span_px
        bent_px = np.minimum(
            np.maximum(edges.along(left_px * trust(2 * heights)), -most_px), most_px
        )
        misses = (left_px - bent_px) ** 2
        found = float(alike @ (1 / (1 + misses + 0.03 * left_px**2))) / self._all_trust
        total = float(weights.sum()) + 1e-3
        noise_px = 2 * math.sqrt(float(weights @ misses) + 1e-3) / total
        return Fit(pose + change, bent_px, float(np.abs(change).max()), found, noise_px)

    def _settle(self, bgr: Picture, pose: Floats, bends_px: Floats) -> Fit:
        fit = self._fit(bgr, pose, bends_px)
        if fit.moved_px > 1:
            # Points that were far out may have caught other edges: bend as before, and look again.
            fit = self._fit(bgr, fit.pose, bends_px)
        return fit

    def follow(self, bgr: Picture, expected: complex) -> bool:
        """Move to this frame, from a guess at the hand's shift. False if the hand is not there."""
        pose = _shifted(self.pose, expected)
        fit = self._settle(bgr, pose, self._bends_px)
        if fit.found < LOCKED:
            straight = np.zeros_like(self._bends_px)
            shift = search(bgr, self.outline, self._place(pose, straight))
            if shift is None and fit.found < SEEN:
                return False
            if shift is not None:
                other = self._settle(bgr, _shifted(pose, shift), straight)
                if max(fit.found, other.found) < SEEN:  # blurred: only its colours are left
                    fit = Fit(_shifted(pose, shift), straight, 0, 0, 1.0)
                elif other.found > fit.found + 0.05:
                    fit = other
        self.pose, self._bends_px, self.noise_px = fit.pose, fit.bends_px, fit.noise_px
        self.points = self._place(fit.pose, fit.bends_px)
        return True

    def outer_edge_px(self, outward: int) -> float:
        """The outermost x, bends included. A soft maximum, since a hard one would pick noise."""
        x = self.points.real
        reach = x * np.float32(outward / TIP_PX)
        weights = np.exp(np.maximum(reach - reach.max(), -30))
        return float(weights @ (x - x[0]) / weights.sum()) + float(x[0])

    def outermost(self, outward: int) -> int:
        return int((self.points.real * outward).argmax())

    def carried_px(self, point: int) -> float:
        """How far right the affine map alone has carried a point."""
        return float(self._shifts[point, :3].real @ self.pose[:3])

    def log_scale(self) -> float:
        """How much nearer the hand has come. Closing or tilting changes one direction only."""
        _, xx, xy, _, yx, yy = (value / self._span_px for value in self.pose.tolist())
        both = math.log(max(math.hypot(2 + xx + yy, xy - yx) / 2, 0.1))
        # The first 0.2% of a difference between the directions is noise.
        uneven = max(math.hypot(xx - yy, xy + yx) / 2 - 0.002, 0)
        return math.copysign(max(abs(both) - uneven, 0), both)


def _shifted(pose: Floats, shift: complex) -> Floats:
    return pose + np.array((shift.real, 0, 0, shift.imag, 0, 0), np.float32)
