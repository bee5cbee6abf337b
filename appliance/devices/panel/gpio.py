"""Opens a Pi's header pins through gpiozero and lgpio, on the right GPIO chip."""

import importlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

PROC, DEV = Path("/proc"), Path("/dev")
HEADER_LABELS = "pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835"  # Pi 5, Pi 4, older


def has_pins() -> bool:
    """Looks where gpiozero looks for a Pi's revision, without the cost of importing it."""
    if _has_own_factory() or (PROC / "device-tree/system/linux,revision").exists():
        return True
    with suppress(OSError):
        return bool(re.search(rb"^Revision\s*:", (PROC / "cpuinfo").read_bytes(), re.MULTILINE))
    return False


@contextmanager
def pin_factory() -> Iterator[Any]:
    from gpiozero import Device

    if _has_own_factory():
        Device.ensure_pin_factory()
        yield Device.pin_factory
    else:
        with closing(_lgpio_factory()) as factory:
            yield factory


def _has_own_factory() -> bool:
    """Whether gpiozero has been told, by code or by environment, to use pins other than lgpio's."""
    gpiozero = sys.modules.get("gpiozero")
    named = os.environ.get("GPIOZERO_PIN_FACTORY") or "lgpio"
    return named.lower() != "lgpio" or bool(gpiozero and gpiozero.Device.pin_factory)


def _lgpio_factory() -> Any:
    # Importing lgpio creates a named pipe in the working directory, which is safe to delete.
    with TemporaryDirectory() as folder, chdir(folder):
        lgpio = importlib.import_module("lgpio")
    from gpiozero.pins.lgpio import LGPIOFactory, LGPIOPin
    from gpiozero.pins.local import LocalPiFactory

    class HeaderFactory(LGPIOFactory):
        """gpiozero 2.0.1 ignores `chip`, and fails if the one that it guesses is not there."""

        def __init__(self, chip: int) -> None:
            LocalPiFactory.__init__(self)
            self._handle, self._chip = lgpio.gpiochip_open(chip), chip
            self.pin_class = LGPIOPin

    chip = _header_chip(lgpio)
    return LGPIOFactory() if chip is None else HeaderFactory(chip)


def _header_chip(lgpio: ModuleType) -> int | None:
    """Finds the header's chip by its label, since on a Pi 5 its number depends on the kernel."""
    for chip in sorted(int(node.name[8:]) for node in DEV.glob("gpiochip[0-9]*")):
        with suppress(lgpio.error):
            handle = lgpio.gpiochip_open(chip)
            try:
                *_, label = lgpio.gpio_get_chip_info(handle)
            finally:
                lgpio.gpiochip_close(handle)
            if label in HEADER_LABELS:
                return chip
    return None
