"""A child process must not outlive its parent, even one that is killed."""

import ctypes
import os

PR_SET_PDEATHSIG = 1


def die_with_parent(parent_pid: int, signal_number: int) -> bool:
    """Ask for this signal at the parent's death. False if that has come already."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal_number))
    return os.getppid() == parent_pid
