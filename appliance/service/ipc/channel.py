"""One-way datagrams between our own processes. Neither end ever waits, and the newest wins.

A killed process can wedge a queue or a shared lock, but not a socket.
"""

import errno
import os
import pickle
import socket
from array import array
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Generic, TypeVar

Message = TypeVar("Message")
LARGEST_BYTES = 212_992  # what Linux lets a datagram hold by default
_ONE_FILE_BYTES = socket.CMSG_SPACE(array("i").itemsize)


class Channel(Generic[Message]):
    """A socket pair to pass to a child process. It has no address, so its pickles are trusted."""

    def __init__(self) -> None:
        self._sending, self._receiving = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._buffer = bytearray()  # made by the reader, and only once

    def send(self, message: Message) -> None:
        data = pickle.dumps(message)
        try:
            self._send(data, [])
        except OSError as error:
            if error.errno != errno.EMSGSIZE:
                raise
            # A message that is too large for a datagram travels as an in-memory file.
            with open(os.memfd_create("message"), "wb", buffering=0) as file:
                file.write(data)
                attached = socket.SOL_SOCKET, socket.SCM_RIGHTS, array("i", [file.fileno()])
                self._send(b"", [attached])

    def newest(self) -> Message | None:
        """The newest message since the last call, or None. Older ones are dropped."""
        data = deque(self._waiting(), 1)
        return pickle.loads(data[0]) if data else None

    def every(self) -> list[Message]:
        """All messages since the last call, oldest first, unless the socket overflowed."""
        return [pickle.loads(data) for data in self._waiting()]

    def fileno(self) -> int:
        return self._receiving.fileno()

    def close(self) -> None:
        self._sending.close()
        self._receiving.close()

    def _send(self, data: bytes, attached: list[tuple[int, int, array]]) -> None:
        try:
            self._sending.sendmsg([data], attached, socket.MSG_DONTWAIT)
        except BlockingIOError:
            # The reader has stalled. Emptying the socket drops the old messages and keeps the new.
            deque(self._waiting(), 0)
            self._sending.sendmsg([data], attached, socket.MSG_DONTWAIT)

    def _waiting(self) -> Iterator[bytes | bytearray]:
        buffer = self._buffer = self._buffer or bytearray(LARGEST_BYTES)
        with suppress(BlockingIOError):
            while True:
                size, attached, *_ = self._receiving.recvmsg_into(
                    [buffer], _ONE_FILE_BYTES, socket.MSG_DONTWAIT
                )
                yield _content(array("i", attached[0][2])[0]) if attached else buffer[:size]


def _content(descriptor: int) -> bytes:
    with open(descriptor, "rb") as file:
        file.seek(0)
        return file.read()
