"""The buttons and the status LED. Any of them may be left unwired."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from appliance.commands import SwitchEdge
from appliance.devices.panel import gpio
from appliance.devices.panel.led_patterns import BLINKS, STEP_S, LedSignal
from appliance.errors import ThereminError
from appliance.settings import schema
from appliance.settings.schema.panel import setting_of

BOUNCE_S = 0.02  # lgpio wants a level steady for this long, and drops shorter taps
Send = Callable[[SwitchEdge], None]


class PanelDevice:
    """The open panel. The LED's thread blinks the pattern of `light`."""

    def __init__(self, description: str) -> None:
        self.description = description
        self.light = LedSignal.STARTING
        self.once: Iterator[str] = iter("")

    def show(self, light: LedSignal) -> None:
        self.light = light

    def flash(self, pattern: str) -> None:
        """Shows this pattern once, in place of the light's."""
        self.once = iter(pattern)


@contextmanager
def open_panel(wanted: schema.Panel, send: Send) -> Iterator[PanelDevice]:
    """`send` runs on gpiozero's threads and must not raise, since that would end them."""
    pins = wanted.pins()
    if not (wanted.enabled and pins):
        yield PanelDevice("off in the settings")
    elif not gpio.has_pins():
        yield PanelDevice("none: this is not a Raspberry Pi")
    else:
        parts = (f"{pin} {part}".replace(f"gpio {pin}", "switch") for part, pin in pins.items())
        panel = PanelDevice(f"GPIO {', '.join(parts)}")
        with ExitStack() as stack:
            _wire(stack, panel, pins, send)
            yield panel


def _wire(stack: ExitStack, panel: PanelDevice, pins: dict[str, int], send: Send) -> None:
    with _translated_errors("the GPIO pins", "Check that this user is in the gpio group"):
        factory = stack.enter_context(gpio.pin_factory())
    from gpiozero import LED, Button

    def report(part: str, down: bool) -> Callable[[], None]:
        return lambda: send(SwitchEdge(part, down, time.monotonic()))

    for part, pin in pins.items():
        with _translated_errors(f"GPIO {pin}", f"Stop what is using it, change {setting_of(part)}"):
            factory.pin(pin)  # a device that fails here would keep the pin reserved
            if part == "led":
                led = stack.enter_context(LED(pin, pin_factory=factory))
                stack.enter_context(_blinking(led, panel))
                continue
            button = Button(pin, bounce_time=BOUNCE_S, pin_factory=factory)
            stack.enter_context(button)
            # Closing leaves lgpio's callback behind, and the next panel's first press would
            # raise in it.
            stack.callback(setattr, button.pin, "when_changed", None)
            button.when_pressed, button.when_released = report(part, True), report(part, False)


@contextmanager
def _translated_errors(what: str, hint: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ThereminError(
            f"The buttons and the LED need {error.name}. "
            "Run `sudo apt install python3-gpiozero python3-lgpio`, or set panel.enabled=false."
        ) from None
    except Exception as error:  # each pin library has errors of its own, with no common root
        cause = str(error).strip("'")
        raise ThereminError(
            f"Cannot use {what}: {cause}. {hint}, or set panel.enabled=false."
        ) from None


@contextmanager
def _blinking(led: Any, panel: PanelDevice) -> Iterator[None]:
    closed = threading.Event()

    def blink() -> None:
        shown, step = panel.light, 0
        while True:
            if panel.light != shown:
                shown, step = panel.light, 0
            pattern = BLINKS[shown]
            mark = next(panel.once, pattern[step % len(pattern)])
            led.value = mark == "#"
            step += 1
            if closed.wait(STEP_S):
                led.off()
                return

    thread = threading.Thread(target=blink, name="led", daemon=True)
    thread.start()
    try:
        yield
    finally:
        closed.set()
        thread.join()
