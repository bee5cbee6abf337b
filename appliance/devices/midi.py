"""Our ports on the ALSA sequencer, and their connections to named devices. Sending never waits."""

import errno
import select
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeAlias

import alsa_midi
from alsa_midi import Address, ALSAError, MidiBytesEvent, PortInfo, PortType, SubscriptionQueryType

from appliance.errors import ThereminError

# The subclass SequencerClient would retry for ever when a receiver's queue is full.
SequencerClientBase: TypeAlias = alsa_midi.client.SequencerClientBase
CLIENT, PORT = "Theremin", "Theremin out"
IN_CLIENT, IN_PORT = "Pedals of Theremin", "Theremin in"  # `aseqdump -p Theremin` must not match


class MidiPort:
    """An open ALSA sequencer client with one output port."""

    def __init__(self) -> None:
        self._client, self._port = _open(CLIENT, PORT, alsa_midi.READ_PORT)

    def receivers(self) -> set[Address]:
        """The connected receivers. ALSA drops a connection when its device is unplugged."""
        return {found.addr for found in self._port.list_subscribers(SubscriptionQueryType.READ)}

    def connect(self, name: str) -> tuple[Address, str]:
        with _connecting(name):
            port = _find(self._client, name, "midi.device", output=True)
            if Address(port) not in self.receivers():
                self._port.connect_to(port)
        return Address(port), port.name

    def disconnect(self, receiver: Address) -> None:
        with suppress(ALSAError):  # unplugged
            self._port.disconnect_to(receiver)

    def send(self, messages: Iterable[bytes], only_to: Address | None = None) -> bool:
        """Returns False if a receiver missed a message. The others still get them all."""
        delivered = True
        for message in messages:
            # Each is written alone: after a failure, ALSA resends a batch to receivers that have
            # it.
            try:
                self._client.event_output(MidiBytesEvent(message), port=self._port, dest=only_to)
                self._client.drain_output()
            except ALSAError:
                self._client.drop_output()
                delivered = False
        return delivered

    def close(self) -> None:
        self._client.close()


class MidiInPort:
    """A client of its own, which hears one named device and nothing else."""

    def __init__(self, name: str) -> None:
        capabilities = alsa_midi.WRITE_PORT | alsa_midi.PortCaps.NO_EXPORT
        self._client, self._port = _open(IN_CLIENT, IN_PORT, capabilities)
        try:
            with _connecting(name):
                device = _find(self._client, name, "midi_in.device", input=True)
                self._port.connect_from(device)
        except ThereminError:
            self.close()
            raise
        self._sender, self.name = Address(device), device.name

    @property
    def connected(self) -> bool:
        return bool(self._port.list_subscribers(SubscriptionQueryType.WRITE))

    def receive(self, wait_s: float) -> bytes | None:
        """The next message. It is empty if none came in time, and None if ALSA has lost some."""
        # The library's own wait takes its seconds for milliseconds, and so polls 1,000 times a
        # second. It offers the descriptor in no other way.
        if not self._client.event_input_pending():
            select.select([self._client._fd], [], [], wait_s)
        try:
            event = self._client.event_input(prefer_bytes=True)
        except ALSAError as error:
            return None if error.errnum == -errno.ENOSPC else b""
        wanted = isinstance(event, MidiBytesEvent) and event.source == self._sender
        return bytes(event.midi_bytes) if wanted else b""

    def discard(self) -> None:
        self._client.drop_input()

    def close(self) -> None:
        self._client.close()


def _open(
    name: str, port: str, capabilities: alsa_midi.PortCaps
) -> tuple[SequencerClientBase, alsa_midi.Port]:
    try:
        client = SequencerClientBase(name)
        kind = PortType.MIDI_GENERIC | PortType.SOFTWARE | PortType.APPLICATION
        return client, client.create_port(port, capabilities, kind)
    except ALSAError as error:
        raise ThereminError(
            f"Cannot open the ALSA sequencer for MIDI: {error}. "
            "Run `sudo modprobe snd-seq`, and check that this account is in the group audio."
        ) from error


def _find(client: SequencerClientBase, name: str, setting: str, **direction: bool) -> PortInfo:
    """The port of this name, or else the first whose name contains it."""
    ports = client.list_ports(**direction, type=PortType.ANY, include_no_export=False, sort=False)
    wanted = _plain(name)
    matches = [port for port in ports if wanted in _plain(":".join(_names(port)))]
    if not matches:
        known = ", ".join(dict.fromkeys(repr(port.client_name) for port in ports))
        raise ThereminError(
            f"No MIDI device is named {name!r} (found: {known or 'none'}). "
            f"Plug it in, or change {setting}."
        )
    return min(matches, key=lambda it: wanted not in map(_plain, _names(it)))


@contextmanager
def _connecting(name: str) -> Iterator[None]:
    try:
        yield
    # The library decodes every name strictly, and ALSA may have cut one in mid-character.
    except (ALSAError, UnicodeDecodeError) as error:
        raise ThereminError(
            f"Cannot connect to the MIDI device {name!r}: {error}. "
            "Close other programs that use MIDI."
        ) from error


def _names(port: PortInfo) -> tuple[str, str]:
    return port.client_name or "", port.name


def _plain(name: str) -> str:
    """`aconnect` pads names with spaces, and people copy those."""
    return " ".join(name.casefold().split())
