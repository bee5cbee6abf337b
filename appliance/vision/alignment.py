"""Keep one outline on its hand from frame to frame.

The whole outline moves by an affine map, which averages every edge and so is very steady. On top of
that each stretch of it may bend to stay on a finger that moves by itself.

The arrays are so small that each call's overhead is its cost, and `dot` has half that of `@`.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from appliance.vision import edges
from appliance.vision.edges import Floats
from appliance.vision.frame import Picture
from appliance.vision.outline import FAINT_LEVELS, POINTS, Outline, Points, trust
from appliance.vision.search import search

STRAY_PX = 0.6  # a point this far from the affine map counts by a quarter
LOCKED, SEEN = 0.55, 0.35  # shares of the outline's edges that are found in their places
BLURRED_PX = 10.0  # a frame
MOST_BEND = 0.2  # of the root of the hand's area
TIP_PX = 0.7  # the outer edge is a mean over the points this close to the outermost
# That mean, and the steepest fall of light on a rounded finger, both lie inside its silhouette.
RIM_PX = 1.1
# Holds the map where it was predicted in directions that no edge measures.
_STIFFNESS = np.diag([0.02, 0.1, 0.1, 0.1, 0.3, 0.3]).astype(np.float32)
_ONES = np.ones(POINTS, np.float32)  # a product with this has less overhead than sum()
_SHAPE = np.array([0, 1, 1] * 2, np.float32)


class Fit(NamedTuple):
    pose: Floats  # x then y: a shift in pixels, and the shifts at one hand's span right and down
    bends_px: Floats
    moved_px: float  # how far the pose was from its prediction
    found: float  # the share of the edges that are in their places
    noise_px: float
    rigid: float = 0  # the share of the edges that the affine map alone explains
    holds: Floats | None = None  # how firmly each point is on its edge, from 0 to 1


class Alignment:
    def __init__(self, outline: Outline, moved: Points) -> None:
        """`moved` is how far each point has probably gone since the outline's own frame."""
        self.outline = outline
        self._span_px = outline.shape.root_area
        spans = (outline.points - outline.centre) / self._span_px
        basis = np.stack((np.ones(len(spans), np.float32), spans.real, spans.imag), axis=1)
        shifts = np.hstack((basis, 1j * basis)).astype(np.complex64)
        # Rows of x and y in turn: a product of real numbers needs no conversion on every frame.
        self._flat_shifts = np.stack((shifts.real, shifts.imag), axis=1).reshape(-1, 6)
        self._slopes = np.ascontiguousarray((shifts / outline.normals[:, None]).real.T)
        trusts = trust(outline.heights) / (1 + outline.biases_px**2)
        self._trust, self._all_trust = trusts, float(trusts.sum()) + 1e-3
        # The line across the wrist has no edge to follow.
        self._pliancy = trust(2 * outline.heights)
        self._doubled, self._squares = 2 * outline.heights, outline.heights**2 + 1e-3
        pose = np.linalg.solve(basis.T @ basis, basis.T @ moved)
        self.pose = np.concatenate((pose.real, pose.imag)).astype(np.float32)
        beside_px = ((moved - shifts @ self.pose) / outline.normals).real
        self._bends_px = edges.along(beside_px.astype(np.float32))
        self.points = self._place(self.pose, self._bends_px)
        self.found = self.rigid = self.noise_px = self.bent_px = 0.0
        self._last_pose, self._last_bends_px = self.pose, self._bends_px
        self._holds: Floats | None = None

    def _place(self, pose: Floats, bends_px: Floats) -> Points:
        return (
            self.outline.points
            + self._flat_shifts.dot(pose).view(np.complex64)
            + self.outline.normals * bends_px
        )

    def _fit(self, bgr: Picture, pose: Floats, bends_px: Floats) -> Fit:
        outline, slopes = self.outline, self._slopes
        points = self._place(pose, bends_px)
        offsets_px, heights = outline.probes.locate(bgr, points, outline.contrasts)
        # An edge much weaker or stronger than before is probably another edge.
        squares = heights * heights
        likeness = np.square(heights * self._doubled / (squares + self._squares))
        alike = self._trust * likeness
        wanted_px = offsets_px + bends_px - outline.biases_px
        weights = alike / (1 + bends_px * bends_px)
        for stray_px in (1.5 * STRAY_PX, STRAY_PX, STRAY_PX):
            weighted = slopes * weights
            sums = weighted.dot(slopes.T) + _STIFFNESS
            change = cv2.solve(sums, weighted.dot(wanted_px[:, None]))[1][:, 0]
            left_px = wanted_px - change.dot(slopes)
            strays = left_px * left_px
            weights = alike * np.square(stray_px**2 / (stray_px**2 + strays))
            rigid = float(weights.dot(_ONES)) / self._all_trust if stray_px == STRAY_PX else 0
            if rigid > 0.7:
                break
        # Where an edge has faded or changed, the bend relaxes.
        relaxed_px = 0.7 * bends_px
        belief = np.minimum(2 * likeness, squares / (squares + FAINT_LEVELS**2 / 4))
        bent_px = edges.along(relaxed_px + (left_px - relaxed_px) * belief * self._pliancy)
        misses = np.square(left_px - bent_px)
        holds = likeness / (1 + misses + 0.01 * strays)
        found = float(self._trust.dot(holds)) / self._all_trust
        noise_px = (
            2 * math.sqrt(float(weights.dot(misses)) + 1e-3) / (rigid * self._all_trust + 1e-3)
        )
        return Fit(
            pose + change, bent_px, max(map(abs, change.tolist())), found, noise_px, rigid, holds
        )

    def _settle(self, bgr: Picture, pose: Floats, bends_px: Floats) -> Fit:
        fit = self._fit(bgr, pose, bends_px)
        if fit.moved_px > 1:
            # Points that were far out may have caught other edges: bend as before, and look again.
            fit = self._fit(bgr, fit.pose, bends_px)
        return fit

    def follow(self, bgr: Picture, expected: complex, carry: float) -> bool:
        """Move to this frame. False if the hand is not there.

        `expected` is a guess at the hand's shift, and `carry` the share of its last change of
        shape that is expected again.
        """
        pose, bends_px = _shifted(self.pose, expected), self._bends_px
        # A map that explains few edges is loose in some direction, and must not run on in it.
        pose += carry * min(1.4 * self.rigid, 1) * _SHAPE * (self.pose - self._last_pose)
        if self.bent_px > 1:
            bends_px = bends_px + carry * (bends_px - self._last_bends_px)
        fit = self._settle(bgr, pose, bends_px)
        if fit.found < LOCKED:
            shift = search(bgr, self.outline, self._place(pose, bends_px))
            if shift is None and fit.found < SEEN:
                return False
            if shift is not None:
                other = self._settle(bgr, _shifted(pose, shift), bends_px)
                if other.found > fit.found + 0.05:
                    fit = other
                # Blurred, only its colours are left. Slow hands are sharp, and may be bending.
                if fit.found < SEEN and abs(expected + shift) + abs(expected) > BLURRED_PX:
                    pose = _shifted(self.pose, expected + shift)
                    fit = Fit(pose, self._bends_px, 0, 0, BLURRED_PX / 3)
        self._last_pose, self._last_bends_px = self.pose, self._bends_px
        self.pose, self._bends_px, self._holds = fit.pose, fit.bends_px, fit.holds
        self.found, self.rigid, self.noise_px = fit.found, fit.rigid, fit.noise_px
        self.bent_px = math.sqrt(float(fit.bends_px.dot(fit.bends_px)) / len(bends_px))
        if self.bent_px > 1:
            most_px = MOST_BEND * self._span_px
            self._bends_px = fit.bends_px.clip(-most_px, most_px)
        self.points = self._place(fit.pose, self._bends_px)
        return True

    def holds_outer_edge(self, outward: complex) -> bool:
        """Whether the points at the outer edge are still on the edges that they were given."""
        reach_px = (self.points * outward.conjugate()).real
        weights = self._trust * (reach_px > reach_px.max() - 4)
        return self._holds is not None and weights @ self._holds >= 0.45 * weights.sum()

    def carrier(self, outward: complex) -> Floats:
        """Times the pose: how far outward the affine map alone has carried the outermost point."""
        row = 2 * int((self.points * outward.conjugate()).real.argmax())
        return outward.real * self._flat_shifts[row] + outward.imag * self._flat_shifts[row + 1]

    def stretch(self) -> tuple[float, float]:
        """The log of the outline's growth, and half the difference between its two directions."""
        _, xx, xy, _, yx, yy = (value / self._span_px for value in self.pose.tolist())
        both = math.log(max(math.hypot(2 + xx + yy, xy - yx) / 2, 0.1))
        # The first 0.2% of a difference is noise.
        return both, max(math.hypot(xx - yy, xy + yx) / 2 - 0.002, 0)


def outer_edge_px(points: Points, outward: complex) -> float:
    """How far they reach outward. A soft maximum, since a hard one would pick noise."""
    reach = (points * np.complex64(outward.conjugate() / TIP_PX)).real
    furthest = reach[reach.argmax()]
    reach = reach - furthest
    weights = np.exp(np.maximum(reach, -30))
    mean = float(furthest) + float(weights.dot(reach)) / float(weights.dot(_ONES))
    return TIP_PX * mean + RIM_PX


def _shifted(pose: Floats, shift: complex) -> Floats:
    return pose + np.array((shift.real, 0, 0, shift.imag, 0, 0), np.float32)
