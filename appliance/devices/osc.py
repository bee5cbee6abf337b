"""Sends OSC datagrams to one address, without waiting for a name server or a receiver."""

import math
import socket
import threading
from collections.abc import Iterable
from typing import Any

# The name is looked up again now and then, since its address or our network may change.
RENEW_S, RETRY_S = 30.0, 2.0
FIRST_LOOKUP_S = 0.005  # enough for a numeric address, so that the first packets are not lost
UNHEARD_S = 2.0  # hosts limit how often they say that a port is closed


class OscSender:
    """A UDP socket to one host, whose name a background thread resolves."""

    def __init__(self, host: str, port: int, now_s: float) -> None:
        self.problem: str | None = None
        self._host, self._port = host, port
        self._socket: socket.socket | None = None
        self._found: tuple[Any, ...] | Exception | None = None
        self._refused_s = -math.inf
        self._look_up(now_s)
        self._lookup.join(FIRST_LOOKUP_S)

    def unheard(self, now_s: float) -> bool:
        """Whether the host says that nothing listens on the port."""
        return now_s - self._refused_s < UNHEARD_S

    def send(self, packets: Iterable[bytes], now_s: float) -> None:
        try:
            self._renew(now_s)
            if self._socket:
                for packet in packets:
                    self._send(self._socket, packet, now_s)
        except BlockingIOError:
            pass  # the network is behind, and newer values will follow
        except OSError as error:
            self.problem = (
                f"Cannot send OSC to {self._host}: {error.strerror}. "
                "Check the network and osc.address."
            )

    def close(self) -> None:
        if self._socket:
            self._socket.close()
            self._socket = None

    def _send(self, connection: socket.socket, packet: bytes, now_s: float) -> None:
        # A refusal is about an earlier packet and leaves this one unsent, so it is tried twice.
        for _ in range(2):
            try:
                connection.send(packet)
                return
            except ConnectionRefusedError:
                self._refused_s = now_s

    def _renew(self, now_s: float) -> None:
        if self._lookup.is_alive():
            return
        found, self._found = self._found, None
        if isinstance(found, Exception):
            if not self._socket:  # else the last address is the best guess
                self.problem = (
                    f"Cannot find the OSC host {self._host}. Check the network and osc.address."
                )
        elif found:
            self._connect(found[0], found[4])
        elif now_s - self._asked_s > (RETRY_S if self.problem else RENEW_S):
            self._look_up(now_s)

    def _connect(self, family: int, address: tuple[Any, ...]) -> None:
        """This avoids python-osc's client, which resolves the name again for every packet."""
        self.close()
        connection = socket.socket(family, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        try:
            connection.connect(address)
        except OSError:
            connection.close()
            raise
        self._socket, self.problem = connection, None

    def _look_up(self, now_s: float) -> None:
        def ask() -> None:
            try:
                answers = socket.getaddrinfo(self._host, self._port, type=socket.SOCK_DGRAM)
                # Most OSC programs listen on IPv4 alone.
                self._found = min(answers, key=lambda answer: answer[0] != socket.AF_INET)
            except (OSError, UnicodeError) as error:
                self._found = error

        self._asked_s = now_s
        self._lookup = threading.Thread(target=ask, name="osc-lookup", daemon=True)
        self._lookup.start()
