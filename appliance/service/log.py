"""The log of live play, limited so that no repeating fault or noisy library can flood it."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from appliance.system.rate_limit import RateLimiter

APP_LOG = logging.getLogger("appliance")
# These two would spoil the live line of `theremin play`, so there they need --debug.
PRINTED = logging.getLogger("appliance.printed")  # what C libraries write
CAUSES = logging.getLogger("appliance.causes")  # the exception behind a ThereminError
REPEAT_S = 3600.0  # a traceback or a library's line is given once in this time
MAX_REMEMBERED = 1000


def debugging() -> bool:
    return APP_LOG.isEnabledFor(logging.DEBUG)


def log_cause(error: Exception) -> None:
    if error.__cause__ or debugging():
        CAUSES.error("Behind the next fault:", exc_info=error)


@contextmanager
def logging_to(write: Callable[[str], None], as_service: bool) -> Iterator[None]:
    handler, level = _Handler(write, as_service), APP_LOG.level
    APP_LOG.setLevel(level or logging.INFO)
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
        APP_LOG.setLevel(level)


@dataclass
class _Quota:
    """The rate limit for one kind of log entry, and how many entries it has dropped."""

    limiter: RateLimiter
    may_repeat: bool = False
    left_out: int = 0


class _Handler(logging.Handler):
    """Gives events, tracebacks and library output a quota each, so none crowds out another.

    An entry is written whole or not at all. Together the quotas allow about 2,400 lines a day.
    """

    def __init__(self, write: Callable[[str], None], as_service: bool) -> None:
        super().__init__()
        self._write, self._as_service = write, as_service
        self._events = _Quota(RateLimiter(60, 1 / 60), may_repeat=True)
        self._tracebacks = _Quota(RateLimiter(300, 1 / 300))
        self._libraries = _Quota(RateLimiter(100, 1 / 300))
        self._written_s: dict[str, float] = {}

    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record)
        foreign = record.name == PRINTED.name or record.name.partition(".")[0] != APP_LOG.name
        lines = text.splitlines() or [""]
        if not debugging():
            if not self._as_service and (foreign or record.name == CAUSES.name):
                return
            is_traceback = record.levelno >= logging.ERROR and not foreign
            quota = (
                self._libraries if foreign else self._tracebacks if is_traceback else self._events
            )
            if not self._admits(quota, text, len(lines)):
                quota.left_out += 1
                return
            lines[0] += f" ({quota.left_out} entries left out)" * bool(quota.left_out)
            quota.left_out = 0
        for line in lines:
            self._write(line)

    def _admits(self, quota: _Quota, text: str, lines: int) -> bool:
        # Times, process numbers and addresses differ between repeats.
        now_s, gist = time.monotonic(), re.sub(r"0x[0-9a-f]+|\d+", "", text)
        if quota.may_repeat:
            return quota.limiter.take(now_s, lines)
        if now_s - self._written_s.get(gist, -REPEAT_S) < REPEAT_S:
            return False
        if not quota.limiter.take(now_s, lines):
            return False
        if len(self._written_s) >= MAX_REMEMBERED:
            self._written_s.clear()
        self._written_s[gist] = now_s
        return True
