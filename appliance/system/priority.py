"""Scheduling ahead of other programs, and staying in memory, where the account is allowed it."""

import ctypes
import os
import resource
from contextlib import suppress

NICENESS = -15
MCL_CURRENT, MCL_FUTURE, MCL_ONFAULT = 1, 2, 4


def ask_for_real_time(priority: int) -> bool:
    """Asks for SCHED_FIFO for the calling thread, at a lower priority if need be."""
    allowed = resource.getrlimit(resource.RLIMIT_RTPRIO)[0]
    for level in (priority, min(priority, allowed)):
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(level))
            return True
    return False


def raise_priority(*other_threads: int) -> None:
    """Lowers the calling thread's niceness. Unlike real time, this is safe for a busy loop."""
    for thread in (0, *other_threads):
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, thread, NICENESS)


def running_threads() -> list[int]:
    """The ids of this process's threads, including those that C libraries have started."""
    return [int(name) for name in os.listdir("/proc/self/task")]


def stay_in_memory() -> None:
    """Keeps every page that this process has touched, or will touch, from being paged out."""
    # Under any limit, an allocation would fail once the locked pages had reached it.
    if resource.getrlimit(resource.RLIMIT_MEMLOCK)[0] == resource.RLIM_INFINITY:
        ctypes.CDLL(None).mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT)
