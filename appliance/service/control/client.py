"""The commands' end of the control socket."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import DecodeError, msgpack

from appliance.commands import Command
from appliance.errors import ThereminError
from appliance.service.control import protocol
from appliance.service.control.protocol import Answer, Reply, Request, Status, Update
from appliance.storage.paths import BOX, app_paths

TIMEOUT_S = 10.0  # the service answers at once, unless it waits for a slow SD card


class NotRunning(ThereminError):
    """No instrument is listening on the control socket."""


class Client:
    """One connection to the running service."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._decoder: msgpack.Decoder[Reply] = msgpack.Decoder(Reply)

    def ask(self, command: Command) -> str:
        """Sends a command, and returns the service's answer. A refusal is raised."""
        answer = next(reply for reply in self._exchange(command) if isinstance(reply, Answer))
        return answer.message

    def status(self) -> Status:
        return next(
            reply for reply in self._exchange(protocol.AskStatus()) if isinstance(reply, Status)
        )

    def watch(self, views_hz: float = 0, sound: bool = False, **more: Any) -> Iterator[Update]:
        """Yields what a `Watch` asks for, without end. A slow client loses the oldest."""
        replies = self._exchange(protocol.Watch(views_hz, sound, **more))
        return (reply for reply in replies if not isinstance(reply, Answer))

    def _exchange(self, request: Request) -> Iterator[Reply]:
        try:
            self._connection.send(msgpack.encode(request))
            while packet := self._connection.recv(protocol.LARGEST_REPLY_BYTES):
                reply = self._decoder.decode(packet)
                if isinstance(reply, Answer) and not reply.done:
                    raise ThereminError(reply.message)
                yield reply
        except TimeoutError:
            raise ThereminError(f"The theremin does not answer. {_how_to('restart')}") from None
        except DecodeError:
            raise ThereminError(f"Another version is playing. {_how_to('restart')}") from None
        except ConnectionError:
            pass
        raise NotRunning(f"The theremin stopped. {_how_to('start')}")


@contextmanager
def connected() -> Iterator[Client]:
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
        connection.settimeout(TIMEOUT_S)
        try:
            connection.connect(str(app_paths().socket))
        except PermissionError:
            raise ThereminError(
                "Only root and the group theremin may use the service. "
                "Run `sudo usermod -aG theremin $USER` and log in again."
            ) from None
        except BlockingIOError:
            raise ThereminError(f"The theremin does not answer. {_how_to('restart')}") from None
        except OSError:
            raise NotRunning(f"The theremin is not running. {_how_to('start')}") from None
        yield Client(connection)


def _how_to(verb: str) -> str:
    if app_paths() == BOX:
        return f"Run `sudo systemctl {verb} theremin`."
    return f"{verb.capitalize()} `theremin play` in another terminal."
