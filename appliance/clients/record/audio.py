"""The sound of a take: a WAV that keeps time through gaps, and is valid whenever it stops."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from appliance.media.wav import MAX_SAMPLES, wav_writer
from appliance.service.control.protocol import SoundChunk

SHORTEST_GAP_S = 0.01  # a sound card may report its position in steps this coarse
# A sound card's clock drifts from the computer's by less than this share, which is not a gap.
MAX_DRIFT = 0.002
HEADER_BYTES, FRAME_BYTES_AT = 44, 32


class AudioTrack:
    """Appends chunks of sound at their own times, and fills each gap with silence."""

    def __init__(
        self, write: Callable[[np.ndarray], None], rate_hz: int, max_s: float, stereo: bool = False
    ) -> None:
        self.rate_hz, self._stereo = rate_hz, stereo
        self.gaps, self.silence_s = 0, 0.0
        self._write = write
        self._most = round(min(max_s * rate_hz, MAX_SAMPLES // (1 + stereo)))
        self._count = 0
        self._drift_s = 0.0

    @property
    def length_s(self) -> float:
        return self._count / self.rate_hz

    @property
    def full(self) -> bool:
        return self._count >= self._most

    def add(self, sound: SoundChunk, at_s: float) -> None:
        samples = np.frombuffer(sound.samples, np.float32)
        late_s = at_s - self._drift_s - self.length_s
        if late_s > SHORTEST_GAP_S and not self._count:  # the first picture came earlier
            self._pad(late_s)
        elif late_s > SHORTEST_GAP_S:
            self.skip(late_s)
        else:  # a chunk may also be early after an underrun, and is then kept whole
            self._drift_s += min(late_s, MAX_DRIFT * len(samples) / self.rate_hz)
        self._append(samples, np.frombuffer(sound.side, np.float32) if sound.side else 0)

    def skip(self, length_s: float) -> None:
        before_s = self.length_s
        self._pad(length_s)
        self.gaps, self.silence_s = self.gaps + 1, self.silence_s + self.length_s - before_s

    def _pad(self, length_s: float) -> None:
        count = round(min(length_s * self.rate_hz, self._most - self._count))
        for start in range(0, count, self.rate_hz):
            self._append(np.zeros(min(count - start, self.rate_hz), np.float32))

    def _append(self, samples: np.ndarray, side: np.ndarray | int = 0) -> None:
        if self._stereo:
            samples = np.column_stack((samples + side, samples - side))
        samples = samples[: self._most - self._count]
        self._write(samples)
        self._count += len(samples)


@contextmanager
def open_track(
    path: Path, rate_hz: int, max_s: float, stereo: bool = False
) -> Iterator[AudioTrack]:
    try:
        with wav_writer(path, rate_hz) as write:
            yield AudioTrack(write, rate_hz, max_s, stereo)
    finally:
        repair_header(path)


def repair_header(path: Path) -> int:
    """Make the header agree with the file, and give its count of frames.

    `wave` does that only as it closes, which a full disk, a kill or a power cut prevents.
    """
    with path.open("r+b", buffering=0) as file:
        frame_bytes = int.from_bytes(os.pread(file.fileno(), 2, FRAME_BYTES_AT), "little") or 1
        count = max(0, os.fstat(file.fileno()).st_size - HEADER_BYTES) // frame_bytes
        if count:
            for offset, size in ((4, HEADER_BYTES - 8), (HEADER_BYTES - 4, 0)):
                os.pwrite(file.fileno(), (size + count * frame_bytes).to_bytes(4, "little"), offset)
    return count
