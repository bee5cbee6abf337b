"""The boards, and what is assumed of them to turn instructions into time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Range = NDArray[np.float64]  # two ends


class Board(NamedTuple):
    name: str
    cpu: str  # as QEMU names it
    part: int  # in /proc/cpuinfo, from which the runtime picks its kernels
    clock_ghz: float
    # Instructions a cycle, at best and at worst. Assumed, not measured: tuned vector loops keep a
    # core fuller than an interpreter does, with its branches and cache misses.
    kernel_ipc: tuple[float, float]
    python_ipc: tuple[float, float]

    def kernel_ms(self, instructions: float) -> Range:
        return instructions / np.array(self.kernel_ipc) / (self.clock_ghz * 1e6)

    def python_ms(self, instructions: float) -> Range:
        return instructions / np.array(self.python_ipc) / (self.clock_ghz * 1e6)


BOARDS = (
    Board("Zero 2 W", "cortex-a53", 0xD03, 1.0, (1.0, 0.6), (0.6, 0.3)),
    Board("Pi 3B+", "cortex-a53", 0xD03, 1.4, (1.0, 0.6), (0.6, 0.3)),
    Board("Pi 4", "cortex-a72", 0xD08, 1.5, (1.4, 0.8), (1.0, 0.5)),
    Board("Pi 5", "cortex-a76", 0xD0B, 2.4, (2.5, 1.5), (2.0, 1.0)),
)
