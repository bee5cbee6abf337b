"""Keeps one worker running: sends its orders, reads its reports, and restarts it if it fails."""

import logging
import signal
from enum import Enum, auto
from functools import partial
from typing import Generic, TypeVar

from appliance.service.ipc.messages import DeviceFailure, DeviceOpening, WorkerExit
from appliance.service.supervisor.worker_process import SHOW_STACKS, WorkerProcess

Orders = TypeVar("Orders")
Report = TypeVar("Report")
# Silence for this long means a frozen process. Starting takes a slow board many seconds.
START_S, FROZEN_S = 60.0, 3.0
LATE_S = 1.5  # a replay may pause for a second
EXIT_TIMEOUT_S = 2.0
STACKS_S = 0.5  # this long before a worker counts as frozen, its stack traces are logged
# The first restart is immediate and later ones back off, until a worker has run for STABLE_S.
BACKOFF_S, STABLE_S = (0.0, 0.5, 1.0, 2.0), 20.0
log = logging.getLogger(__name__)


class WorkerState(Enum):
    STOPPED = auto()  # there is no process, or the next one waits for its back-off
    STARTING = auto()  # it imports or opens a device, and may be silent for START_S
    WORKING = auto()  # it reports ten times a second, and is frozen after FROZEN_S of silence
    EXITING = auto()  # it has finished or been told to stop, and has EXIT_TIMEOUT_S to go


class WorkerMonitor(Generic[Orders, Report]):
    """One worker's process and state. Time is counted in ticks, so Ctrl-Z is not a freeze."""

    def __init__(self, name: str, when_orphaned: signal.Signals, *arguments: object) -> None:
        self._name, self._spawn = name, partial(WorkerProcess, name, when_orphaned, *arguments)
        self.report: Report | None = None  # set only while the worker's device is working
        self.fault: str | None = None
        self.failed_devices: object = None
        self.finished = False  # the video that it replays has ended
        self._child: WorkerProcess | None = None
        self.orders: Orders | None = None
        self._state = WorkerState.STOPPED
        self._silent_s = self._age_s = self._pause_s = self._exit_by_age_s = 0.0
        self._failures = 0

    @property
    def progressing(self) -> bool:
        """False only while a worker that should be reporting is silent."""
        return self._state != WorkerState.WORKING or self._silent_s < LATE_S

    def order(self, orders: Orders | None) -> None:
        """Sends the orders if they have changed. None stops the worker."""
        if orders != self.orders and self._child:
            if orders is None:
                self._child.process.terminate()
                self._expect_exit()
            else:
                self._child.orders.send(orders)
        self.orders = orders

    def tick(self, waited_s: float) -> None:
        self.failed_devices = None
        if self._child:
            self._watch(self._child, waited_s)
        if self.orders is None:
            self.report = self.fault = None
        elif not self._child:
            self._pause_s -= waited_s
            if self._pause_s <= 0:
                self._start()

    def close(self) -> None:
        if child := self._child:
            child.process.terminate()
            child.process.ends_within(EXIT_TIMEOUT_S)
            child.close()
            child.process.ends_within(EXIT_TIMEOUT_S)

    def _start(self) -> None:
        self._silent_s = self._age_s = 0.0
        try:
            self._child = self._spawn(self.orders)
            self._state = WorkerState.STARTING
        except OSError as error:
            self.fault = f"Cannot start the {self._name} process: {error.strerror}."
            self._pause_s = BACKOFF_S[-1]

    def _watch(self, child: WorkerProcess, waited_s: float) -> None:
        exit_code = child.process.poll()  # read first, so that its last message is not missed
        silent_before_s = self._silent_s
        self._silent_s, self._age_s = self._silent_s + waited_s, self._age_s + waited_s
        for message in child.reports.every():
            self._receive(message)
        child.pass_on_log()  # after the reports, since a traceback is sent before its fault
        timeout_s = START_S if self._state == WorkerState.STARTING else FROZEN_S
        if silent_before_s < timeout_s - STACKS_S <= self._silent_s:
            child.process.send_signal(SHOW_STACKS)
        exiting = self._state == WorkerState.EXITING
        frozen = self._silent_s > timeout_s and not exiting
        if exit_code is not None and not exiting:
            self.fault = f"The {self._name} process stopped ({child.process.exit_reason})."
        elif frozen:
            self.fault = f"The {self._name} process froze. If it does so again, replug its device."
        elif exit_code is None and not (exiting and self._age_s >= self._exit_by_age_s):
            return
        # A process that is stuck in a driver outlasts even SIGKILL, so it is not waited for.
        child.close()
        log.debug("The %s process is over, with exit code %s.", self._name, exit_code)
        self._state, self._child, self.report = WorkerState.STOPPED, None, None
        self._failures = 0 if self._age_s > STABLE_S else self._failures
        # The time for which it was frozen counts toward the back-off.
        self._pause_s = BACKOFF_S[min(self._failures, len(BACKOFF_S) - 1)] - self._silent_s * frozen
        self._failures += 1

    def _receive(self, message: Report | DeviceOpening | DeviceFailure | WorkerExit) -> None:
        self._silent_s, self.report = 0.0, None
        if self._state != WorkerState.EXITING:
            opening = isinstance(message, DeviceOpening)
            self._state = WorkerState.STARTING if opening else WorkerState.WORKING
        if isinstance(message, DeviceFailure):
            self.failed_devices, self.fault = message
        elif isinstance(message, WorkerExit):
            self.fault, self.finished = message.fault, message.fault is None
            self._expect_exit()
        elif not isinstance(message, DeviceOpening):
            self.report, self.fault, self.finished = message, None, False

    def _expect_exit(self) -> None:
        self._state, self._exit_by_age_s = WorkerState.EXITING, self._age_s + EXIT_TIMEOUT_S
