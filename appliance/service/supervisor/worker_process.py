"""A spawned process that reports to the supervisor, logs through it, and cannot outlive it."""

import faulthandler
import importlib
import logging
import multiprocessing
import os
import signal
import threading
import traceback
from contextlib import suppress
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from appliance.errors import ThereminError
from appliance.service.ipc.channel import Channel
from appliance.service.ipc.messages import WorkerExit
from appliance.service.log import APP_LOG, PRINTED, debugging, log_cause
from appliance.system.output_pipe import OutputPipe
from appliance.system.parent_death import die_with_parent
from appliance.system.signals import stop_on_signals

SHOW_STACKS = signal.SIGUSR1
log = logging.getLogger(__name__)


class _Logs(NamedTuple):
    """The child's ends."""

    level: int
    records: Channel[logging.LogRecord]
    printed: Connection
    stacks: Connection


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
        level = APP_LOG.getEffectiveLevel()
        logs = _Logs(level, self._records, self._printed.inlet, self._stacks.inlet)
        self.process = multiprocessing.get_context("spawn").Process(
            target=_main,
            args=(name, os.getpid(), when_orphaned, logs, self.reports, (self.orders, *arguments)),
            name=name,
        )
        # Ctrl-C reaches the whole group. Ignoring it is inherited, and spares a child that is
        # still importing a traceback.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self.process.start()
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

    def ask_for_stacks(self) -> None:
        with suppress(ProcessLookupError):
            if self.process.pid and self.process.exitcode is None:
                os.kill(self.process.pid, SHOW_STACKS)

    def close(self) -> None:
        self.process.kill()
        self.pass_on_log(last=True)
        for end in (self.reports, self.orders, self._records, self._printed, self._stacks):
            end.close()


def _main(
    name: str,
    parent_pid: int,
    when_orphaned: int,
    logs: _Logs,
    reports: Channel[Any],
    arguments: tuple,
) -> None:
    if not die_with_parent(parent_pid, when_orphaned):
        return
    _log_to(logs)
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


def _log_to(logs: _Logs) -> None:
    """ALSA and libjpeg print from inside our loops, which must not wait for a terminal."""
    for descriptor in (1, 2):
        os.dup2(logs.printed.fileno(), descriptor)
    # A crash or a hang in C code leaves no traceback, but Python can still say who called it.
    faulthandler.enable(logs.stacks.fileno())
    faulthandler.register(SHOW_STACKS, logs.stacks.fileno())
    logging.root.addHandler(QueueHandler(SimpleNamespace(put_nowait=logs.records.send)))
    APP_LOG.setLevel(logs.level)
    logging.root.setLevel(logging.INFO if debugging() else logging.WARNING)
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:INFO" if debugging() else "*:WARN")
    threading.excepthook = lambda failure: log.error(
        "A thread of the %s process failed:",
        multiprocessing.current_process().name,
        exc_info=failure.exc_value,
    )
