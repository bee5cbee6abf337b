"""A reverb: four all-pass filters smear the sound into sixteen delay lines that feed each other.

No line is shorter than a piece of sound. A whole piece therefore takes one read, one matrix product
and one write, however many lines there are.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from appliance.sound.ramp import Ramp, Samples

# No two lengths are near a simple ratio, so their echoes and their resonances do not pile up.
ALLPASS_MS = (5.71, 7.93, 11.27, 15.83)
LOOPS_MS = (
    *(23.3, 26.9, 29.5, 33.7, 37.1, 41.9, 45.7, 50.3),
    *(56.3, 61.1, 67.9, 73.7, 81.1, 88.3, 97.3, 106.9),
)
ALLPASS_GAIN = 0.62
SHORTEST_S = ALLPASS_MS[0] / 1000


class Reverb:
    """A feedback delay network, scaled so that any decay time gives about the same loudness."""

    def __init__(self, decay_s: float, rate_hz: int, piece: int) -> None:
        # The input is a last line, of no length.
        lengths = np.rint(np.array((*ALLPASS_MS, *LOOPS_MS, 0)) * rate_hz / 1000).astype(np.intp)
        # Averaging two samples this far apart makes the highs die first, as they do in a room.
        self._apart = max(round(rate_hz / 48_000), 1)
        # The lines lie end to end in one array, and slide along it together.
        writes = np.cumsum(lengths + self._apart + piece) - piece
        self._reads = writes - lengths - self._apart
        self._writes, self._input = writes[:-1], int(writes[-1])
        self._span = self._input + piece
        self._memory = np.full(2 * self._span + piece + self._apart, 0, np.float32)
        self._windows = sliding_window_view(self._memory, piece + self._apart, writeable=True)
        self._slid = 0
        self._wiring = _wiring()
        self._decay_per_s = Ramp(1 / decay_s, rate_hz)
        self._matrix = self._wiring * _gains(1 / decay_s).T

    def configure(self, decay_s: float) -> None:
        self._decay_per_s.set_target(1 / decay_s)

    def clear(self) -> None:
        self._slid = 0
        self._memory[: self._span] = 0

    def tails(self, samples: Samples) -> NDArray[np.float32]:
        """Takes one piece of input, and returns one of reverb in two rows: middle and side."""
        count = len(samples)
        if self._slid > self._span:
            self._memory[: self._span] = self._memory[self._slid : self._slid + self._span]
            self._slid = 0
        self._memory[self._slid + self._input : self._slid + self._input + count] = samples
        windows = self._windows[self._slid :]
        due = windows[self._reads]
        ends = due[:, :count] + due[:, self._apart :]
        if self._decay_per_s.left:
            gains = _gains(self._decay_per_s.take(count))
            starts, self._matrix = self._wiring.dot(ends * gains), self._wiring * gains[:, -1]
        else:
            starts = self._matrix.dot(ends)
        windows[self._writes, :count] = starts[:-2]
        self._slid += count
        return starts[-2:]


def _gains(decay_per_s: float | Samples) -> NDArray[np.float32]:
    """A row for each line, and one for the input. All are halved, since each sums two samples."""
    seconds = np.array((0,) * len(ALLPASS_MS) + LOOPS_MS + (0,))[:, None] / 1000
    gains = np.exp(-math.log(1000) * seconds * decay_per_s)
    gains[-1] = np.sqrt(1 / np.mean(gains[len(ALLPASS_MS) : -1] ** 2, axis=0) - 1)
    return (gains / 2).astype(np.float32)


def _wiring() -> NDArray[np.float32]:
    """The matrix from the lines' ends and the input to the lines' starts and the two outputs."""
    allpasses, loops = len(ALLPASS_MS), len(LOOPS_MS)
    ends = np.eye(allpasses + loops + 1)
    starts, signal = np.zeros_like(ends), ends[-1]
    for line in range(allpasses):
        starts[line] = signal + ALLPASS_GAIN * ends[line]
        signal = ends[line] - ALLPASS_GAIN * starts[line]
    pair = np.array(((1, 1), (1, -1)))
    hadamard = np.kron(np.kron(pair, pair), np.kron(pair, pair)) / 4
    # These signs match no row of the Hadamard matrix, or the sound would gather in one line.
    signs_in = np.array([1 if sign == "+" else -1 for sign in "+++-+++-+++----+"])
    signs_out = np.array([1 if sign == "+" else -1 for sign in "+-++--+-+++-+---"])
    shuffled = ends[allpasses:-1][np.arange(3, 3 + 7 * loops, 7) % loops]
    starts[allpasses:-1] = hadamard @ shuffled + np.outer(signs_in / 4, signal)
    starts[-1] = signs_out @ ends[allpasses:-1]
    # These signs are orthogonal to the middle's, so the side is as loud and is unlike it.
    side = (signs_out * np.tile((1, -1, -1, 1), 4)) @ ends[allpasses:-1]
    return np.vstack((starts, side)).astype(np.float32)
