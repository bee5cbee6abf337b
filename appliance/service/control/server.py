"""The service's end of the control socket. It never waits for a client."""

import math
import os
import selectors
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from msgspec import DecodeError, msgpack

from appliance.service.control import protocol
from appliance.service.control.protocol import Answer, Reply, Status, Watch
from appliance.system.rate_limit import RateLimiter

# A stalled client may be this far behind: 5 s of sound, and 0.5 s of pictures at 120 fps.
MAX_SOUNDS, MAX_VIEWS = 100, 60
REQUESTS_PER_S = 100


@dataclass(eq=False)
class _Peer:
    """One connected client, with what it watches and what is queued for it."""

    connection: socket.socket
    limiter: RateLimiter = field(
        default_factory=lambda: RateLimiter(REQUESTS_PER_S, REQUESTS_PER_S)
    )
    watch: Watch | None = None
    view_due_s: float = -math.inf
    # The queues are sent in this order. Each drops its oldest, so pictures never crowd out sound.
    queues: dict[type, deque[bytes]] = field(
        default_factory=lambda: {
            Answer: deque(maxlen=16),
            protocol.SoundChunk: deque(maxlen=MAX_SOUNDS),
            Status: deque(maxlen=1),
            protocol.InForce: deque(maxlen=1),
            protocol.Reading: deque(maxlen=1),
            protocol.FrameView: deque(maxlen=MAX_VIEWS),
        }
    )


class Server:
    """Accepts clients and queues their replies. Each selector key's data is its callback."""

    def __init__(
        self, selector: selectors.BaseSelector, answer: Callable[[protocol.Request], Reply]
    ) -> None:
        self._selector, self._answer = selector, answer
        self._decoder: msgpack.Decoder[protocol.Request] = msgpack.Decoder(protocol.Request)
        self._clients: list[_Peer] = []
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK)
        self._path: Path | None = None

    @property
    def watches(self) -> list[Watch]:
        return [client.watch for client in self._clients if client.watch]

    def listen(self, path: Path, shared: bool) -> None:
        """`shared` opens it to the folder's group. The caller holds the folder's lock."""
        path.unlink(missing_ok=True)
        self._listener.bind(str(path))
        self._path = path
        os.chown(path, -1, path.parent.stat().st_gid if shared else -1)
        path.chmod(0o660 if shared else 0o600)
        self._listener.listen()
        self._selector.register(self._listener, selectors.EVENT_READ, self._accept)

    def publish(self, reply: protocol.Update) -> None:
        packet = msgpack.encode(reply)
        for client in self._clients[:]:
            if client.watch and _wants(client, client.watch, reply):
                client.queues[type(reply)].append(packet)
                self._flush(client)

    def close(self) -> None:
        for client in self._clients[:]:
            self._drop(client)
        self._listener.close()
        if self._path:
            self._path.unlink(missing_ok=True)

    def _accept(self, _events: int) -> None:
        with suppress(OSError):
            client = _Peer(self._listener.accept()[0])
            client.connection.setblocking(False)
            if len(self._clients) >= protocol.MAX_CLIENTS:
                # Stalled and idle ones go first, so that they cannot lock the owner out.
                self._drop(max(self._clients, key=lambda c: any(c.queues.values()) or not c.watch))
            self._clients.append(client)
            self._selector.register(
                client.connection, selectors.EVENT_READ, partial(self._serve, client)
            )

    def _serve(self, client: _Peer, events: int) -> None:
        if client not in self._clients:  # dropped since the selector answered
            return
        if events & selectors.EVENT_READ:
            try:
                request = self._decoder.decode(
                    client.connection.recv(protocol.LARGEST_REQUEST_BYTES)
                )
            except (OSError, DecodeError, ValueError, RecursionError):  # also a client that left
                self._drop(client)
                return
            if not client.limiter.take(time.monotonic()):
                refusal = Answer(False, f"Over {REQUESTS_PER_S} requests a second. Slow down.")
                with suppress(OSError):
                    client.connection.send(msgpack.encode(refusal))
                self._drop(client)
                return
            if isinstance(request, Watch):
                client.watch = request
            reply = self._answer(request)
            client.queues[type(reply)].append(msgpack.encode(reply))
        self._flush(client)

    def _flush(self, client: _Peer) -> None:
        events = selectors.EVENT_READ
        try:
            for queue in client.queues.values():
                while queue:
                    client.connection.send(queue[0])
                    queue.popleft()
        except BlockingIOError:
            events |= selectors.EVENT_WRITE
        except OSError:
            self._drop(client)
            return
        self._selector.modify(client.connection, events, partial(self._serve, client))

    def _drop(self, client: _Peer) -> None:
        self._clients.remove(client)
        self._selector.unregister(client.connection)
        client.connection.close()


def _wants(client: _Peer, watch: Watch, reply: Reply) -> bool:
    if isinstance(reply, protocol.SoundChunk):
        return watch.sound
    if isinstance(reply, protocol.Reading):
        return watch.readings
    if isinstance(reply, protocol.InForce):
        return watch.settings
    if isinstance(reply, protocol.FrameView):
        # Views come at the rate of the most eager client, and a little unevenly.
        if not watch.views_hz or reply.time_s < client.view_due_s - 0.5 / watch.views_hz:
            return False
        client.view_due_s = max(client.view_due_s, reply.time_s) + 1 / watch.views_hz
    return True
