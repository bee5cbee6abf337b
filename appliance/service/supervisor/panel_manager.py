"""Keeps the buttons and the LED open on the pins that the settings name. Play never needs them."""

from collections.abc import Callable
from contextlib import ExitStack

from appliance.commands import PairPhone, SwitchEdge
from appliance.devices.panel.driver import PanelDevice, open_panel
from appliance.devices.panel.led_patterns import LedSignal
from appliance.errors import ThereminError
from appliance.service.supervisor.switches import Switches
from appliance.settings.schema import Settings, panel
from appliance.settings.schema.bindings import Bindings

RETRY_TICKS = 30


class PanelManager:
    """Holds the open panel. It reopens it when the pins change, and retries after a failure."""

    def __init__(self, send: Callable[[SwitchEdge], None]) -> None:
        self._send, self._stack = send, ExitStack()
        self._panel: PanelDevice | None = None
        self._settings: tuple[panel.Panel, bool] | None = None
        self._ticks = 0
        self.switches = Switches()
        self.problem: str | None = None

    @property
    def description(self) -> str:
        return self._panel.description if self._panel else "not open"

    def tick(self, settings: Settings) -> None:
        self._ticks += 1
        wanted = settings.panel, settings.remote.enabled
        if wanted != self._settings or (self.problem and self._ticks % RETRY_TICKS == 0):
            self.close()
            self._settings = wanted
            self.switches.bind(_bindings(settings))
            try:
                self._panel = self._stack.enter_context(open_panel(settings.panel, self._send))
                self.problem = None
            except ThereminError as error:
                self.problem = str(error)

    def show(self, light: LedSignal) -> None:
        if self._panel:
            self._panel.show(light)

    def flash(self, pattern: str) -> None:
        if self._panel:
            self._panel.flash(pattern)

    def close(self) -> None:
        self._panel = None
        self._stack.close()


def _bindings(settings: Settings) -> Bindings:
    """A hold delays its button's press, so one that pairs is left out while the page is off."""
    unused = None if settings.remote.enabled else PairPhone()
    return {
        switch: {touch: command for touch, command in touches.items() if command != unused}
        for switch, touches in settings.panel.bound().items()
    }
