"""The network on a Coral where there is one, and else on the CPU."""

import os
import threading
import time

from appliance.devices.coral.bus import CoralDevice, find_coral
from appliance.devices.coral.compiled_model import read_compiled
from appliance.devices.coral.process import CoralProcess
from appliance.errors import ThereminError
from appliance.settings.schema import Vision
from appliance.storage.atomic import FileStamp, stamp
from appliance.storage.paths import app_paths
from appliance.vision.detection.network import Logits, Network, pixels_for
from appliance.vision.frame import Picture

SCAN_EVERY_S = 1.0
# After this many failures in a row, it tries again only after a replug or a new model file.
TRIES = 3
STEADY_S = 60.0  # a Coral that worked for this long has its failures forgotten
EXIT_TIMEOUT_S = 1.0
_ABSENT, _STARTING = "no Coral is plugged in", "the Coral is starting"


class CoralOrCpuNetwork:
    """Uses the CPU until a background thread has started a Coral, and again if that fails."""

    def __init__(self, settings: Vision) -> None:
        self._cpu = Network(settings.model)
        self._path = app_paths().config_folder / os.path.expanduser(settings.coral_model)
        self._coral: CoralProcess | None = None
        self._bus = ""
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._supervise, name="coral", daemon=True)
        self._reason = "vision.coral_model is empty"
        if settings.coral_model:
            self._reason = _STARTING if find_coral() else _ABSENT
            self._thread.start()

    @property
    def where(self) -> str:
        coral = self._coral
        return f"Coral, {self._bus}" if coral and coral.working else f"CPU: {self._reason}"

    def __call__(self, bgr: Picture) -> Logits:
        pixels, coral = pixels_for(bgr), self._coral
        cells = coral.ask(pixels) if coral else None
        return self._cpu.logits(self._cpu.cells(pixels) if cells is None else cells, bgr)

    def close(self) -> None:
        self._closed.set()
        if coral := self._coral:
            coral.kill()
        if self._thread.is_alive():
            self._thread.join(EXIT_TIMEOUT_S)

    def _supervise(self) -> None:
        failures, seen = 0, self._scan()
        while not self._closed.is_set():
            device, _ = seen
            tried = device is not None and failures < TRIES
            if device is None:
                self._reason = _ABSENT
            elif tried:
                failures = 0 if self._run(device) > STEADY_S else failures + 1
            self._closed.wait(SCAN_EVERY_S)
            before, seen = seen, self._scan()
            # Starting a USB Coral makes it reconnect, which must not count as a replug.
            if seen[1] != before[1] or (seen[0] != before[0] and not tried):
                failures = 0

    def _scan(self) -> tuple[CoralDevice | None, FileStamp | None]:
        return find_coral(), stamp(self._path)

    def _run(self, device: CoralDevice) -> float:
        """Runs the Coral until it fails. Returns the seconds for which it worked."""
        try:
            coral = CoralProcess(read_compiled(self._path, self._cpu.content))
        except ThereminError as error:
            self._reason = str(error)
            return 0
        except OSError as error:
            self._reason = f"cannot run {self._path} on the Coral: {error.strerror}."
            return 0
        self._coral, self._bus, self._reason = coral, device.bus, _STARTING
        if self._closed.is_set():  # `close` may have run just before `_coral` was set
            coral.kill()
        coral.start()
        self._reason, started_s = "the Coral has stopped", time.monotonic()
        self._reason = coral.wait()
        return time.monotonic() - started_s
