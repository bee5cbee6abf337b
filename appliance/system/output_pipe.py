"""A pipe for a child's output. The child never blocks on it, and what does not fit is lost."""

import io
import os
from contextlib import suppress

MAX_READ_BYTES = 65_536  # at a time, so that a flood cannot hold up the supervisor
LONGEST_LINE = 500


class OutputPipe:
    """The child writes to `inlet`, and the parent reads whole lines."""

    def __init__(self) -> None:
        # This is a pipe, since a socket is full after a few hundred short writes.
        self._outlet, inlet = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self.inlet = io.FileIO(inlet, "w")
        self._unfinished = b""

    def lines(self, last: bool = False) -> list[str]:
        """The lines since the previous call. A partial line waits, unless `last` is set."""
        data = self._unfinished
        with suppress(BlockingIOError):
            data += os.read(self._outlet, MAX_READ_BYTES)
        *lines, unfinished = (data + b"\n" * last).split(b"\n")
        self._unfinished = unfinished[:LONGEST_LINE]
        texts = (line[:LONGEST_LINE].decode(errors="backslashreplace").rstrip() for line in lines)
        return list(filter(None, texts))

    def close(self) -> None:
        self.inlet.close()
        os.close(self._outlet)
