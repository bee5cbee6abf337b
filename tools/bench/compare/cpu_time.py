"""Both trackers take turns on the same decoded frames, so that other load falls on both alike."""

import itertools
import math
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from appliance.pipeline.frames_to_motion import Follower
from appliance.settings.schema import Settings
from appliance.vision.frame import Frame
from tools.bench.compare.rival import Reading, Rival
from tools.bench.periods import render_periods

# Short enough for load to be alike, and long enough that neither runs on the other's cold cache.
TURN_FRAMES = 30


class Costs(NamedTuple):
    """Means while two hands are in view. Times are CPU time of all threads, for each frame."""

    ours_ms: float
    network_ms: float  # the part of ours that the network and its outlines take
    renderer_ms: float  # not a part of ours
    rival_ms: float
    network_hz: float
    ours_tracked_percent: float
    rival_tracked_percent: float


def take_turns(
    frames: Iterable[Frame], *trackers: Callable[[Frame], Any]
) -> list[list[tuple[Any, float]]]:
    """For each tracker and frame, what it returned and the CPU seconds that it took."""
    results: list[list[tuple[Any, float]]] = [[] for _ in trackers]
    source = iter(frames)
    while turn := list(itertools.islice(source, TURN_FRAMES)):
        for own, tracker in zip(results, trackers, strict=True):
            own += [_timed(tracker, frame) for frame in turn]
    return results


def measure_costs(
    frames: Iterable[Frame], in_view_s: tuple[float, float], settings: Settings, delay_s: float
) -> tuple[Costs, list[Reading]]:
    network_s, runs = [0.0], [0]
    with Follower(settings) as follower, Rival(settings) as rival:

        def follow(frame: Frame) -> object:
            result = follower.follow(frame)
            network_s.append(follower.network_cpu_s)
            runs.append(follower.network_runs)
            return result

        ours, theirs = take_turns(frames, follow, rival.follow)

    readings = [reading for reading, _ in theirs]
    first, last = np.searchsorted([reading.time_s for reading in readings], in_view_s).tolist()
    ours, theirs, count = ours[first:last], theirs[first:last], last - first
    motions = [motion for (_, motion), _ in ours]
    _, renderer_s = _timed(render_periods, motions, settings, delay_s)
    # While it lacks a hand, MediaPipe also runs its detector, so those frames are left out.
    rival_s = [cpu_s for reading, cpu_s in theirs if not math.isnan(reading.pitch_cents)]
    costs = Costs(
        ours_ms=1000 * sum(cpu_s for _, cpu_s in ours) / count,
        network_ms=1000 * (network_s[last] - network_s[first]) / count,
        renderer_ms=1000 * renderer_s / count,
        rival_ms=1000 * sum(rival_s) / len(rival_s) if rival_s else math.nan,
        network_hz=(runs[last] - runs[first]) / (in_view_s[1] - in_view_s[0]),
        ours_tracked_percent=100 * sum(hands.pitch is not None for (hands, _), _ in ours) / count,
        rival_tracked_percent=100 * len(rival_s) / count,
    )
    return costs, readings


def _timed(work: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    started_s = time.process_time()
    return work(*arguments), time.process_time() - started_s
