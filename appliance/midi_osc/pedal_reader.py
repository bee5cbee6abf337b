"""Incoming MIDI messages become the presses and releases of switches, at a bounded rate."""

import math

from appliance.commands import SwitchEdge
from appliance.system.rate_limit import RateLimiter

EDGES_PER_S, PROGRAMS_PER_S = 20, 5
NOTE_OFF, NOTE_ON, CONTROLLER, PROGRAM = 0x80, 0x90, 0xB0, 0xC0
BANK_SELECT = 0, 32  # many pedals send these before each program change
DOWN_FROM = 64  # as for MIDI's own switches, such as sustain


class PedalReader:
    """Follows one controller. `wanted` names the switches to report, and None is all of them."""

    def __init__(self) -> None:
        self.channel = 0  # from 1, or 0 for all
        self.wanted: frozenset[str] | None = None
        self.dropped_s = -math.inf  # when a switch last moved too fast to be reported
        self._values: dict[int, int] = {}
        self._program: str | None = None
        self._edges = RateLimiter(2 * EDGES_PER_S, EDGES_PER_S)
        self._programs = RateLimiter(2, PROGRAMS_PER_S)

    def read(self, message: bytes, now_s: float) -> list[SwitchEdge]:
        """`message` may be empty, which gives a program change that has had to wait."""
        edges = []
        switch, down = self._decode(message)
        if switch and (self.wanted is None or switch in self.wanted):
            if switch.startswith("program"):
                self._program = switch  # of a quick run only the last counts, and it is never lost
            elif self._edges.take(now_s):
                edges.append(SwitchEdge(switch, down, now_s))
            else:
                self.dropped_s = now_s
        if self._program and self._programs.take(now_s):
            edges.append(SwitchEdge(self._program, True, now_s))
            self._program = None
        return edges

    def _decode(self, message: bytes) -> tuple[str | None, bool]:
        if len(message) < 2 or self.channel not in (0, message[0] % 16 + 1):
            return None, False
        kind, number, value = message[0] & 0xF0, message[1], message[-1]
        if kind == PROGRAM:
            return f"program {number + 1}", True
        if kind in (NOTE_ON, NOTE_OFF):
            return f"note {number}", kind == NOTE_ON and value > 0
        if kind != CONTROLLER or (self.wanted is None and number in BANK_SELECT):
            return None, False
        before, self._values[number] = self._values.get(number), value
        down = value >= DOWN_FROM
        # A rocker counts as it crosses the middle. Some switches send the same value at each press.
        if before is None or down != (before >= DOWN_FROM) or (down and value == before):
            return f"cc {number}", down
        return None, False
