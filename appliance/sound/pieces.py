"""Lets work on pieces of one length serve blocks of any length, one piece late.

A piece spans several short periods, which saves most of numpy's overhead.
"""

from collections.abc import Callable

import numpy as np

from appliance.sound.ramp import Samples

LONGEST_PIECE = 256  # samples; on larger matrices the BLAS would start threads


class Pieces:
    """Gathers samples for `work`, and hands out what it made of the piece before."""

    def __init__(self, work: Callable[[Samples], Samples], at_rest: Samples) -> None:
        """`at_rest` has the shape of what `work` makes, and is handed out first."""
        self._work, self._at_rest = work, at_rest
        self._gathered = np.zeros(at_rest.shape[-1])
        self.clear()

    def clear(self) -> None:
        self._filled, self._made = 0, self._at_rest

    def silence(self, *rows: int) -> None:
        """Empties these rows of what is still to be handed out."""
        self._made[list(rows)] = 0

    def exchange(self, samples: Samples) -> Samples:
        start = self._filled
        end = min(start + len(samples), len(self._gathered))
        self._gathered[start:end], made = samples[: end - start], self._made[..., start:end]
        self._filled = end % len(self._gathered)
        if not self._filled:
            self._made = self._work(self._gathered)
        if end - start < len(samples):
            return np.concatenate((made, self.exchange(samples[end - start :])), axis=-1)
        return made
