import math
import os
import subprocess
import sys
from contextlib import closing
from copy import deepcopy

import pytest

from appliance.service.ipc.channel import Channel
from appliance.service.ipc.histogram import Histogram


def test_a_channel_that_nobody_reads_never_blocks_and_keeps_the_newest():
    with closing(Channel()) as channel:
        assert channel.newest() is None
        for number in range(5000):
            channel.send(number)
        assert channel.newest() == 4999
        assert channel.newest() is None


def test_a_channel_carries_more_than_a_datagram_holds_and_leaves_nothing_open():
    with closing(Channel()) as channel:
        open_before = len(os.listdir("/proc/self/fd"))
        messages = [1, "a" * 230_000, 2, "b" * 3_000_000]
        for message in messages:
            channel.send(message)
        assert channel.every() == messages
        assert len(os.listdir("/proc/self/fd")) == open_before


def test_percentiles_are_within_2_percent_and_leave_out_the_warm_up():
    histogram = Histogram()
    assert math.isnan(histogram.percentile_s(50))
    for duration_s in [-1, 0, 1e6] * 100:
        histogram.add(duration_s)
    warm = deepcopy(histogram)
    for step in range(1, 1001):
        histogram.add(step * 1e-5)
    assert 0.005 <= histogram.since(warm).percentile_s(50) <= 0.005 * 1.02
    assert 0.0099 <= histogram.since(warm).percentile_s(99) <= 0.0099 * 1.02


@pytest.mark.parametrize("module", ["cli.live", "cli.bench", "service.workers.audio"])
def test_heavy_libraries_stay_in_the_vision_process(module):
    code = f"import sys, appliance.cli.main, appliance.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"cv2", "av", "ai_edge_litert", "tflite_runtime"} & set(loaded)
