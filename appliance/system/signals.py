"""Ctrl-C, SIGTERM and a closed terminal ask a loop to finish, and never interrupt it."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


class StopFlag:
    """A signal sets `wanted`, which a loop checks when it is safe to stop."""

    wanted = False

    def ask(self, *_: object) -> None:
        self.wanted = True


@contextmanager
def stop_on_signals() -> Iterator[StopFlag]:
    stop = StopFlag()
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, stop.ask) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
