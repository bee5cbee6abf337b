"""Copies what the card plays to the supervisor, for `theremin record`."""

import numpy as np
from numpy.typing import NDArray

from appliance.service.control.protocol import SoundChunk
from appliance.service.ipc.channel import Channel
from appliance.sound.channels import mono

PIECE_S = 0.05


class SoundTap:
    """Gathers what the audience hears into chunks of `PIECE_S`."""

    def __init__(self, channel: Channel[SoundChunk], rate_hz: int) -> None:
        self._channel, self._rate_hz = channel, rate_hz
        self._piece, self._side, self._time_s = bytearray(), bytearray(), 0.0

    def add(self, samples: NDArray[np.float32], sound_s: float) -> None:
        """`samples` are mono, or columns of left and right."""
        if not self._piece:
            self._time_s = sound_s
        middle = mono(samples)
        if samples.ndim == 2:
            self._side += bytes(len(self._piece) - len(self._side))
            self._side += (samples[:, 0] - middle).tobytes()
        self._piece += middle.tobytes()
        if len(self._piece) >= PIECE_S * self._rate_hz * samples.itemsize:
            self.flush()

    def flush(self) -> None:
        """Call this at any break in the sound, since a chunk has only one timestamp."""
        if self._piece:
            side = bytes(self._side and self._side.ljust(len(self._piece), b"\0"))
            self._channel.send(SoundChunk(self._time_s, self._rate_hz, bytes(self._piece), side))
            self._piece.clear()
            self._side.clear()
