"""Maps between mono, left and right, the earpiece, and an output's channels.

Inside the renderer a sound is one row of samples, or two rows for left and right. A rendered block
is one row, or two columns: left and right, or else the audience's sound and the earpiece's.
"""

import numpy as np
from numpy.typing import NDArray

from appliance.sound.ramp import Samples

SIDES = np.array([[1.0], [-1.0]])  # left and right are the middle plus this times the side


def middle(sound: Samples) -> Samples:
    return sound if sound.ndim == 1 else (sound[0] + sound[1]) * 0.5


def audience(block: NDArray[np.float32], earpiece: bool) -> NDArray[np.float32]:
    """The block without the earpiece's column, if it has one."""
    return block[:, 0] if earpiece and block.ndim == 2 else block


def mono(block: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.ascontiguousarray(middle(block.T), np.float32)  # type: ignore[arg-type]


def interleave(block: NDArray[np.float32], channels: int) -> NDArray[np.float32]:
    """The second column gets the second channel if there is one, and the first all the others."""
    if block.ndim == 1:
        return block.repeat(channels)
    return block.take([int(channel == 1) for channel in range(channels)], axis=1).ravel()
