"""A take as one MP4, of H.264 and AAC. One that was not filmed shows its waveform."""

import heapq
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

from appliance.errors import ThereminError
from appliance.media.container import open_video
from appliance.media.files import check_input
from appliance.storage.takes import StoredTake

MAX_FPS, AAC_RATE_HZ = 30, 48_000
TICK_S = Fraction(1, 1000)
WAVE_PX, WAVE_PICTURES = (640, 360), 320  # so an hour costs no more pictures than a minute
DARK, COMING, PLAYED = 16, 90, 235

Timed = tuple[float, Any]  # a picture or a block of sound, at its time


def write_film(take: StoredTake, path: Path) -> Iterator[int]:
    """Writes as it is iterated, and yields once for each second of the take."""
    check_input(take.wav, "sound")
    if not take.length_s:
        raise ThereminError(f"{take.wav} holds no sound, or is not a WAV of `theremin record`.")
    pictures = _filmed(take.video) if take.video else iter(())
    if (first := next(pictures, None)) is None:
        first = next(pictures := _waveform(take))
    with av.open(f"file:{path}", "w", "mp4", options={"movflags": "+faststart"}) as film:
        video = film.add_stream("libx264", MAX_FPS, {"preset": "superfast", "bf": "0"})
        video.width, video.height = first[1].width // 2 * 2, first[1].height // 2 * 2
        video.codec_context.time_base = TICK_S
        # The first picture also covers the moment of sound that came before it.
        shown = heapq.merge([(0.0, first[1])], pictures, key=_time_s)
        sounds = _sounds(take.wav)
        opening = next(sounds)
        layout = "mono" if opening[1].layout.nb_channels == 1 else "stereo"
        audio = film.add_stream("aac", AAC_RATE_HZ, layout=layout)
        audio.bit_rate = 192_000
        last_slot, done_s = -1, 0
        frames: Iterable[Timed] = heapq.merge(shown, [opening], sounds, key=_time_s)
        for time_s, frame in frames:
            if isinstance(frame, av.AudioFrame):
                film.mux(audio.encode(frame))
            elif time_s <= take.length_s and (slot := int(time_s * MAX_FPS + 0.25)) > last_slot:
                # A JPEG's levels span the full range, and players expect video's narrower one.
                picture = frame.reformat(video.width, video.height, "rgb24").reformat(
                    format="yuv420p"
                )
                picture.pts, picture.time_base = round(time_s / TICK_S), TICK_S
                picture.pict_type, last_slot = av.video.frame.PictureType.NONE, slot
                film.mux(video.encode(picture))
            if time_s >= done_s + 1:
                yield (done_s := done_s + 1)
        film.mux(video.encode())
        film.mux(audio.encode())


def _time_s(timed: Timed) -> float:
    return timed[0]


def _sounds(wav: Path) -> Iterator[tuple[float, av.AudioFrame]]:
    with av.open(f"file:{wav}", format="wav") as container:
        for frame in container.decode(audio=0):
            yield frame.time or 0.0, frame


def _filmed(video: Path) -> Iterator[tuple[float, av.VideoFrame]]:
    """A take's video is on its WAV's clock. A power cut may have torn its last picture."""
    with open_video(video) as (container, stream), suppress(av.FFmpegError):
        for frame in container.decode(stream):
            yield frame.time, frame


def _waveform(take: StoredTake) -> Iterator[tuple[float, av.VideoFrame]]:
    width_px, height_px = WAVE_PX
    peaks = np.zeros(width_px)
    for time_s, frame in _sounds(take.wav):
        levels = np.abs(frame.to_ndarray()[0], dtype=float)  # a WAV's channels are interleaved
        times_s = np.linspace(time_s, time_s + frame.samples / frame.sample_rate, len(levels))
        columns = np.minimum(times_s / take.length_s * width_px, width_px - 1).astype(int)
        starts = np.flatnonzero(np.diff(columns, prepend=-1))
        np.maximum.at(peaks, columns[starts], np.maximum.reduceat(levels, starts))
    heights = np.abs(np.linspace(-1.2, 1.2, height_px))[:, None]
    inside = heights <= np.maximum(peaks / (peaks.max() or 1), 0.005)
    count = min(WAVE_PICTURES, math.ceil(take.length_s * 10))
    for share in np.linspace(0, 1, count + 1).tolist():
        shades = np.where(np.arange(width_px) < share * width_px, PLAYED, COMING)
        picture = np.where(inside, shades, DARK).astype(np.uint8)
        yield share * take.length_s, av.VideoFrame.from_ndarray(picture, "gray")
