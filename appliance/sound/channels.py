"""Maps a rendered block, with or without a preview column, onto an output's channels."""

import numpy as np
from numpy.typing import NDArray


def interleave(block: NDArray[np.float32], channels: int) -> NDArray[np.float32]:
    """The preview gets the second channel if there is one, and the sound gets all the others."""
    if block.ndim == 1:
        return block.repeat(channels)
    return block.take([int(channel == 1) for channel in range(channels)], axis=1).ravel()
