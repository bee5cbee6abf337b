"""One command, timed as its user would, as a row of a table."""

import resource
import signal
import time
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen, TimeoutExpired

from appliance.errors import ThereminError
from tools.bench.command import THEREMIN


def row(given: str, *words: str | Path, stop_after_s: float | None = None) -> None:
    wall_s, cpu_s = timed(*words, stop_after_s=stop_after_s)
    name = " ".join(map(str, words[: 2 if words[0] == "gestures" else 1]))
    print(f"| `{name}` | {given} | {wall_s:.2f} | {cpu_s:.2f} |", flush=True)


def timed(*words: str | Path, stop_after_s: float | None = None) -> tuple[float, float]:
    """Seconds by the clock, and of CPU with its children. Ctrl-C ends it at `stop_after_s`."""
    began_s, used_s = time.monotonic(), _children_cpu_s()
    with Popen([*THEREMIN, *words], stdout=PIPE, stderr=STDOUT, text=True) as process:
        try:
            said, _ = process.communicate(timeout=stop_after_s)
        except TimeoutExpired:
            process.send_signal(signal.SIGINT)
            said, _ = process.communicate()
    if process.returncode:
        raise ThereminError(f"theremin {words[0]} ended with status {process.returncode}:\n{said}")
    return time.monotonic() - began_s, _children_cpu_s() - used_s


def _children_cpu_s() -> float:
    use = resource.getrusage(resource.RUSAGE_CHILDREN)
    return use.ru_utime + use.ru_stime
