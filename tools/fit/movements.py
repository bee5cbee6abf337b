"""Random movements of a pitch hand, in cents. Each is at rest on 0 until `START_S`."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from tools.bench.rendered.hearing import Curve

STEP_S = 0.002
START_S = 0.55
Span = tuple[float, float]


class Movement(NamedTuple):
    """A path with a point every `STEP_S`, and the passages that are scored."""

    cents: Curve
    moves_s: tuple[Span, ...] = ()  # from one note to the next
    hold_s: Span | None = None
    glide_s: Span | None = None  # at an even speed
    swing_s: Span | None = None
    swing_hz: float = 0.0
    spike_cents: float = 0.0  # a fault of the tracker, in the one frame after `START_S`


def arrival_cents(rng: Generator, time_s: Curve) -> Curve:
    """A move from an earlier note, which ends a little before `START_S`."""
    left_s = START_S - rng.uniform(0.15, 0.3) - time_s
    return _sign(rng) * _spread(rng, 100, 1200) * _eased(left_s / 0.2)


def hold(_: Generator) -> Movement:
    return Movement(0 * _times_s(START_S + 1.3), hold_s=(START_S + 0.3, START_S + 1.3))


def spike(rng: Generator) -> Movement:
    return Movement(0 * _times_s(START_S + 0.3), spike_cents=_sign(rng) * rng.uniform(20, 40))


def leap(rng: Generator) -> Movement:
    """Four to twelve semitones, so quickly that only the moment of the change is heard."""
    return _notes(rng, [_sign(rng) * int(rng.integers(4, 13))], (1, 1.4))


def slide(rng: Generator) -> Movement:
    """The same intervals, slowly enough for their course to be heard."""
    return _notes(rng, [_sign(rng) * int(rng.integers(4, 13))], (1.4, 2.7))


def run(rng: Generator) -> Movement:
    """Four steps of a scale, with hardly a rest. It may turn round."""
    headings = np.cumprod(rng.choice([1, -1], 4, p=[0.7, 0.3]))
    return _notes(rng, list(headings * rng.integers(1, 4, 4)), (1, 2))


def glide(rng: Generator) -> Movement:
    ramp_s, end_s = rng.uniform(0.05, 0.2), START_S + rng.uniform(0.8, 1)
    time_s = _times_s(end_s + 0.3)
    pace = _eased((time_s - START_S) / ramp_s) * _eased((end_s - time_s) / ramp_s)
    cents = _sign(rng) * _spread(rng, 100, 1500) * STEP_S * np.cumsum(pace)
    return Movement(cents, glide_s=(START_S + ramp_s + 0.15, end_s - ramp_s))


def vibrato(rng: Generator) -> Movement:
    return _swing(rng, rng.uniform(4.5, 7.5), _spread(rng, 15, 50))


def tremolo(rng: Generator) -> Movement:
    """The volume hand's height goes through the same predictor, and swings more slowly."""
    return _swing(rng, rng.uniform(3, 4.5), _spread(rng, 40, 120))


def _swing(rng: Generator, hertz: float, depth_cents: float) -> Movement:
    """It starts at full speed or swells for up to two cycles, and dies away within one."""
    end_s = START_S + 6 / hertz
    time_s = _times_s(end_s + 0.3)
    cycles = hertz * (time_s - START_S)
    swell_cycles = rng.choice([1e-6, rng.uniform(0.1, 0.5), rng.uniform(0.5, 2)])
    width = _eased(cycles / swell_cycles) * _eased((6 - cycles) / rng.uniform(0.2, 1))
    cents = _sign(rng) * depth_cents * width * np.sin(2 * np.pi * cycles)
    return Movement(cents, swing_s=(START_S, end_s), swing_hz=hertz)


def _notes(rng: Generator, semitones: list[int], slowness: Span) -> Movement:
    """`slowness` multiplies the least time that a hand needs, which grows with the interval."""
    moves_s, start_s = [], START_S
    for step in semitones:
        moves_s.append((start_s, start_s + (0.09 + 0.0025 * abs(step)) * _spread(rng, *slowness)))
        start_s = moves_s[-1][1] + rng.uniform(0.08, 0.25)
    time_s = _times_s(moves_s[-1][1] + 0.3)
    cents = np.zeros_like(time_s)
    for step, (start_s, end_s) in zip(semitones, moves_s, strict=True):
        share = np.clip((time_s - start_s) / (end_s - start_s), 0, 1)
        cents += 100 * step * _eased(share ** rng.uniform(0.8, 1.1))
    return Movement(cents, tuple(moves_s))


def _times_s(length_s: float) -> Curve:
    return np.arange(0, length_s, STEP_S)


def _eased(share: Curve) -> Curve:
    return np.asarray(np.polyval([6, -15, 10, 0, 0, 0], np.clip(share, 0, 1)), float)


def _sign(rng: Generator) -> int:
    return int(rng.choice([-1, 1]))


def _spread(rng: Generator, least: float, most: float) -> float:
    """Each doubling is as likely as the next."""
    return least * (most / least) ** rng.random()
