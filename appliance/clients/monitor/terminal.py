"""The user's terminal, and flow control for a slow connection to it.

SSH buffers megabytes, so a successful write says nothing about the connection. Each update
therefore ends with a cursor position request, and the next waits for the terminal's answer.
"""

import os
import re
import select
import sys
import termios
import time
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# These switch to the alternate screen, hide the cursor and turn off line wrapping, and back.
ENTER, LEAVE = b"\x1b[?1049h\x1b[?25l\x1b[?7l", b"\x1b[m\x1b[?7h\x1b[?25h\x1b[?1049l"
WHERE_IS_THE_CURSOR = b"\x1b[6n"
MIN_BYTES, MAX_BYTES = 400, 8000  # in an update
QUICK_S = 0.15  # an update may add this much to the link's own round trip
LOST_S = 5.0


class TerminalLink:
    """Sends one update at a time, and sizes the next from how long the last one took."""

    def __init__(self) -> None:
        self.quit = False
        self.room_bytes = 2000
        self._asked_s: float | None = None
        self._sent_bytes = 0
        self._round_trip_s = LOST_S
        self._received = b""

    @property
    def free(self) -> bool:
        return self._asked_s is None or time.monotonic() - self._asked_s > LOST_S

    def send(self, update: bytes) -> None:
        self._asked_s, self._sent_bytes = time.monotonic(), len(update)
        _write(update + WHERE_IS_THE_CURSOR)

    def listen(self, for_s: float) -> None:
        if not select.select([sys.stdin], [], [], for_s)[0]:
            return
        typed = os.read(sys.stdin.fileno(), 1024)
        self.quit |= not typed or bool(re.search(rb"[qQ\x04]", typed))
        self._received = self._received[-16:] + typed
        if re.search(rb"\[\d+;\d+R", self._received) and self._asked_s is not None:
            self._adapt(time.monotonic() - self._asked_s)
            self._asked_s, self._received = None, b""

    def _adapt(self, took_s: float) -> None:
        """Shrinks the updates on a slow connection, so that the tuning needle stays responsive."""
        self._round_trip_s = min(self._round_trip_s, took_s)
        if took_s > self._round_trip_s + QUICK_S or took_s > 1:
            self.room_bytes = max(MIN_BYTES, self.room_bytes * 2 // 3)
        elif self._sent_bytes >= self.room_bytes:
            self.room_bytes = min(MAX_BYTES, self.room_bytes * 5 // 4)


@contextmanager
def full_screen() -> Iterator[TerminalLink]:
    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    keys = termios.tcgetattr(sys.stdin)
    keys[tty.CC][termios.VSUSP] = b"\0"  # Ctrl-Z would leave the shell on our screen
    termios.tcsetattr(sys.stdin, termios.TCSANOW, keys)
    link = TerminalLink()
    try:
        _write(ENTER)
        yield link
    finally:
        with suppress(OSError, termios.error):  # the connection has dropped
            _write(LEAVE)
            deadline_s = time.monotonic() + 2
            while not link.free and time.monotonic() < deadline_s:
                link.listen(0.05)  # or the answer would be typed into the shell
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)


def _write(data: bytes) -> None:
    while data:
        data = data[os.write(sys.stdout.fileno(), data) :]
