"""A spawned process that reports to the supervisor and cannot outlive it."""

import ctypes
import importlib
import multiprocessing
import os
import signal
import sys
from typing import Any, Generic, TypeVar

from appliance.errors import ThereminError
from appliance.service.link import Link
from appliance.service.messages import Ended
from appliance.service.signals import stop_on_signals

Report = TypeVar("Report")
# Silence for this long means a frozen process. Starting takes a slow board many seconds.
START_S, FROZEN_S = 60.0, 5.0
LEAVE_S = 2.0
PR_SET_PDEATHSIG = 1


class Child(Generic[Report]):
    """Runs `run(stop, reports, *arguments)` from the module `appliance.service.<name>`.

    Only the child imports that module, which keeps its libraries out of the other processes.
    """

    def __init__(self, name: str, when_orphaned: signal.Signals, *arguments: object) -> None:
        self.name = name
        self.report: Report | None = None
        self.finished = False
        self._silent_s = 0.0
        self._reports: Link[Report | Ended] = Link()
        self._process = multiprocessing.get_context("spawn").Process(
            target=_main,
            args=(name, os.getpid(), when_orphaned, self._reports, arguments),
            name=name,
        )
        # Ctrl-C reaches the whole group. Ignoring it is inherited, and spares a child that is
        # still importing a traceback.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, handler)

    def check(self, waited_s: float) -> None:
        """Take the newest report. Raises if the child has failed, died or frozen."""
        exit_code = self._process.exitcode  # read first, so that its last word is not missed
        message = self._reports.newest()
        self._silent_s = self._silent_s + waited_s if message is None else 0
        if isinstance(message, Ended):
            if message.fault:
                raise ThereminError(message.fault)
            self.finished = True
        elif exit_code is not None:
            how = signal.strsignal(-exit_code) if exit_code < 0 else f"exit status {exit_code}"
            raise ThereminError(f"The {self.name} process stopped ({how}). Start again.")
        elif message is not None:
            self.report = message
        elif self._silent_s > (FROZEN_S if self.report else START_S):
            self._process.kill()
            raise ThereminError(
                f"The {self.name} process froze. Reconnect its device and start again."
            )

    def close(self) -> None:
        self._process.terminate()
        self._process.join(LEAVE_S)
        self._process.kill()
        self._process.join(LEAVE_S)
        self._reports.close()


def _main(
    name: str, parent_pid: int, when_orphaned: int, reports: Link[Any], arguments: tuple
) -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(when_orphaned))
    if os.getppid() != parent_pid:
        return
    _silence_libraries()
    # More threads would only compete with the other process, and each costs memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    module = importlib.import_module(f"appliance.service.{name}")
    try:
        with stop_on_signals() as stop:
            module.run(stop, reports, *arguments)
    except ThereminError as error:
        reports.send(Ended(str(error)))
    else:
        if not stop.wanted:
            reports.send(Ended())


def _silence_libraries() -> None:
    """ALSA and libjpeg print from inside our loops, and over the live line. Python still can."""
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace")
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
