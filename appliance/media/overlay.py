"""Writes annotated frames and their sound as an MP4 that ordinary players open."""

import contextlib
import math
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer

from appliance.media.annotate import annotate
from appliance.pipeline.offline import Moment, Samples, Setup

MAX_FPS = 60  # screens show no more, and encoding is the slowest part of file play
TICKS_PER_S = 90_000
AAC_RATE_HZ = 48_000  # AAC takes only a few rates, so PyAV resamples to this one


class Overlay:
    """Encodes an overlay's picture and sound. Add a frame first, since that sets the size."""

    def __init__(self, container: OutputContainer, rate_hz: int) -> None:
        self._container, self._rate_hz = container, rate_hz
        self._video = container.add_stream(
            "libx264", MAX_FPS, {"preset": "superfast", "crf": "23", "bf": "0"}
        )
        self._video.codec_context.time_base = Fraction(1, TICKS_PER_S)
        self._audio = container.add_stream("aac", AAC_RATE_HZ, layout="mono")
        self._last_slot = -1
        self._samples_written = 0

    def add_moment(self, moment: Moment, setup: Setup) -> None:
        slot = math.floor(moment.frame.time_s * MAX_FPS + 0.25)  # stamps may be rounded down
        if slot == self._last_slot:
            return
        view = annotate(moment, setup.settings, setup.calibration)
        height_px, width_px = (side - side % 2 for side in view.shape[:2])  # as 4:2:0 colour needs
        if self._last_slot < 0:
            self._video.width, self._video.height = width_px, height_px
        self._last_slot = slot
        even = np.ascontiguousarray(view[:height_px, :width_px])
        picture = av.VideoFrame.from_ndarray(even, "bgr24")
        picture.pts = round(moment.frame.time_s * TICKS_PER_S)
        picture.time_base = Fraction(1, TICKS_PER_S)
        self._container.mux(self._video.encode(picture))

    def add_samples(self, samples: Samples) -> None:
        block = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        block.sample_rate = self._rate_hz
        block.pts, block.time_base = self._samples_written, Fraction(1, block.sample_rate)
        self._samples_written += len(samples)
        self._container.mux(self._audio.encode(block))

    def flush(self) -> None:
        self._container.mux(self._video.encode())
        self._container.mux(self._audio.encode())


@contextlib.contextmanager
def overlay_writer(path: Path, rate_hz: int) -> Iterator[Overlay]:
    with av.open(f"file:{path}", "w", "mp4") as container:
        overlay = Overlay(container, rate_hz)
        yield overlay
        overlay.flush()
