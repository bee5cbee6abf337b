"""Detects when the host itself pauses, as virtual machines do.

A witness process sleeps on each core at top priority. If it wakes late, nothing could have run.
"""

import multiprocessing
import os
import select
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import NamedTuple

from appliance.system.priority import ask_for_real_time

PRIORITY = 90
SLEEP_S = 0.001
SHORTEST_STALL_S = 0.001


class Stall(NamedTuple):
    end_s: float
    length_s: float


@contextmanager
def watching_for_stalls() -> Iterator[list[Stall]]:
    """The list is filled when the block ends."""
    context = multiprocessing.get_context("spawn")
    pipes = []
    for core in os.sched_getaffinity(0):
        ours, theirs = context.Pipe()
        context.Process(target=_witness, args=(core, theirs), name="witness", daemon=True).start()
        pipes.append(ours)
    for pipe in pipes:
        pipe.recv()
    stalls: list[Stall] = []
    yield stalls
    for pipe in pipes:
        pipe.send("stop")
        stalls += pipe.recv()


def _witness(core: int, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.sched_setaffinity(0, {core})
    ask_for_real_time(PRIORITY)
    pipe.send("ready")
    stalls = []
    last_s = time.monotonic()
    while not select.select([pipe], [], [], SLEEP_S)[0]:
        now_s = time.monotonic()
        if (late_s := now_s - last_s - SLEEP_S) > SHORTEST_STALL_S:
            stalls.append(Stall(now_s, late_s))
        last_s = now_s
    pipe.send(stalls)
