"""One picture from a camera or a recording."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]

# The tracker's windows are sized for this; more pixels cost time and add little.
LONGEST_SIDE_PX = 640
DROPOUT_S = 0.08  # hands may be missing from the frames for this long without breaking a note


@dataclass(frozen=True)
class Frame:
    """Upright, not mirrored, and never written to again. Sources scale it to `working_size`."""

    time_s: float
    bgr: Picture

    @property
    def size_px(self) -> tuple[int, int]:
        """Its width and height."""
        return self.bgr.shape[1], self.bgr.shape[0]


def working_size(width_px: int, height_px: int) -> tuple[int, int]:
    """The width and height at which a picture of this size is tracked."""
    scale = LONGEST_SIDE_PX / max(width_px, height_px)
    return max(1, round(width_px * scale)), max(1, round(height_px * scale))
