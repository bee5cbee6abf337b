"""Who plays, in which room, and where their hands go."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import pairwise

import numpy as np

from appliance.settings.schema import Settings
from tools.train.render.film import Placement, lens

HAND_CM2 = 135.0
PITCH_HEIGHT_CM = 50.0
BELOW_AXIS_CM = 3.0  # keeps the fingertips of a low hand in the picture
VOLUME_X_CM = 13.0
# A hand has depth: it covers as much picture as a flat one this much nearer than its palm's middle.
DEPTH_CM = 1.2
PALM_TO_EDGE_CM = 6.0  # roughly; the truth is taken from the mesh
# From capture to sound, as in the referee's goal sets.
DELAYS_S = {60: 0.035, 120: 0.02}

HandPath = Sequence[tuple[float, Placement]]  # where a hand stands still, and at which second


@dataclass(frozen=True)
class Stage:
    name: str
    person: int  # the seed of the hand's shape, skin, clothes and light
    room: str  # one that training sets aside
    fps: int = 60
    lens_deg: float = 62.0

    def pitch_hand(self, edge_share: float, height_cm: float = PITCH_HEIGHT_CM) -> Placement:
        """A right hand whose outer edge is near this share of the mirrored picture's width."""
        camera = lens(self.lens_deg)
        edge_cm = (edge_share - 0.5) * camera.width_px / camera.focal_px * height_cm
        return Placement(PALM_TO_EDGE_CM - edge_cm, -BELOW_AXIS_CM, height_cm)

    def volume_hand(self, height_share: float, above_cm: float = 0) -> Placement:
        """A left hand between the default silent height, 0, and that of full volume, 1."""
        camera, sizes = lens(self.lens_deg), Settings().volume
        unit_cm = camera.focal_px * np.sqrt(HAND_CM2 / (camera.width_px * camera.height_px))
        silent_cm, full_cm = unit_cm / sizes.silent_size, unit_cm / sizes.full_size
        height_cm = silent_cm + height_share * (full_cm - silent_cm) + DEPTH_CM + above_cm
        return Placement(VOLUME_X_CM, -BELOW_AXIS_CM, float(height_cm))


@dataclass(frozen=True)
class Script:
    name: str
    stage: Stage
    pitch: HandPath
    volume: HandPath

    @property
    def times_s(self) -> list[float]:
        length_s = max(self.pitch[-1][0], self.volume[-1][0])
        return [number / self.stage.fps for number in range(round(length_s * self.stage.fps) + 1)]


def eased(share: float) -> float:
    """From 0 to 1 with the least jerk, as people move."""
    share = min(max(share, 0), 1)
    return share**3 * (10 - 15 * share + 6 * share**2)


def placement_at(path: HandPath, time_s: float) -> Placement:
    for (start_s, start), (end_s, end) in pairwise(path):
        if time_s < end_s:
            return _between(start, end, eased((time_s - start_s) / (end_s - start_s)))
    return path[-1][1]


def _between(start: Placement, end: Placement, share: float) -> Placement:
    numbers = {
        name: (1 - share) * getattr(start, name) + share * getattr(end, name)
        for name in (field.name for field in fields(Placement))
        if name != "pose"
    }
    return Placement(pose=start.pose.towards(end.pose, share), **numbers)
