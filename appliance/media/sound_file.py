"""Decodes any sound file that FFmpeg knows, a piece at a time."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from appliance.errors import ThereminError
from appliance.media.files import check_input

LONGEST_PIECE = 2**15


def read_sound(path: Path, rate_hz: int, stereo: bool) -> Iterator[NDArray[np.float32]]:
    """Yields a row for each channel: left and right if `stereo`, and else the file's own."""
    check_input(path, "sound")
    refusal = f"{path} is not a sound file, or is damaged. Name a WAV, FLAC, MP3, Ogg or M4A."
    count = 0
    try:
        # The prefix keeps a colon in a name from being read as a protocol. The whitelist keeps a
        # playlist from reaching the network.
        with av.open(
            f"file:{path}",
            container_options={"protocol_whitelist": "file"},
            metadata_errors="replace",
        ) as container:
            if not container.streams.audio or container.streams.audio[0].codec_context is None:
                raise ThereminError(refusal)
            # FFmpeg would lower a mono file by 3 dB as it made two channels of it.
            layout = "stereo" if stereo and container.streams.audio[0].channels > 1 else None
            resampler = av.AudioResampler("fltp", layout, rate_hz, LONGEST_PIECE)
            for frame in chain(container.decode(audio=0), [None]):
                for piece in resampler.resample(frame):
                    count += piece.samples
                    rows = np.nan_to_num(piece.to_ndarray().astype(np.float32)).clip(-1, 1)
                    yield np.broadcast_to(rows, (2, piece.samples)) if stereo else rows
    except (av.FFmpegError, ValueError) as error:
        raise ThereminError(refusal) from error
    if not count:
        raise ThereminError(f"{path} holds no sound. Copy or record it again.")
