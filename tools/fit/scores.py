"""What a player would hear as wrong in one take, and how much of each fault is tolerable."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tools.bench.rendered.hearing import Curve
from tools.fit.movements import START_S, STEP_S, Span
from tools.fit.takes import DELAYS_S, Take


class Aim(NamedTuple):
    """A figure costs nothing up to `free`, and then the square of its excess in `unit`s."""

    unit: float
    free: tuple[float, float, float]  # at 120, 60 and 30 fps


AIMS = {
    "hold_jitter_cents": Aim(0.1, (0.3, 0.3, 0.3)),
    "spike_gain": Aim(0.4, (1, 1, 1)),
    "leap_lag_ms": Aim(1.5, (6, 21, 69)),
    "leap_fall_back_cents": Aim(6, (2, 2, 4)),
    "slide_lag_ms": Aim(5, (10, 32, 77)),
    "slide_fall_back_cents": Aim(8, (2, 2, 4)),
    "slide_shape_error_cents": Aim(8, (70, 45, 75)),
    "run_lag_ms": Aim(12, (10, 28, 75)),
    "run_fall_back_cents": Aim(7, (2, 2, 4)),
    "glide_lag_ms": Aim(20, (12, 30, 70)),
    "glide_wobble_cents": Aim(0.5, (0.8, 1.5, 2.5)),
    "glide_fall_back_cents": Aim(10, (2, 2, 4)),
    "vibrato_crest_excess_percent": Aim(8, (10, 10, 10)),
    "vibrato_depth_error_percent": Aim(4, (4, 6, 8)),
    "vibrato_lag_ms": Aim(2, (4, 15, 55)),
    "vibrato_roughness_percent": Aim(10, (6, 8, 12)),
    "tremolo_crest_excess_percent": Aim(20, (10, 10, 10)),
    "tremolo_depth_error_percent": Aim(10, (8, 12, 12)),
    "tremolo_lag_ms": Aim(3, (10, 27, 64)),
    "tremolo_roughness_percent": Aim(10, (6, 8, 12)),
}
UNEVEN_WEIGHT = 0.5
MOST_SHIFT_STEPS, BEFORE_STEPS = 15, 10


def excess(take: Take, name: str, value: float) -> float:
    unit, free = AIMS[name]
    weight = UNEVEN_WEIGHT if take.uneven else 1
    return weight * max(value - free[list(DELAYS_S).index(take.fps)], 0) / unit


def figures(take: Take, cents: Curve) -> list[tuple[str, float]]:
    """Faults are measured from the tracked path, since no predictor can undo the tracker's own."""
    return [(f"{take.kind}_{name}", float(value)) for name, value in _figures(take, cents)]


def _figures(take: Take, cents: Curve) -> Iterator[tuple[str, float]]:
    movement = take.movement
    delay_s = float(take.arrivals_s[0] - take.stamps_s[0])
    # From here on, `heard` would equal `path` if the instrument only delayed it.
    heard = np.interp(np.arange(len(cents)) + delay_s / STEP_S, np.arange(len(cents)), cents)
    # Whatever came before the movement is not scored.
    scored = np.maximum(np.arange(len(cents)), round(START_S / STEP_S) - BEFORE_STEPS)
    heard, path = heard[scored], take.path_cents[scored]
    if movement.moves_s:
        ends_s = [start_s for start_s, _ in movement.moves_s[1:]] + [STEP_S * len(cents)]
        for (start_s, _), end_s in zip(movement.moves_s, ends_s, strict=True):
            part = _during(start_s, end_s)
            yield "fall_back_cents", _added_fall_back(heard[part], path[part])
            if not take.uneven:
                yield "lag_ms", 1000 * (delay_s + _halfway_lag_s(heard[part], path[part]))
        if take.kind == "slide" and not take.uneven:
            yield "shape_error_cents", _shape_error(heard, path)
    elif movement.glide_s:
        part = _during(*movement.glide_s)
        behind = path[part] - heard[part]
        yield "wobble_cents", behind.std()
        if not take.uneven:
            per_s = np.diff(movement.cents[part]).mean() / STEP_S
            yield "lag_ms", 1000 * (delay_s + behind.mean() / per_s)
        yield "fall_back_cents", _added_fall_back(heard, path)
    elif movement.swing_s:
        yield from _swing_figures(take, heard, path, delay_s, movement.swing_s)
    elif movement.spike_cents:
        yield "gain", np.abs(heard).max() / abs(movement.spike_cents)
    elif movement.hold_s:
        yield "jitter_cents", heard[_during(*movement.hold_s)].std()


def _swing_figures(
    take: Take, heard: Curve, path: Curve, delay_s: float, swing_s: Span
) -> Iterator[tuple[str, float]]:
    hertz = take.movement.swing_hz
    depth = take.movement.cents.max()
    excess = max(heard.max() - path.max(), path.min() - heard.min())
    yield "crest_excess_percent", 100 * max(excess, 0) / depth
    steady = _during(swing_s[0] + 2 / hertz, swing_s[0] + 5 / hertz)
    turns = np.exp(2j * np.pi * hertz * STEP_S * np.arange(steady.stop - steady.start))
    own, true = (
        2 * np.vdot(turns, c[steady] - c[steady].mean()) / len(turns) for c in (heard, path)
    )
    yield "depth_error_percent", 100 * abs(abs(own / true) - 1)
    rough = heard[steady] - path[steady] - ((own - true) * turns).real
    yield "roughness_percent", 100 * rough.std() / depth
    if not take.uneven:
        yield "lag_ms", 1000 * (delay_s - np.angle(own / true) / (2 * np.pi * hertz))


def _added_fall_back(heard: Curve, path: Curve) -> float:
    """How much further the sound ever goes back than the hand did. This includes any overshoot."""
    onward = np.sign(path[-1] - path[0]) * np.array([heard, path])
    own, tracked = (np.maximum.accumulate(onward, axis=1) - onward).max(axis=1)
    return max(own - tracked, 0)


def _shape_error(heard: Curve, path: Curve) -> float:
    """The largest error that is left once the lag that fits best is taken out."""
    errors = sliding_window_view(np.pad(path, MOST_SHIFT_STEPS, "edge"), len(path)) - heard
    return np.abs(errors[np.square(errors).sum(axis=1).argmin()]).max()


def _halfway_lag_s(heard: Curve, path: Curve) -> float:
    shares = (np.array([heard, path]) - path[0]) / (path[-1] - path[0])
    steps = np.arange(len(path))
    own, tracked = (np.interp(0.5, np.maximum.accumulate(share), steps) for share in shares)
    return STEP_S * float(own - tracked)


def _during(start_s: float, end_s: float) -> slice:
    return slice(round(start_s / STEP_S), round(end_s / STEP_S))
