"""Writes sound as a WAV of 24 bits: at -12 dBFS, 16 would add noise at -86 dB."""

import contextlib
import wave
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from appliance.errors import ThereminError
from appliance.sound.channels import interleave

SAMPLE_BYTES = 3
MAX_SAMPLES = (2**32 - 128) // SAMPLE_BYTES  # a WAV's header counts bytes in 32 bits


@contextlib.contextmanager
def wav_writer(path: Path, rate_hz: int) -> Iterator[Callable[[NDArray[np.float32]], None]]:
    """Yields a function that writes a block. The first block decides between mono and stereo."""
    with path.open("wb") as file, wave.open(file, "wb") as wav:
        wav.setparams((1, SAMPLE_BYTES, rate_hz, 0, "NONE", ""))

        def write(samples: NDArray[np.float32]) -> None:
            if not len(samples):
                return
            if not wav.getnframes():
                wav.setnchannels(samples.ndim)
            max_frames = MAX_SAMPLES // wav.getnchannels()
            if wav.getnframes() + len(samples) > max_frames:
                raise ThereminError(
                    f"A WAV holds {max_frames / rate_hz / 3600:.1f} hours at {rate_hz} Hz, and "
                    "the video is longer. Split it, or lower sound.rate_hz."
                )
            # Samples are truncated towards zero, so that rounding never lifts a peak over the
            # ceiling.
            levels = (interleave(samples, wav.getnchannels()) * (2**23 - 1)).astype("<i4")
            wav.writeframesraw(levels.view(np.uint8).reshape(-1, 4)[:, :SAMPLE_BYTES].tobytes())

        yield write
