"""A worker's process, which reports to the supervisor and logs through it."""

import faulthandler
import importlib
import io
import logging
import os
import signal
import threading
import traceback
from logging.handlers import QueueHandler
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from appliance.errors import ThereminError
from appliance.service.ipc.channel import Channel
from appliance.service.ipc.messages import WorkerExit
from appliance.service.log import APP_LOG, PRINTED, debugging, log_cause
from appliance.system.child_process import ChildProcess
from appliance.system.output_pipe import OutputPipe
from appliance.system.signals import stop_on_signals

SHOW_STACKS = signal.SIGUSR1
log = logging.getLogger(__name__)


class WorkerProcess:
    """Runs `run(stop, reports, orders, *arguments)` from `appliance.service.workers.<name>`.

    Only the child imports that module, which keeps its libraries out of the other processes.
    """

    def __init__(self, name: str, when_orphaned: signal.Signals, *arguments: object) -> None:
        self._name = name
        self.reports: Channel[Any] = Channel()
        self.orders: Channel[Any] = Channel()
        self._records: Channel[logging.LogRecord] = Channel()
        self._printed, self._stacks = OutputPipe(), OutputPipe()
        logs = APP_LOG.getEffectiveLevel(), self._records, self._stacks.inlet
        target, call = f"{__name__}:_main", (name, logs, self.reports, self.orders, *arguments)
        output = self._printed.inlet.fileno()
        # Ctrl-C reaches the whole process group. The child inherits that it is ignored, and so
        # prints no traceback if it comes during the imports.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self.process = ChildProcess(
                name, target, *call, when_orphaned=when_orphaned, output=output
            )
        finally:
            signal.signal(signal.SIGINT, handler)
        log.debug("Started the %s process, pid %s.", name, self.process.pid)

    def pass_on_log(self, last: bool = False) -> None:
        for line in self._printed.lines(last):
            PRINTED.info("%s: %s", self._name, line)
        for record in self._records.every():
            logging.getLogger(record.name).handle(record)
        if stacks := self._stacks.lines(last):
            log.error("Where the %s process stood:\n%s", self._name, "\n".join(stacks))

    def close(self) -> None:
        self.process.kill()
        self.pass_on_log(last=True)
        for end in (self.reports, self.orders, self._records, self._printed, self._stacks):
            end.close()


def _main(name: str, logs: tuple, reports: Channel[Any], *arguments: object) -> None:
    _set_up_logging(name, *logs)
    try:
        module = importlib.import_module(f"appliance.service.workers.{name}")
        with stop_on_signals() as stop:
            module.run(stop, reports, *arguments)
    except ThereminError as error:
        log_cause(error)
        reports.send(WorkerExit(str(error)))
    except Exception as error:
        log.exception("The %s process failed:", name)
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(place.filename).name}:{place.lineno}"
        reports.send(WorkerExit(f"The {name} process failed at {where} with {error!r:.300}."))
    else:
        if not stop.wanted:
            reports.send(WorkerExit())


def _set_up_logging(name: str, level: int, records: Channel[Any], stacks: io.FileIO) -> None:
    # A crash or a hang in C code leaves no traceback, but faulthandler shows the Python caller.
    faulthandler.enable(stacks)
    faulthandler.register(SHOW_STACKS, stacks)
    logging.root.addHandler(QueueHandler(SimpleNamespace(put_nowait=records.send)))
    APP_LOG.setLevel(level)
    logging.root.setLevel(logging.INFO if debugging() else logging.WARNING)
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:INFO" if debugging() else "*:WARN")
    threading.excepthook = lambda failure: log.error(
        "A thread of the %s process failed:", name, exc_info=failure.exc_value
    )
