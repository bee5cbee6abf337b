"""Keeps the buttons and the LED open on the pins that the settings name. Play never needs them."""

from collections.abc import Callable
from contextlib import ExitStack

from appliance.commands import SwitchEdge
from appliance.devices.panel.driver import PanelDevice, open_panel
from appliance.devices.panel.led_patterns import LedSignal
from appliance.errors import ThereminError
from appliance.service.supervisor.switches import Switches
from appliance.settings.schema import panel

RETRY_TICKS = 30


class PanelManager:
    """Holds the open panel. It reopens it when the pins change, and retries after a failure."""

    def __init__(self, send: Callable[[SwitchEdge], None]) -> None:
        self._send, self._stack = send, ExitStack()
        self._panel: PanelDevice | None = None
        self._settings: panel.Panel | None = None
        self._ticks = 0
        self.switches = Switches()
        self.problem: str | None = None

    @property
    def description(self) -> str:
        return self._panel.description if self._panel else "not open"

    def tick(self, settings: panel.Panel) -> None:
        self._ticks += 1
        if settings != self._settings or (self.problem and self._ticks % RETRY_TICKS == 0):
            self.close()
            self._settings = settings
            self.switches.bind(settings.bound())
            try:
                self._panel = self._stack.enter_context(open_panel(settings, self._send))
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
