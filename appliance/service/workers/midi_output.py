"""Live MIDI: keeps every receiver in step with the stream, as they come, stall and go."""

import importlib
import math
from types import ModuleType
from typing import TYPE_CHECKING

from appliance.errors import ThereminError
from appliance.midi_osc.midi_bytes import ACTIVE_SENSING, all_notes_off
from appliance.midi_osc.midi_stream import MidiStream
from appliance.midi_osc.sampler import ControlReading
from appliance.settings.schema import Settings

if TYPE_CHECKING:
    from appliance.devices.midi import Address, MidiPort

SEARCH_EVERY_S = 0.5
# A receiver that has had active sensing ends its notes after 0.3 s with no message. Nothing else
# can end them if the power or the cable goes. With upkeep every 0.1 s, gaps stay near 0.2 s.
SENSE_AFTER_S = 0.1
RECOVERED_S = 0.5  # long enough to hold a message that a stalled receiver would have missed


class MidiOutput:
    """The MIDI port and its receivers. A new or recovered receiver is sent the present state."""

    def __init__(self, settings: Settings) -> None:
        self._midi = settings.midi
        self._stream = MidiStream(settings)
        self._port: MidiPort | None = None
        self._device: Address | None = None
        self._device_name = ""
        self._synced: set[Address] = set()
        self._fault: str | None = None
        self._now_s = self._searched_s = self._sent_s = -math.inf
        self._missed_s: float | None = None

    @property
    def description(self) -> str:
        if not self._port:
            return "MIDI unavailable"
        device = f" to {self._device_name}" if self._device else ""
        return f"MIDI {self._midi.mode} on channel {self._midi.channel}{device}"

    @property
    def problem(self) -> str | None:
        stalled = "A MIDI receiver has stopped reading. Restart it, or disconnect it."
        return self._fault or (None if self._missed_s is None else stalled)

    def configure(self, settings: Settings) -> None:
        if settings.midi.device != self._midi.device:
            self._send(self._stream.shutdown())
            if self._port and self._device:
                self._port.disconnect(self._device)
                self._synced.discard(self._device)
            self._device, self._fault, self._searched_s = None, None, -math.inf
        self._midi = settings.midi
        self._send(self._stream.configure(settings))

    def follow(self, reading: ControlReading) -> None:
        self._now_s = reading.time_s
        self._send(self._stream.follow(reading))

    def one_off(self, data: bytes) -> None:
        self._send(self._stream.one_off(data))

    def end_notes(self) -> None:
        self._send(self._stream.end_notes())

    def keep_up(self, now_s: float) -> None:
        self._now_s = now_s
        if now_s - self._searched_s >= SEARCH_EVERY_S:
            self._searched_s = now_s
            self._search()
        if self._port:
            if now_s - self._sent_s >= SENSE_AFTER_S:
                self._send([ACTIVE_SENSING])
            self._resync(self._port)

    def close(self) -> None:
        self._send(self._stream.shutdown())
        if self._port:
            self._port.close()

    def _search(self) -> None:
        try:
            self._port = self._port or midi_devices().MidiPort()
            if self._midi.device.strip() and self._device not in self._port.receivers():
                # A replugged device may have its old address, but has lost its state.
                self._synced -= {self._device}
                self._device = None
                self._device, self._device_name = self._port.connect(self._midi.device)
            self._fault = None
        except ThereminError as error:
            self._fault = str(error)

    def _resync(self, port: "MidiPort") -> None:
        receivers = port.receivers()
        for gone in self._synced - receivers:
            port.send(all_notes_off(), gone)  # reaches a program that was disconnected mid-note
        if self._missed_s is not None and self._now_s - self._missed_s > RECOVERED_S:
            # ALSA does not say who stalled, and throws away all that was queued for it.
            self._missed_s = None
            self._synced.clear()
        if unsynced := receivers - self._synced:
            resync = self._stream.resync()
            for receiver in unsynced:
                if not port.send(resync, receiver):
                    self._missed_s = self._now_s
        self._synced = receivers

    def _send(self, messages: list[bytes]) -> None:
        if self._port and messages:
            self._sent_s = self._now_s
            if not self._port.send(messages):
                self._missed_s = self._now_s


def midi_devices() -> ModuleType:
    """`devices.midi`, whose library only live MIDI needs."""
    try:
        return importlib.import_module("appliance.devices.midi")
    except (ImportError, OSError) as error:  # OSError: there is no libasound
        raise ThereminError(
            f"Live MIDI needs alsa-midi and libasound ({error}). Install the extra `live`."
        ) from error
