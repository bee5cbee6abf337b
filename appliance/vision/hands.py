"""What vision tells the instrument about one frame."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

DROPOUT_S = 0.08  # hands may be missing for this long without breaking a note


@dataclass(frozen=True)
class PitchHand:
    edge_share: float  # the outer edge, in picture widths from the left, after mirroring
    palm_share: float  # the palm's width, in picture widths
    noise_share: float  # standard error of the edge
    jumped: bool = False  # found afresh, so its step from the last frame is not a movement


@dataclass(frozen=True)
class VolumeHand:
    size: float  # sqrt(hand area / picture area)
    whole: bool  # false while the picture's border cuts the hand


@dataclass(frozen=True)
class Hands:
    """`pitch` and `volume` are set only while exactly two hands are in play."""

    time_s: float
    count: int
    pitch: PitchHand | None = None
    volume: VolumeHand | None = None
    # For display: one polygon per hand, as (x, y) rows in the frame's own pixels, not mirrored.
    outlines_px: tuple[NDArray[np.float32], ...] = field(default=(), compare=False)
