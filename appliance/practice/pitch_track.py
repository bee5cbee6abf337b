"""Finds the pitch of one voice in a sound, a hundred times a second.

A long window finds the period without slips of an octave, but would flatten a vibrato. So each
period is then measured again, by comparing about 10 ms of the wave with what follows it.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from appliance.sound.ramp import Samples

RATE_HZ, STEP_S = 24_000, 0.01
HOP, WINDOW, TRANSFORM = round(RATE_HZ * STEP_S), 2048, 3072
LONGEST_LAG = WINDOW // 3  # 35 Hz
# The period is the first lag that repeats nearly as well as the best. A lower share would take a
# formant for the note.
NEARLY = 0.93
CLEAR = 0.35  # in a fast swing, a low bright note is only this like its next period
MAX_PERIODS = 8  # a longer lag could slip by a whole period of a high note
SILENT = 1e-5

_HANN = np.hanning(WINDOW).astype(np.float32)
# A vibrato smears the high harmonics over the long window, so they are given less weight.
_TILT = 1 / (1 + np.fft.rfftfreq(TRANSFORM, 1 / RATE_HZ).astype(np.float32) / 100)


class PitchTrack(NamedTuple):
    """One value of each for every `STEP_S`, from time 0."""

    cents: Samples  # from 440 Hz; NaN where there is no pitch
    levels: Samples  # amplitudes, on any scale


def track_pitch(pieces: Iterable[NDArray[np.float32]]) -> PitchTrack:
    """`pieces` are mono, at `RATE_HZ`."""
    found: list[tuple[float, float]] = []
    margin = waiting = np.zeros(WINDOW // 2, np.float32)
    for piece in (each for source in (pieces, [margin]) for each in source):
        waiting = np.concatenate((waiting, piece))
        if len(waiting) >= WINDOW:
            windows = sliding_window_view(waiting, WINDOW)[::HOP]
            found += map(_measured, windows, _periods(windows).tolist())
            waiting = waiting[len(windows) * HOP :]
    return PitchTrack(*np.array(found).reshape(-1, 2).T)


def _autocorrelation(windows: NDArray[np.float32], weights: float | np.ndarray = 1.0) -> Samples:
    spectra = np.fft.rfft(windows, TRANSFORM)
    lags = np.fft.irfft((spectra.real**2 + spectra.imag**2) * weights, TRANSFORM)[
        ..., : LONGEST_LAG + 2
    ]
    return lags / np.maximum(lags[..., :1], 1e-20)


def _periods(windows: NDArray[np.float32]) -> Samples:
    """In samples, and NaN where the sound does not repeat."""
    centred = windows - windows.mean(axis=1, keepdims=True)
    lags = _autocorrelation(centred * _HANN, _TILT) / _autocorrelation(_HANN)
    before, at, after = lags[:, :-2], lags[:, 1:-1], lags[:, 2:]
    # A low note is still like itself a few samples on, so peaks count only after the first trough.
    peaks = (at > before) & (at >= after) & (np.minimum.accumulate(at, axis=1) < 0)
    shifts = np.divide(before - after, 2 * (before - 2 * at + after), 0 * at, where=peaks)
    heights = (at - (before - after) * shifts / 4) * peaks
    best = heights.max(axis=1)
    first = (heights >= NEARLY * best[:, None]).argmax(axis=1)
    return np.where(best > CLEAR, first + 1 + shifts[np.arange(len(first)), first], math.nan)


def _measured(window: NDArray[np.float32], period: float) -> tuple[float, float]:
    """The cents and the level at the window's middle."""
    if math.isnan(period):
        return math.nan, float(window[(WINDOW - HOP) // 2 :][:HOP].std())
    whole = math.ceil(HOP / period)
    length, periods = round(whole * period), min(whole, MAX_PERIODS)
    lag = round(periods * period)
    reach = 1 + math.ceil(min(0.04 * lag, 0.3 * period))
    start = (WINDOW - length - lag) // 2
    first = window[start : start + length].astype(float)
    later = window[start + lag - reach : start + lag + reach + length].astype(float)
    sums = np.cumsum(np.append(0, later * later))
    energy, energies = first.dot(first), sums[length:] - sums[:-length]
    level = math.sqrt(min(energy, energies[reach]) / length)
    if level < SILENT:
        return math.nan, level
    likeness = np.correlate(later, first) / np.sqrt(energy * energies + 1e-20)
    best = int(likeness[1:-1].argmax())
    before, at, after = likeness[best : best + 3].tolist()
    if at < CLEAR or not before < at > after:
        return math.nan, level
    exact = lag - reach + best + 1 + (before - after) / (2 * (before - 2 * at + after))
    return 1200 * math.log2(RATE_HZ * periods / exact / 440), level
