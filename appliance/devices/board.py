"""The computer itself: its chip, clocks, memory and temperature, and what a Pi's firmware says."""

import re
import subprocess
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

THERMAL = Path("/sys/class/thermal/thermal_zone0/temp")
COMPATIBLE = Path("/proc/device-tree/compatible")
CPUFREQ = Path("/sys/devices/system/cpu/cpufreq")
MEMINFO = Path("/proc/meminfo")
UNDER_VOLTAGE = "under-voltage"
# The firmware's bits 0 to 3. Bits 16 to 19 say the same of any time since boot.
_FLAGS = (UNDER_VOLTAGE, "frequency capped", "throttled", "soft temperature limit")


class Throttling(Struct, frozen=True):
    now: tuple[str, ...]
    since_boot: tuple[str, ...]


class Health(Struct, frozen=True):
    temperature_c: float | None
    throttling: Throttling | None

    def __str__(self) -> str:
        heat = "no thermometer" if self.temperature_c is None else f"{self.temperature_c:.0f} C"
        if self.throttling is None:
            return f"{heat}, throttling unknown"
        now, since_boot = self.throttling.now, self.throttling.since_boot
        earlier = [f"{flag} earlier" for flag in since_boot if flag not in now]
        return ", ".join(
            [heat, *([*(f"{flag} now" for flag in now), *earlier] or ["no throttling"])]
        )


def health() -> Health:
    temperature_c = throttling = None
    with suppress(OSError, ValueError):
        temperature_c = int(THERMAL.read_text()) / 1000
    # This uses vcgencmd, since the sysfs file has another path on each board, or is missing.
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        said = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, timeout=1).stdout
        bits = int(said.removeprefix(b"throttled="), 16)
        throttling = Throttling(_named(bits), _named(bits >> 16))
    return Health(temperature_c, throttling)


def chip() -> str:
    """The system-on-chip, such as "bcm2711". It is empty on a computer with no device tree."""
    with suppress(OSError):
        return COMPATIBLE.read_text(errors="replace").rstrip("\0").rpartition(",")[2]
    return ""


def governors() -> list[str]:
    """The CPU frequency governors in use. A virtual machine has none."""
    return sorted({path.read_text().strip() for path in CPUFREQ.glob("policy*/scaling_governor")})


def memory_mb() -> dict[str, float]:
    """The kernel's figures by name, such as MemAvailable."""
    sizes_kib = re.findall(r"^(\w+): +(\d+) kB", MEMINFO.read_text(), re.MULTILINE)
    return {name: int(size_kib) * 1024 / 1e6 for name, size_kib in sizes_kib}


def _named(bits: int) -> tuple[str, ...]:
    return tuple(flag for bit, flag in enumerate(_FLAGS) if bits >> bit & 1)
