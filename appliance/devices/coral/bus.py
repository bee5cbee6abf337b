"""Whether a Coral is plugged in, from the kernel's lists. Opens no device."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

BUSES = Path("/sys/bus")
# A USB Coral changes its identity once it has been given its firmware.
_DEVICE_IDS = (
    ("USB", "usb", (b"PRODUCT=1a6e/89a/", b"PRODUCT=18d1/9302/")),
    ("PCIe", "pci", (b"PCI_ID=1AC1:089A",)),
)


class CoralDevice(NamedTuple):
    bus: str
    details: bytes  # these change when it is plugged in again, or gets its driver


def find_coral() -> CoralDevice | None:
    for bus, folder, ids in _DEVICE_IDS:
        for path in sorted(BUSES.glob(f"{folder}/devices/*/uevent")):
            with suppress(OSError):  # it has just left
                details = path.read_bytes()
                if any(wanted in details for wanted in ids):
                    return CoralDevice(bus, details)
    return None
