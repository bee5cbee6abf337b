"""Runs under emulation: `python -m tools.bench.arm.guest PICTURES.npy MODEL.tflite...`."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from appliance.pipeline.frames_to_motion import Follower
from appliance.settings.schema import Settings
from appliance.vision.detection.network import Network
from appliance.vision.frame import Frame
from appliance.vision.measurement.pool import Job, MeasurerPool
from tools.bench.periods import render_periods

Made = TypeVar("Made")

FPS = 60
# The first part finds the hands. The second holds a run of the whole-frame network.
WARM_FRAMES, COUNTED_FRAMES = 24, 36
DELAY_S = 0.02


def counted(work: Callable[..., Made], *arguments: object) -> Made:
    """The plugin answers getppid with its count. The caller then prints a label."""
    os.getppid()
    made = work(*arguments)
    os.getppid()
    return made


def label(name: str) -> None:
    print(name, flush=True)


def count_handed_jobs(pool: MeasurerPool, jobs: Sequence[Job]) -> None:
    """In place of `MeasurerPool.run`. Live, another thread takes every second job."""
    for number, job in enumerate(jobs):
        counted(job, pool.own)
        label("handed job" if number % 2 else "own job")


def main(pictures_path: str, *model_paths: str) -> None:
    settings, pictures = Settings(), np.load(pictures_path)
    frames = [Frame(number / FPS, picture) for number, picture in enumerate(pictures)]
    with Follower(settings) as follower:
        warm = [follower.follow(frame)[1] for frame in frames[:WARM_FRAMES]]
        motions = []
        for frame in frames[WARM_FRAMES:]:
            runs = follower.network_runs
            hands, motion = counted(follower.follow, frame)
            label("frame" if follower.network_runs == runs else "frame with network")
            if hands.pitch is None:
                sys.exit("The hands were not tracked, so the counts would be too low.")
            motions.append(motion)

        MeasurerPool.run = count_handed_jobs  # type: ignore[method-assign, assignment]
        for number, frame in enumerate(frames[: -1 - COUNTED_FRAMES : -1], len(frames)):
            follower.follow(Frame(number / FPS, frame.bgr))

    render_periods(warm, settings, DELAY_S)
    periods = counted(render_periods, motions, settings, DELAY_S)
    label(f"periods {periods}")

    network = Network()
    network(pictures[0])
    counted(network, pictures[0])
    label("network")

    for path in model_paths:
        interpreter = Interpreter(model_path=path, num_threads=1)
        interpreter.allocate_tensors()
        interpreter.invoke()
        counted(interpreter.invoke)
        label(Path(path).stem)


if __name__ == "__main__":
    main(*sys.argv[1:])
