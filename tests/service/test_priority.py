"""What the workers ask of the kernel, in real processes."""

import os
import resource
import subprocess
import sys
from contextlib import contextmanager
from threading import Event, Thread

import pytest

from appliance.devices.camera.drawn_hands import open_drawn_hands
from appliance.service.benchmark import measuring
from appliance.settings.file.source import Source
from appliance.system.priority import NICENESS
from tests.support.paths import REPOSITORY

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@contextmanager
def open_threaded_camera(settings):
    """Like picamera2, it has a thread of its own. Its description is that thread's id."""
    (thread := Thread(target=Event().wait, daemon=True)).start()
    with open_drawn_hands(settings) as camera:
        yield camera._replace(description=str(thread.native_id))


@needs_root
def test_the_cameras_threads_have_the_trackers_priority(monkeypatch):
    pytest.importorskip("alsaaudio")
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    source = Source(assignments=("sound.device=null", "sound.period_frames=2048"))
    with measuring(source, open_threaded_camera, muted=True) as reports:
        assert os.getpriority(os.PRIO_PROCESS, int(next(reports).vision.camera)) == NICENESS


LOCKING = """
import resource
from appliance.system.priority import stay_in_memory
resource.{}
stay_in_memory()
later = b"x" * 20_000_000
print(open("/proc/self/smaps_rollup").read().split("Locked:")[1].split()[0])
"""


def locked_kib(statement):
    return int(subprocess.check_output([sys.executable, "-c", LOCKING.format(statement)]))


def test_under_a_limit_nothing_is_locked_and_memory_can_still_grow():
    assert locked_kib("setrlimit(resource.RLIMIT_MEMLOCK, (65536, 65536))") == 0


@needs_root
def test_without_a_limit_later_memory_is_locked_too():
    # A container's root may lock any amount, and yet may not raise the limit.
    assert locked_kib(f"getrlimit = lambda _: ({resource.RLIM_INFINITY},) * 2") > 19_000
