"""Checks of the computer, which need neither the service nor a device."""

import grp
import os
import platform
import pwd
import shutil
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from appliance.clients.doctor.findings import Finding, note, ok, problem
from appliance.devices.board import UNDER_VOLTAGE, governors, health, memory_mb
from appliance.service.supervisor.saved_state import SavedState
from appliance.storage.paths import BOX, NAME, app_paths

DEV = Path("/dev")
NODES = "video*", "media*", "dma_heap/*", "snd/pcm*p", "gpiochip*"
PACKAGES = (
    "numpy opencv-python-headless av ai-edge-litert tflite-runtime pyalsaaudio picamera2 "
    "gpiozero lgpio alsa-midi pycoral"
)
HOT_C = 80  # a Pi begins to throttle at this temperature
MIN_FREE_MB = 100
MIN_MEMORY_MB = 40


def versions() -> Iterator[str]:
    system = model = ""
    with suppress(OSError):
        system = platform.freedesktop_os_release()["PRETTY_NAME"]
    with suppress(OSError):
        model = Path("/proc/device-tree/model").read_text(errors="replace").rstrip("\0")
    yield f"Theremin.AI {metadata.version('theremin-ai')}, Python {platform.python_version()}"
    yield ", ".join(
        filter(None, (model, platform.machine(), system, f"kernel {platform.release()}"))
    )
    installed = []
    for package in PACKAGES.split():
        with suppress(metadata.PackageNotFoundError):
            installed.append(f"{package} {metadata.version(package)}")
    yield ", ".join(installed)


def permissions() -> Finding:
    """Checks that the playing account (the service's, or else ours) may open the devices."""
    on_box = app_paths() == BOX
    nodes = [node for pattern in NODES for node in DEV.glob(pattern) if node.exists()]
    try:
        shut = [n for n in nodes if not (_service_may(n, 0o6) if on_box else os.access(n, 0o6))]
        unreadable = on_box and os.path.exists(BOX.config) and not _service_may(BOX.config, 0o4)
        groups = sorted({grp.getgrgid(node.stat().st_gid).gr_name for node in shut} - {"root"})
    except KeyError:
        return problem("permissions", "An account or group is missing. Run `sudo ./install.sh`.")
    if groups:
        account, then = (NAME, "restart the service") if on_box else ("$USER", "log in again")
        return problem(
            "permissions",
            f"Devices of the group {' and '.join(groups)} cannot be opened. "
            f"Run `sudo usermod -aG {','.join(groups)} {account}`, and {then}.",
        )
    if unreadable:
        return problem(
            "permissions",
            f"The service cannot read its settings. Run `sudo chmod a+r {BOX.config}`.",
        )
    return ok("permissions", f"{len(nodes) - len(shut)} of {len(nodes)} device files may be opened")


def stored_state() -> Iterator[Finding]:
    folder = app_paths().state_folder
    if os.path.exists(folder) and not os.access(folder, os.R_OK | os.X_OK):
        yield note("stored state", f"Not checked: this user may not read {folder}.")
        return
    saved = SavedState(app_paths())
    slots = saved.calibration, saved.reset_calibration, saved.choices, saved.last_good
    if damaged := [slot.damage for slot in slots if slot.damage]:
        yield from (problem("stored state", damage) for damage in damaged)
    elif saved.calibration.value:
        yield ok("stored state", "calibrated")
    else:
        yield note(
            "stored state",
            "Not calibrated, so the field is the settings'. Run `theremin calibrate`.",
        )


def disk() -> Finding:
    state = app_paths().state_folder
    folder = next(folder for folder in (state, *state.parents) if os.path.exists(folder))
    free_mb = shutil.disk_usage(folder).free // 10**6
    if os.statvfs(folder).f_flag & os.ST_RDONLY:
        return problem(
            "disk", f"{folder} is read-only, so nothing is remembered. Check the SD card."
        )
    if free_mb < MIN_FREE_MB:
        return problem("disk", f"Only {free_mb} MB is free. Remove takes from {app_paths().takes}.")
    return ok("disk", f"{free_mb} MB free")


def memory() -> Finding:
    sizes_mb = memory_mb()
    message = f"{sizes_mb['MemAvailable']:.0f} of {sizes_mb['MemTotal']:.0f} MB available"
    if sizes_mb.get("CmaTotal"):
        message += f", and {sizes_mb['CmaTotal']:.0f} MB reserved for the camera and the display"
    if sizes_mb["MemAvailable"] < MIN_MEMORY_MB:
        return note("memory", f"Only {message}. Close other programs, or use the Lite system.")
    return ok("memory", message)


def governor(service_runs: bool) -> Finding:
    names = ", ".join(governors())
    if service_runs and names not in ("", "performance"):
        return note(
            "CPU governor",
            f"{names}, which slows the clock between frames. Something has changed it since the "
            "service set performance. Run `sudo systemctl restart theremin`.",
        )
    return ok("CPU governor", names or "none: the clock is fixed")


def board() -> Finding:
    subject, now = "power, heat", health()
    flags = now.throttling.since_boot + now.throttling.now if now.throttling else ()
    hint = "Add a heat sink or a fan, and let air into the case."
    if UNDER_VOLTAGE in flags:
        return problem(subject, f"{now}. Use the Pi's own power supply, and a short, thick cable.")
    if now.throttling and (now.throttling.now or (now.temperature_c or 0) >= HOT_C):
        return problem(subject, f"{now}. {hint}")
    return note(subject, f"{now}. {hint}") if flags else ok(subject, str(now))


def _service_may(path: Path, access: int) -> bool:
    account, status = pwd.getpwnam(NAME), path.stat()
    in_group = status.st_gid in os.getgrouplist(NAME, account.pw_gid)
    shift = 6 if status.st_uid == account.pw_uid else 3 if in_group else 0
    return status.st_mode >> shift & access == access
