"""Finds the notes in a pitch track, and measures each one's pitch, steadiness and vibrato."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from appliance.practice.pitch_track import STEP_S, PitchTrack
from appliance.sound.ramp import Samples

SHORTEST, LONGEST_PART = 12, 200  # steps; the parts of a longer note are joined again
QUIETEST = 0.01  # of the loudest level
DIP, DIP_STEPS = 0.25, 25  # a level this far under the peaks on both sides parts two notes
# A sound under this share of the note before it is its echo, if it dies away or is this short.
ECHO, ECHO_STEPS = 0.3, 40
# What a new note must save in squared cents times steps. Half a swing of a vibrato of 60 cents at
# 4 Hz saves 18,000, and a semitone held for 0.15 s between two notes saves 75,000 at each end.
NEW_NOTE = 30_000
SAME_NOTE_CENTS = 60.0
GLIDE_CENTS, GLIDE_CENTS_PER_S = 50.0, 120.0  # a part that passes both is no note
PASSING_STEPS, PASSING_CENTS = 20, 18.0  # nor is one so short and unsteady, as a slide's end is
VIBRATO_HZ, LEAST_VIBRATO_CENTS = (3.0, 12.0), 3.0


class HeldNote(NamedTuple):
    start_s: float
    length_s: float
    pitch_cents: float  # the mean of its centre, from 440 Hz
    wander_cents: float  # the standard deviation of its centre, so without the vibrato
    vibrato_hz: float | None = None
    vibrato_cents: float | None = None  # to each side of the centre


def held_notes(track: PitchTrack) -> list[HeldNote]:
    notes = []
    for first, last in _runs(sounding(track)):
        cents = track.cents[first:last]
        for start, end in _plateaus(cents):
            if (length := _played_length(track.levels, first + start, first + end)) < SHORTEST:
                continue
            skipped, held = _landed(cents[start : start + length])
            passing = len(held) < PASSING_STEPS and held.std() > PASSING_CENTS
            if len(held) >= SHORTEST and not passing:
                start_s = (first + start + skipped) * STEP_S
                notes.append(HeldNote(start_s, len(held) * STEP_S, *_measures(held)))
    return notes


def sounding(track: PitchTrack) -> np.ndarray:
    """Whether each step is part of a note or a glide."""
    levels = track.levels
    peaks = sliding_window_view(np.pad(levels, DIP_STEPS), DIP_STEPS).max(axis=1)
    around = np.minimum(peaks[: len(levels)], peaks[DIP_STEPS + 1 :])
    floor = np.maximum(DIP * around, QUIETEST * levels.max(initial=0))
    return np.isfinite(track.cents) & (levels > floor)


def _played_length(levels: Samples, start: int, end: int) -> int:
    """The steps of a note before only its echoes are left. It is 0 if it is itself an echo."""
    own, before = levels[start:end], levels[max(start - 2 * ECHO_STEPS, 0) : start].max(initial=0)
    early, _, late = (part.mean() for part in np.array_split(own, 3))
    if early < ECHO * before and (late < 0.8 * early or len(own) < ECHO_STEPS):
        return 0
    return int(np.flatnonzero(own >= ECHO * np.percentile(own, 90))[-1]) + 1


def _runs(mask: np.ndarray) -> list[list[int]]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    return [run for run in edges.tolist() if run[1] - run[0] >= SHORTEST]


def _plateaus(cents: Samples) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    last_centre = np.inf
    for start, end in pairwise(_steps(cents)):
        if _glides(cents[start:end]):
            last_centre = np.inf
            continue
        centre = np.median(cents[start:end])  # a mean would follow the start of a slide
        if abs(centre - last_centre) < SAME_NOTE_CENTS:
            start = found.pop()[0]
        found.append((start, end))
        last_centre = cents[start:end].mean()
    return found


def _steps(cents: Samples) -> Iterator[int]:
    """The bounds of the level parts that fit best, when each costs `NEW_NOTE`."""
    sums = np.append(0, np.cumsum(cents - cents[0]))
    costs, starts = np.full(len(sums), np.inf), np.zeros(len(sums), int)
    costs[0], lengths = 0, np.arange(LONGEST_PART, SHORTEST - 1, -1)
    for end in range(SHORTEST, len(sums)):
        tried = slice(max(end - LONGEST_PART, 0), end - SHORTEST + 1)
        # The sum of all squares is the same for any parting, so it is left out.
        totals = costs[tried] - (sums[end] - sums[tried]) ** 2 / lengths[tried.start - tried.stop :]
        best = totals.argmin()
        costs[end], starts[end] = totals[best] + NEW_NOTE, tried.start + best
    bounds = [len(cents)]
    while bounds[-1]:
        bounds.append(int(starts[bounds[-1]]))
    return reversed(bounds)


def _glides(cents: Samples) -> bool:
    """Whether it goes one way, and never rests or turns back."""
    fifths = np.diff([part.mean() for part in np.array_split(cents, 5)])
    rise = abs(fifths.sum()) * 5 / 4
    onward = fifths * np.sign(fifths.sum()) / (len(cents) * STEP_S / 5)
    return bool(rise > GLIDE_CENTS and onward.min() > GLIDE_CENTS_PER_S / 2)


def _landed(cents: Samples) -> tuple[int, Samples]:
    """Without the slides into and out of it, and how many steps the first of them takes."""
    low, middle, high = np.percentile(cents[len(cents) // 5 : -(len(cents) // 5)], (5, 50, 95))
    slack = 2 + abs(high - low) / 4
    inside = np.flatnonzero((cents > low - slack) & (cents < high + slack))
    # A slide ends where it stops coming nearer.
    away = np.abs(cents - middle)
    first, last = inside[0], inside[-1]
    while first < inside[0] + 3 and first < last and away[first + 1] < away[first] - 0.5:
        first += 1
    while last > inside[-1] - 3 and last > first and away[last - 1] < away[last] - 0.5:
        last -= 1
    return int(first), cents[first : last + 1]


def _measures(cents: Samples) -> tuple[float, float, float | None, float | None]:
    rate_hz = _swing_hz(cents)
    period = 1 / (rate_hz * STEP_S)
    if len(cents) >= 2 * period + 3:
        # A mean over exactly one swing takes the vibrato out and leaves the centre.
        half = int(period / 2 + 0.5)
        weights = np.clip(period / 2 + 0.5 - np.abs(np.arange(-half, half + 1)), 0, 1) / period
        centre = np.convolve(cents, weights, "valid")
        swing = cents[half:-half] - centre
        turning = np.exp(2j * np.pi / period * np.arange(len(swing)))
        swings = 2 * np.convolve(swing * turning, weights, "valid")
        depths = np.abs(swings)
        # What is left of the turning tells how far the spectrum's broad peak was off.
        rate_hz -= float(np.angle(np.vdot(swings[:-1], swings[1:]))) / (2 * np.pi * STEP_S)
        # A vibrato that starts late is measured where it is under way.
        depth = float(np.median(depths[depths >= np.percentile(depths, 90) / 2]))
        regular = np.mean(depths**2) / 2 > 0.6 * np.mean(swing**2)
        if regular and depth >= LEAST_VIBRATO_CENTS and VIBRATO_HZ[0] < rate_hz < VIBRATO_HZ[1]:
            return float(centre.mean()), float(centre.std()), rate_hz, depth
    return float(cents.mean()), float(cents.std()), None, None


def _swing_hz(cents: Samples) -> float:
    """The strongest rate in the vibrato's range. Speeds are used, so that a drift weighs little."""
    speeds, size = np.diff(cents), max(4096, 2 * len(cents))
    power = np.abs(np.fft.rfft((speeds - speeds.mean()) * np.hanning(len(speeds)), size))
    rates_hz = np.fft.rfftfreq(size, STEP_S)
    within = (rates_hz > VIBRATO_HZ[0] - 0.2) & (rates_hz < VIBRATO_HZ[1] + 0.2)
    return float(rates_hz[within][(power[within] / rates_hz[within]).argmax()])
