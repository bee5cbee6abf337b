"""Tells a press from a hold, for buttons and pedals alike."""

from appliance.commands import Command, PairPhone, ResetCalibration, ShutDown, SwitchEdge
from appliance.settings.schema.bindings import Bindings, Touch

HOLD_S = 1.0
# What is hard to take back needs a longer hold, which the player can abandon.
LONG_HOLDS_S: dict[type, float] = {PairPhone: 3.0, ShutDown: 3.0, ResetCalibration: 10.0}
LONGEST_PRESS_S = 3.0


class Switches:
    """A press acts at once, unless its switch also has a hold: then it acts on letting go."""

    def __init__(self) -> None:
        self.bindings: Bindings = {}
        self._down_s: dict[str, float] = {}  # of each switch that may become a hold

    def bind(self, bindings: Bindings) -> None:
        self.bindings = bindings
        self.forget()

    def forget(self) -> None:
        """For when a release may have been lost, so that a press cannot turn into a hold."""
        self._down_s.clear()

    def follow(self, edge: SwitchEdge) -> list[Command]:
        actions, down_s = self.bindings.get(edge.switch, {}), self._down_s.pop(edge.switch, None)
        touches = [] if edge.down else [Touch.RELEASE]
        if edge.down and Touch.HOLD in actions:
            self._down_s[edge.switch] = edge.time_s
        elif edge.down:
            touches.append(Touch.PRESS)
        elif down_s is not None and edge.time_s - down_s >= self._hold_s(edge.switch):
            touches.insert(0, Touch.HOLD)
        elif down_s is not None and edge.time_s - down_s < LONGEST_PRESS_S:
            touches.insert(0, Touch.PRESS)
        return [actions[touch] for touch in touches if touch in actions]

    def held(self, now_s: float) -> list[Command]:
        """The holds that have just lasted long enough. Each acts once."""
        due = [name for name, at_s in self._down_s.items() if now_s - at_s >= self._hold_s(name)]
        for switch in due:
            del self._down_s[switch]
        return [self.bindings[switch][Touch.HOLD] for switch in due]

    def warning(self, now_s: float) -> bool:
        """Whether a switch is down for too long to be a press, and is heading for a long hold."""
        return any(now_s - down_s >= LONGEST_PRESS_S for down_s in self._down_s.values())

    def _hold_s(self, switch: str) -> float:
        return LONG_HOLDS_S.get(type(self.bindings[switch][Touch.HOLD]), HOLD_S)
