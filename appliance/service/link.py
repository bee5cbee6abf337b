"""One-way datagrams between our own processes. Neither end ever waits, and the newest wins.

A killed process can wedge a queue or a shared lock, but not a socket.
"""

import pickle
import socket
from contextlib import suppress
from typing import Generic, TypeVar

Message = TypeVar("Message")
LARGEST_BYTES = 65536


class Link(Generic[Message]):
    """Hand it to a process as an argument. It has no address, so nobody else can send a pickle."""

    def __init__(self) -> None:
        self._sending, self._receiving = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)

    def send(self, message: Message) -> None:
        data = pickle.dumps(message)
        try:
            self._sending.send(data, socket.MSG_DONTWAIT)
        except BlockingIOError:
            # The reader has stalled. Left full, the socket would keep the old and lose the new.
            self._drain()
            self._sending.send(data, socket.MSG_DONTWAIT)

    def newest(self) -> Message | None:
        """None if nothing was sent since the last call."""
        data = self._drain()
        return pickle.loads(data) if data else None

    def close(self) -> None:
        self._sending.close()
        self._receiving.close()

    def _drain(self) -> bytes:
        data = b""
        with suppress(BlockingIOError):
            while True:
                data = self._receiving.recv(LARGEST_BYTES, socket.MSG_DONTWAIT)
        return data
