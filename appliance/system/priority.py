"""Scheduling ahead of other programs, where the account is allowed it."""

import os
import resource
from contextlib import suppress

NICENESS = -15


def ask_for_real_time(priority: int) -> bool:
    """Asks for SCHED_FIFO for the calling thread, at a lower priority if need be."""
    allowed = resource.getrlimit(resource.RLIMIT_RTPRIO)[0]
    for level in (priority, min(priority, allowed)):
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(level))
            return True
    return False


def raise_priority() -> None:
    """Lowers the calling thread's niceness. Unlike real time, this is safe for a busy loop."""
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, 0, NICENESS)
