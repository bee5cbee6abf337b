"""What vision tells the instrument about one frame."""

from dataclasses import dataclass, field
from enum import Enum

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from appliance.vision.layout import UPRIGHT, Orientation

Position = tuple[float, float]

PALM_PER_SIZE = 0.72  # a usual palm's width, over the root of its open hand's area


class Role(Enum):
    PITCH = "pitch"
    VOLUME = "volume"
    NONE = "none"


class PitchHand(Struct, frozen=True):
    # The outer edge, in picture widths toward higher notes. The picture's middle is 0.5.
    edge_share: float
    palm_share: float  # the palm's width as the hand's size implies it, in picture widths
    noise_share: float  # standard error of the edge
    jumped: bool = False  # found afresh, so its step from the last frame is not a movement


class VolumeHand(Struct, frozen=True):
    size: float  # sqrt(area / picture area) that the hand would have if it were open and flat
    whole: bool  # false while the picture's border cuts the hand
    # From the picture's middle, away from the pitch hand. In its own sizes, so rising keeps it.
    aside_sizes: float = 0.0


class AnyHand(Struct, frozen=True):
    """One whose role is not known yet."""

    size: float
    palm_share: float
    whole: bool
    fingers_px: NDArray[np.float32]  # the outline of the part that may set the pitch


@dataclass(frozen=True)
class Hands:
    """`pitch` and `volume` are set only while exactly two hands are in play."""

    time_s: float
    count: int  # in stage mode, without the hands that are not the player's
    pitch: PitchHand | None = None
    volume: VolumeHand | None = None
    # One polygon per hand, as (x, y) rows in the frame's own pixels, not mirrored. Those that
    # `count` leaves out come last.
    outlines_px: tuple[NDArray[np.float32], ...] = field(default=(), compare=False)
    roles: tuple[Role, ...] = ()  # of each outline
    size_px: tuple[int, int] = (640, 480)
    orientation: Orientation = UPRIGHT
    lone_pitch: PitchHand | None = None  # the one hand in view, if it is the pitch hand
    # While calibrating: each outline's hand, and whether the network answered at this frame.
    survey: tuple[AnyHand, ...] = ()
    looked: bool = False
    centres_px: tuple[Position, ...] = ()  # of the area of each outline's hand

    @property
    def positions(self) -> tuple[Position | None, Position | None]:
        """The middles of the pitch hand and the volume hand, in shares of the player's view."""
        return self._position(Role.PITCH), self._position(Role.VOLUME)

    def _position(self, role: Role) -> Position | None:
        if role not in self.roles:
            return None
        middle = self.centres_px[self.roles.index(role)]
        x, y = self.orientation.shares(np.array(middle), self.size_px).tolist()
        return min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)
