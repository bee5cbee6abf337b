"""Scheduling ahead of other programs, where the account is allowed it."""

import os
import resource
from contextlib import suppress

NICENESS = -15


def ask_for_real_time(priority: int) -> bool:
    """For the calling thread. An account may be allowed only a lower priority, or none."""
    allowed = resource.getrlimit(resource.RLIMIT_RTPRIO)[0]
    for level in (priority, min(priority, allowed)):
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(level))
            return True
    return False


def raise_priority() -> None:
    """For the calling thread. Unlike real time, this is safe for work that may never rest."""
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, 0, NICENESS)
