"""Waits for conditions, and inspects processes."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

THEREMIN = Path(sys.executable).with_name("theremin")
TIMEOUT_S = 90  # only ever used up by a failure


def until(condition, pause_s=0.02):
    deadline_s = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline_s, "gave up waiting"
        time.sleep(pause_s)


def children(process):
    return set(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split())


def child_of(process, name):
    """The pid of the one child that has this name, such as "vision"."""
    commands = {pid: Path(f"/proc/{pid}/cmdline").read_text() for pid in children(process)}
    (pid,) = (pid for pid, command in commands.items() if name in command.split("\0"))
    return int(pid)


def alive(pid):
    with suppress(OSError):
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    return False


def peak_memory(*arguments, **options):
    """Runs `theremin`, and returns its exit status, peak memory in MB and standard error."""
    # A process starts with the peak memory of its parent, so a small one goes between.
    measure = (
        "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:]);"
        "print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", measure, THEREMIN, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    status, peak_kb = map(int, done.stdout.split()[-2:])
    return status, peak_kb / 1000, done.stderr
