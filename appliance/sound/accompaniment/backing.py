"""Plays a backing track that another process has decoded into shared memory."""

import numpy as np
from numpy.typing import NDArray

from appliance.sound.ramp import Ramp, Samples

Frames = NDArray[np.int16]  # a row of left and right for each sample
NO_FRAMES = np.zeros((0, 2), np.int16)


class TrackPlayer:
    """Holds the place in the track. It fades out before it stops or starts again."""

    def __init__(self, frames: Frames, rate_hz: int) -> None:
        self._frames, self._level = frames, Ramp(0, rate_hz)
        self._next: int | None = None  # the length to start with, once the fade is over
        self.place = self._length = 0
        self.repeat = False

    @property
    def playing(self) -> bool:
        return bool(self._length if self._next is None else self._next)

    def start(self, length: int) -> None:
        """Plays this many frames from the top. A length of 0 stops it."""
        self._next = length
        self._level.set_target(0)

    def piece(self, count: int) -> float | Samples:
        """Rows of left and right."""
        if self._next is not None and not self._level.value:
            self.place, self._length, self._next = 0, self._next, None
            self._level.set_target(float(self.playing))
        if not self._length:
            return 0.0
        level = self._level.take(count) / 32768
        part = self._frames[self.place : min(self.place + count, self._length)]
        self.place += count
        if self.place >= self._length:
            self.place = rest = count - len(part)
            part = np.concatenate((part, self._frames[:rest] * self.repeat))
            if not self.repeat:
                self.place = self._length = 0
                self._level.jump(0)
        return part.T.astype(float) * level
