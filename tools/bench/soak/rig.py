"""A running `theremin serve` whose sound is recorded, and whose devices can be unplugged."""

import math
import os
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from appliance.errors import ThereminError
from appliance.service.control.client import NotRunning, connected
from appliance.service.control.protocol import Status
from appliance.storage.paths import BOX, app_paths
from tools.bench.clocked_device import DEVICE, MONITOR, RATE_HZ, clocked_device
from tools.bench.command import THEREMIN
from tools.bench.looped import write_looped

BLOCK_FRAMES = 240
AUDIBLE = 10 ** (-70 / 20)
TIMEOUT_S = 30.0


class Rig:
    """Owns the service and the recorder, and knows when sound was last heard."""

    def __init__(self, stack: ExitStack, folder: Path, length_s: int, settings: str = "") -> None:
        if app_paths() == BOX:
            raise ThereminError("This would overwrite the box's own settings. Run it on a PC.")
        self.folder, self.camera = folder, folder / "camera.mp4"
        write_looped(self.camera, length_s, (640, 480))
        os.environ.update(stack.enter_context(clocked_device()))
        os.environ.update(XDG_CONFIG_HOME=str(folder), XDG_STATE_HOME=str(folder))
        self.peak, self.heard_s = 0.0, -math.inf
        self._stack, self._module = stack, b""
        self.plug_card()
        app_paths().config_folder.mkdir(exist_ok=True)
        self.write_settings(settings)
        # The chime of a first start would pass for a note, and sounds on through a mute.
        app_paths().runtime_folder.mkdir(parents=True, exist_ok=True)
        (app_paths().runtime_folder / "chimed").touch()
        record = ["parec", "-d", MONITOR, f"--rate={RATE_HZ}", "--channels=2", "--latency-msec=10"]
        self._recorder = self._start([*record, "--format=float32le"], stdout=subprocess.PIPE)
        threading.Thread(target=self._listen, daemon=True).start()
        self.service = self._start(
            [*THEREMIN, "serve"],
            env=os.environ | {"PULSE_SERVER": f"unix:{folder}/card"},
            stderr=stack.enter_context((folder / "log").open("wb")),
        )

    def write_settings(self, more: str) -> None:
        app_paths().config.write_text(
            f'camera.device = "{self.camera}"\nsound.device = "{DEVICE}"\n{more}\n'
        )

    def plug_card(self) -> None:
        plug = "module-native-protocol-unix", f"socket={self.folder}/card", "auth-anonymous=1"
        self._module = subprocess.check_output(["pactl", "load-module", *plug]).strip()

    def unplug_card(self) -> None:
        subprocess.run(["pactl", "unload-module", self._module], check=True)

    def status(self) -> Status:
        with connected() as client:
            return client.status()

    def processes(self) -> dict[str, int]:
        """Each child is known by a library that only it loads."""
        pid = self.service.pid
        found = {"supervisor": pid}
        marks = {"vision": "/cv2/", "audio": "alsaaudio", "outputs": "_cffi_backend"}
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with suppress(OSError):
                maps = Path(f"/proc/{child}/maps").read_text()
                found |= {name: int(child) for name, mark in marks.items() if mark in maps}
        return found

    def seconds_until(self, condition: Callable[[], object], what: str) -> float:
        began_s = time.monotonic()
        while self.service.poll() is None and time.monotonic() - began_s < TIMEOUT_S:
            with suppress(NotRunning):
                if condition():
                    return time.monotonic() - began_s
            time.sleep(0.02)
        raise ThereminError(f"Timed out waiting for {what}.\n{(self.folder / 'log').read_text()}")

    def seconds_to_sound(self) -> float:
        began_s = time.monotonic()
        return self.seconds_until(lambda: self.heard_s > began_s, "sound")

    def seconds_to_silence(self) -> float:
        began_s = time.monotonic()
        self.seconds_until(lambda: time.monotonic() - self.heard_s > 0.2, "a stuck note to end")
        return max(self.heard_s - began_s, 0)

    def _start(self, command: list[str], **options: object) -> subprocess.Popen[bytes]:
        process = self._stack.enter_context(subprocess.Popen(command, **options))  # type: ignore[call-overload]
        self._stack.callback(process.terminate)
        return process

    def _listen(self) -> None:
        with suppress(ValueError):  # closed at the end
            while self._recorder.stdout and (block := self._recorder.stdout.read(8 * BLOCK_FRAMES)):
                peak = float(np.abs(np.frombuffer(block, "<f4")).max())
                self.peak = max(self.peak, peak)
                self.heard_s = time.monotonic() if peak > AUDIBLE else self.heard_s
