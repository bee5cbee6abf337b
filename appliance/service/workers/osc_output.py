"""Live OSC: the stream goes out with each frame, and silence is repeated, since UDP may lose it."""

import math

from appliance.devices.osc import OscSender
from appliance.midi_osc.osc_packets import NO_HANDS, Positions, one_off_packet, stream_packets
from appliance.midi_osc.sampler import ControlReading

REPEAT_S = 0.1
POSITIONS_LAST_S = 0.5


class OscOutput:
    """Sends the stream to one address, and remembers what it sent last."""

    def __init__(self, host: str, port: int, now_s: float) -> None:
        self.destination = host, port
        self._sender = OscSender(host, port, now_s)
        self._positions = NO_HANDS
        self._sent = ControlReading(-math.inf, None, 0)
        self._now_s = self._seen_s = now_s

    @property
    def description(self) -> str:
        host, port = self.destination
        unheard = ", where nothing listens" if self._sender.unheard(self._now_s) else ""
        return f"OSC to {host} port {port}{unheard}"

    @property
    def problem(self) -> str | None:
        return self._sender.problem

    def follow(self, reading: ControlReading, positions: Positions | None) -> None:
        """`positions` is given when a frame has just come."""
        self._now_s = reading.time_s
        if positions:
            self._positions, self._seen_s = positions, self._now_s
        elif self._now_s - self._seen_s > POSITIONS_LAST_S:
            self._positions = NO_HANDS
        fell_silent = reading.volume == 0 < self._sent.volume
        if positions or fell_silent or self._now_s - self._sent.time_s >= REPEAT_S:
            self._sent = reading
            self._sender.send(stream_packets(reading, self._positions), self._now_s)

    def one_off(self, path: str, arguments: tuple[int | float | str, ...]) -> None:
        self._sender.send([one_off_packet(path, arguments)], self._now_s)

    def close(self) -> None:
        self.follow(ControlReading(self._now_s, None, 0), NO_HANDS)
        self._sender.close()
