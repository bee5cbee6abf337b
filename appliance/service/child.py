"""A spawned process that reports to the supervisor and cannot outlive it."""

import importlib
import multiprocessing
import os
import signal
import sys
import traceback
from pathlib import Path
from typing import Any

from appliance.errors import ThereminError
from appliance.lifeline import tied_to
from appliance.service.link import Link
from appliance.service.messages import Ended
from appliance.service.signals import stop_on_signals


class Child:
    """Runs `run(stop, reports, orders, *arguments)` from the module `appliance.service.<name>`.

    Only the child imports that module, which keeps its libraries out of the other processes.
    """

    def __init__(self, name: str, when_orphaned: signal.Signals, *arguments: object) -> None:
        self.reports: Link[Any] = Link()
        self.orders: Link[Any] = Link()
        self.process = multiprocessing.get_context("spawn").Process(
            target=_main,
            args=(name, os.getpid(), when_orphaned, self.reports, (self.orders, *arguments)),
            name=name,
        )
        # Ctrl-C reaches the whole group. Ignoring it is inherited, and spares a child that is
        # still importing a traceback.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self.process.start()
        finally:
            signal.signal(signal.SIGINT, handler)

    def close(self) -> None:
        self.process.kill()
        self.reports.close()
        self.orders.close()


def _main(
    name: str, parent_pid: int, when_orphaned: int, reports: Link[Any], arguments: tuple
) -> None:
    if not tied_to(parent_pid, when_orphaned):
        return
    _silence_libraries()
    try:
        module = importlib.import_module(f"appliance.service.{name}")
        with stop_on_signals() as stop:
            module.run(stop, reports, *arguments)
    except ThereminError as error:
        reports.send(Ended(str(error)))
    except Exception as error:  # a traceback at every restart would flood the log
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(place.filename).name}:{place.lineno}"
        reports.send(Ended(f"The {name} process failed at {where} with {error!r:.300}."))
    else:
        if not stop.wanted:
            reports.send(Ended())


def _silence_libraries() -> None:
    """ALSA and libjpeg print from inside our loops, and over the live line. Python still can."""
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace")
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
