"""Our port on the ALSA sequencer, and its connection to a named device. Nothing here waits."""

from collections.abc import Iterable
from contextlib import suppress

import alsa_midi
from alsa_midi import Address, ALSAError, MidiBytesEvent, PortInfo, PortType, SubscriptionQueryType

from appliance.errors import ThereminError

CLIENT, PORT = "Theremin", "Theremin out"


class MidiPort:
    """An open ALSA sequencer client with one output port."""

    def __init__(self) -> None:
        try:
            # The subclass SequencerClient would retry for ever when a receiver's queue is full.
            self._client = alsa_midi.client.SequencerClientBase(CLIENT)
            kind = PortType.MIDI_GENERIC | PortType.SOFTWARE | PortType.APPLICATION
            self._port = self._client.create_port(PORT, alsa_midi.READ_PORT, kind)
        except ALSAError as error:
            raise ThereminError(
                f"Cannot open the ALSA sequencer for MIDI: {error}. "
                "Run `sudo modprobe snd-seq`, and check that this account is in the group audio."
            ) from error

    def receivers(self) -> set[Address]:
        """The connected receivers. ALSA drops a connection when its device is unplugged."""
        return {found.addr for found in self._port.list_subscribers(SubscriptionQueryType.READ)}

    def connect(self, name: str) -> tuple[Address, str]:
        """Connects to the port of this name, or else to the first whose name contains it."""
        try:
            ports = self._client.list_ports(
                output=True, type=PortType.ANY, include_no_export=False, sort=False
            )
            wanted = _plain(name)
            matches = [port for port in ports if wanted in _plain(":".join(_names(port)))]
            if not matches:
                known = ", ".join(dict.fromkeys(repr(port.client_name) for port in ports))
                raise ThereminError(
                    f"No MIDI device is named {name!r} (found: {known or 'none'}). "
                    "Plug it in, or change midi.device."
                )
            port = min(matches, key=lambda it: wanted not in map(_plain, _names(it)))
            if Address(port) not in self.receivers():
                self._port.connect_to(port)
        # The library decodes every name strictly, and ALSA may have cut one in mid-character.
        except (ALSAError, UnicodeDecodeError) as error:
            raise ThereminError(
                f"Cannot connect to the MIDI device {name!r}: {error}. "
                "Close other programs that use MIDI."
            ) from error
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


def _names(port: PortInfo) -> tuple[str, str]:
    return port.client_name or "", port.name


def _plain(name: str) -> str:
    """`aconnect` pads names with spaces, and people copy those."""
    return " ".join(name.casefold().split())
