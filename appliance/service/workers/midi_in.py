"""The process that reads a MIDI controller, so that no flood or fault of it reaches the sound."""

import math
import time
from contextlib import closing
from typing import TYPE_CHECKING

from appliance.commands import SwitchEdge
from appliance.errors import ThereminError
from appliance.midi_osc.pedal_reader import PedalReader
from appliance.service.ipc.channel import Channel
from appliance.service.ipc.messages import REPORT_EVERY_S, MidiInOrders, OutputsReport
from appliance.service.workers.midi_output import SEARCH_EVERY_S, midi_devices
from appliance.system.rate_limit import RateLimiter
from appliance.system.signals import StopFlag

if TYPE_CHECKING:
    from appliance.devices.midi import MidiInPort

MESSAGES_PER_S = 2000  # more than a DIN cable carries
FLOOD_SHOWN_S = 2.0
FLOOD = (
    "The MIDI controller sends too fast, so some presses are lost. "
    "Check it for a stuck pedal, and its cables for a loop."
)


def run(
    stop: StopFlag,
    reports: Channel[OutputsReport],
    orders: Channel[MidiInOrders],
    edges: Channel[SwitchEdge],
    first: MidiInOrders,
) -> None:
    with closing(MidiInput(first)) as controller:
        while not stop.wanted:
            controller.orders = orders.newest() or controller.orders
            reports.send(controller.keep_up(time.monotonic()))
            due_s = time.monotonic() + REPORT_EVERY_S
            while (wait_s := due_s - time.monotonic()) > 0:
                for edge in controller.read(wait_s):
                    edges.send(edge)


class MidiInput:
    """The connection to the named controller, which is made again whenever it is plugged in."""

    def __init__(self, orders: MidiInOrders) -> None:
        self.orders, self._device = orders, orders.device
        self._port: MidiInPort | None = None
        self._reader, self._limiter = PedalReader(), RateLimiter(500, MESSAGES_PER_S)
        self._fault = ""
        self._searched_s = self._flooded_s = -math.inf

    def keep_up(self, now_s: float) -> OutputsReport:
        if self._port and (self.orders.device != self._device or not self._port.connected):
            self.close()
        if not self._port and now_s - self._searched_s >= SEARCH_EVERY_S:
            self._searched_s, self._device, self._reader = now_s, self.orders.device, PedalReader()
            try:
                self._port = midi_devices().MidiInPort(self._device)
            except ThereminError as error:
                self._fault = str(error)
        self._reader.channel, self._reader.wanted = self.orders.channel, self.orders.wanted
        if not self._port:
            return OutputsReport("not connected", self._fault or None)
        flooded = now_s - max(self._flooded_s, self._reader.dropped_s) < FLOOD_SHOWN_S
        channel = f", channel {self.orders.channel}" if self.orders.channel else ""
        return OutputsReport(self._port.name + channel, FLOOD if flooded else None)

    def read(self, wait_s: float) -> list[SwitchEdge]:
        """Waits for one message, for `wait_s` at most."""
        message = self._port.receive(wait_s) if self._port else None
        now_s = time.monotonic()
        if message is None or not self._limiter.take(now_s):
            time.sleep(wait_s)  # meanwhile the kernel drops a flood, at no cost to us
            if self._port:
                self._flooded_s = now_s
                self._port.discard()
        return self._reader.read(message or b"", now_s)

    def close(self) -> None:
        if self._port:
            self._port.close()
        self._port, self._searched_s = None, -math.inf
