"""Copies what the card plays to the supervisor, for `theremin record`."""

import numpy as np
from numpy.typing import NDArray

from appliance.service.control.protocol import SoundChunk
from appliance.service.ipc.channel import Channel

PIECE_S = 0.05


class SoundTap:
    """Gathers the first channel's samples into chunks of `PIECE_S`."""

    def __init__(self, channel: Channel[SoundChunk], rate_hz: int) -> None:
        self._channel, self._rate_hz = channel, rate_hz
        self._piece, self._time_s = bytearray(), 0.0

    def add(self, samples: NDArray[np.float32], sound_s: float) -> None:
        if not self._piece:
            self._time_s = sound_s
        self._piece += samples.reshape(len(samples), -1)[:, 0].tobytes()
        if len(self._piece) >= PIECE_S * self._rate_hz * samples.itemsize:
            self.flush()

    def flush(self) -> None:
        """Call this at any break in the sound, since a chunk has only one timestamp."""
        if self._piece:
            self._channel.send(SoundChunk(self._time_s, self._rate_hz, bytes(self._piece)))
            self._piece.clear()
