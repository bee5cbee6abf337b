"""One hand through time: a series of outlines, joined so that no join can be heard."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from appliance.vision.alignment import BLURRED_PX, Alignment, outer_edge_px
from appliance.vision.frame import Frame
from appliance.vision.gauges import EdgeGauge, OpenSize, ScaleGauge, approach, beyond
from appliance.vision.layout import Layout
from appliance.vision.outline import Outline, Points

BORDER_PX = 6  # a mask may end one cell short of the border
MOST_PASSED_OVER = 3
CUT_SHARE = 0.1  # of an outline on the picture's border; a wrist alone makes about 0.07
MOST_HIDDEN = 1.15
SMALL_SIZE, STILL_PX = 0.1, 4
# Lost for longer, only the network may find it again: a search could settle inside a nearer hand,
# and play it too loud.
GIVEN_UP_S = 0.12
SETTLING_SIGHTINGS = 3  # the first outlines are of a hand that is still coming in


class Mark(NamedTuple):
    """Where the track stood on the frame that went to the network."""

    points: Points
    size_px: float
    palm_px: float
    seen: bool


def border_share(points: Points, frame: Frame) -> float:
    height_px, width_px = frame.bgr.shape[:2]
    left, top, width, height = cv2.boundingRect(points.view(np.float32).reshape(-1, 2))
    if min(left, top, width_px - left - width, height_px - top - height) > BORDER_PX:
        return 0.0
    across = np.abs(points.real - (width_px - 1) / 2) > width_px / 2 - BORDER_PX
    down = np.abs(points.imag - (height_px - 1) / 2) > height_px / 2 - BORDER_PX
    return int(np.count_nonzero(across | down)) / len(points)


class Track:
    def __init__(self, outline: Outline, time_s: float, layout: Layout) -> None:
        self._outward, self._low_is_loud = layout.outward, layout.low_is_loud
        self._open_size = OpenSize()
        self._time_s = time_s
        self.size = ScaleGauge(OpenSize.LEAST_PER_PALM * outline.shape.palm)
        self._restart(outline, time_s)
        self.seen = False
        self._travelled = 0j
        self._lively = False
        self.sightings, self.misses, self.doubts = 1, 0, 0
        self.mark()

    def _restart(self, outline: Outline, time_s: float) -> None:
        self._velocity, self._step_px, self._passed_over = 0j, 0.0, 0
        self.restarted_s, self._lost_s = time_s, math.inf
        self._align(Alignment(outline, np.zeros_like(outline.points)))
        self.edge = EdgeGauge(outer_edge_px(self.alignment.points, self._outward))
        # Found again, it may look smaller because it is closed or cut, so masks must agree first.
        self.size = ScaleGauge(max(outline.shape.root_area, self.size.length_px))
        self.palm = ScaleGauge(outline.shape.palm)
        self._flexing = self.log_growth = 0.0

    def _align(self, alignment: Alignment) -> None:
        self.alignment = alignment
        self._carrier = alignment.carrier(self._outward)
        self._carried_px = float(self._carrier.dot(alignment.pose))
        self._log_scale = approach(*alignment.stretch(), self._low_is_loud)

    @property
    def centre(self) -> complex:
        return complex(self.alignment.points.mean())

    @property
    def present(self) -> bool:
        """A small or doubtful thing that has never moved is a lamp or a socket."""
        return self.seen and self._lively

    @property
    def settled(self) -> bool:
        """Whether the outline still fits so well that a new one would tell little."""
        known = self.seen and self.sightings > SETTLING_SIGHTINGS and not self.misses + self.doubts
        fits = self._flexing < 0.4 and self.alignment.found > 0.68
        return known and fits and abs(self.edge.step_px) < EdgeGauge.WRONG_PX / 2

    @property
    def noise_px(self) -> float:
        """A finger is followed less smoothly than a whole hand, and prediction must know."""
        return self.alignment.noise_px + 0.15 * self._flexing**2

    def mark(self) -> None:
        sizes_px = self.size.length_px, self.palm.length_px
        self.marked = Mark(self.alignment.points, *sizes_px, self.seen)

    def adopt(self, outline: Outline, frame: Frame) -> None:
        """Take over an outline of the marked frame, once the track stands on this `frame`."""
        self.sightings, self.misses = self.sightings + 1, 0
        self.doubts = 0 if outline.sure else self.doubts + 1
        old, marked = self.alignment, self.marked
        # The old, sharp outline will fit again when the hand lands. One of a blur never would.
        fainter = outline.heights.mean() < 0.7 * old.outline.heights.mean()
        blurred = fainter and self._step_px > BLURRED_PX / 2
        self._passed_over = self._passed_over + 1 if blurred and self.seen else 0
        if 0 < self._passed_over <= MOST_PASSED_OVER:
            return
        gaps_px = np.abs(outline.points[:, None] - marked.points[::2])
        if not marked.seen or gaps_px.min(axis=1).mean() > 0.18 * outline.shape.root_area:
            self._restart(outline, frame.time_s)
            self.follow(frame)
            return
        moved = (old.points - marked.points)[2 * gaps_px.argmin(axis=1)]
        new = Alignment(outline, moved)
        found = new.follow(frame.bgr, 0j, 0)
        if self.seen and not found:
            return
        self._align(new)
        outgrown = self.sightings <= SETTLING_SIGHTINGS or (old.bent_px > 2 and old.rigid < 0.5)
        lost = outgrown or not old.holds_outer_edge(self._outward)
        new_px, old_px = (outer_edge_px(one.points, self._outward) for one in (new, old))
        self.edge.rejoin(new_px - old_px, lost)
        self._anchor_sizes(outline, border_share(outline.points, frame))

    def _anchor_sizes(self, outline: Outline, cut_share: float) -> None:
        shape, believed_px = outline.shape, self.marked.size_px
        if not cut_share:
            self.size.anchor(self._open_size(shape, believed_px), believed_px)
            self.palm.anchor(shape.palm, self.marked.palm_px)
        elif shape.root_area > believed_px:  # what the border hides has not shrunk,
            self.size.anchor(shape.root_area, believed_px)
        elif cut_share < CUT_SHARE:  # but a touch cannot hide much
            most_px = MOST_HIDDEN * self._open_size(shape, believed_px)
            if most_px < believed_px:
                self.size.anchor(most_px, believed_px)

    def follow(self, frame: Frame) -> None:
        alignment, elapsed_s = self.alignment, max(frame.time_s - self._time_s, 1e-3)
        if frame.time_s - self._lost_s > GIVEN_UP_S:
            return
        before = complex(alignment.pose[0], alignment.pose[3])
        self.seen = alignment.follow(frame.bgr, self._velocity * min(elapsed_s, 0.05), 0.7)
        self._lost_s = math.inf if self.seen else min(self._lost_s, frame.time_s)
        if not self.seen:
            return
        shift = complex(alignment.pose[0], alignment.pose[3]) - before
        self._velocity = shift / elapsed_s if frame.time_s > self._time_s else 0j
        self._time_s = frame.time_s
        self._travelled += shift
        self._step_px = max(abs(shift), self._step_px / 2)
        if not self._lively:
            large = alignment.outline.shape.root_area > SMALL_SIZE * math.sqrt(frame.bgr.size / 3)
            self._lively = (large and alignment.outline.certain) or abs(self._travelled) > STILL_PX
        both, uneven = alignment.stretch()
        carried_px, log_scale = (
            float(self._carrier.dot(alignment.pose)),
            approach(both, uneven, self._low_is_loud),
        )
        edge_px = outer_edge_px(alignment.points, self._outward)
        # A new outline starts unbent, so the last one's flexing is remembered for a while.
        flexing = max(beyond(alignment.bent_px, 1.0), beyond(uneven, 0.025))
        self._flexing = flexing = max(flexing, self._flexing * math.exp(-elapsed_s / 0.1))
        self.edge.shake(beyond(1 - alignment.found, 0.4) ** 2)
        self.edge.update(carried_px - self._carried_px, edge_px, flexing, elapsed_s)
        # A thumb may move while the hand rises; only a change of most of the outline hides that.
        morphing = flexing * beyond(1 - alignment.rigid, 0.47) if alignment.rigid < 0.7 else 0.0
        growth = log_scale - self._log_scale
        self.log_growth = growth * (1 - flexing)
        self.size.update(growth, morphing, elapsed_s)
        self.palm.update(growth, morphing, elapsed_s)
        self._carried_px, self._log_scale = carried_px, log_scale
