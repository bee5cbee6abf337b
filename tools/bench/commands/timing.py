"""One command, timed as its user would, as a row of a table."""

import resource
import signal
import time
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen, TimeoutExpired

from appliance.errors import ThereminError
from tools.bench.command import THEREMIN


def row(case: str, *arguments: str | Path, stop_after_s: float | None = None) -> None:
    wall_s, cpu_s = timed(*arguments, stop_after_s=stop_after_s)
    name = " ".join(map(str, arguments[: 2 if arguments[0] == "gestures" else 1]))
    print(f"| `{name}` | {case} | {wall_s:.2f} | {cpu_s:.2f} |", flush=True)


def timed(*arguments: str | Path, stop_after_s: float | None = None) -> tuple[float, float]:
    """Wall time, and CPU time with its children. It gets SIGINT after `stop_after_s`."""
    began_s, used_s = time.monotonic(), _children_cpu_s()
    with Popen([*THEREMIN, *arguments], stdout=PIPE, stderr=STDOUT, text=True) as process:
        try:
            output, _ = process.communicate(timeout=stop_after_s)
        except TimeoutExpired:
            process.send_signal(signal.SIGINT)
            output, _ = process.communicate()
    if process.returncode:
        raise ThereminError(f"`{arguments[0]}` ended with status {process.returncode}:\n{output}")
    return time.monotonic() - began_s, _children_cpu_s() - used_s


def _children_cpu_s() -> float:
    use = resource.getrusage(resource.RUSAGE_CHILDREN)
    return use.ru_utime + use.ru_stime
