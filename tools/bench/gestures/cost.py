"""What gestures cost in CPU time, live and with a large store."""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from appliance.demo.scene import Placing, film
from appliance.gestures.features.close_up import silhouettes_in
from appliance.gestures.features.examples import Example
from appliance.gestures.matching.recogniser import Recogniser
from appliance.gestures.matching.shapes import shape_of
from appliance.gestures.store import add, changing, read_store
from appliance.pipeline.frames_to_motion import Follower
from appliance.service.workers.gesture_thread import LiveGestures
from appliance.settings.schema import Settings
from appliance.settings.schema.gestures import Gestures
from appliance.vision.detection.network import Network
from tools.bench.gestures.acting import FPS
from tools.train.data import sources


def measure(data: Path, scratch: Path) -> Iterator[str]:
    yield "CPU time"
    for what, size, enabled in (
        ("off", None, False),
        ("two hands", 0.22, True),
        ("one hand", None, True),
    ):
        with Follower(Settings()) as follower:
            frames = film(lambda _, size=size: Placing(0.75, size), 4, FPS)  # type: ignore[misc]
            seen = [(frame, follower.follow(frame)[0]) for frame in frames]
        with closing(
            LiveGestures(Settings(gestures=Gestures(enabled)), scratch / "none.json")
        ) as live:
            costs_s = []
            for number, (frame, hands) in enumerate(seen):
                if number == FPS:  # it has loaded by now
                    others_s = time.process_time() - time.thread_time()
                started_s = time.thread_time()
                live.update(frame, hands)
                costs_s.append(time.thread_time() - started_s)
                time.sleep(1 / FPS)
            share = (time.process_time() - time.thread_time() - others_s) / 3
        yield (
            f"    {what}: {1e6 * np.median(costs_s):.0f} us a frame on the tracker's thread "
            f"({1e6 * max(costs_s):.0f} at most), and {max(share, 0):.1%} of a core beside it"
        )
    network = Network()
    photos = [np.asarray(cv2.imread(str(p))) for p in sources.pictures(data, "sign_digits")[:950]]
    examples = [Example(bits) for photo in photos for bits in silhouettes_in(network, photo)]
    for count in (100, 900):
        shape_of.cache_clear()
        store = scratch / f"large{count}.json"
        with changing(store) as taught:
            for number, example in enumerate(examples[:count]):
                add(taught, f"sign {number // 9}", [example])
        started_s = time.process_time()
        recogniser = Recogniser(read_store(store))
        loaded_s = time.process_time()
        for example in examples[-20:]:
            recogniser.classify(example)
        yield (
            f"    {count} examples of {len(taught)} poses: {loaded_s - started_s:.2f} s to load, "
            f"{50 * (time.process_time() - loaded_s):.1f} ms to judge one"
        )
