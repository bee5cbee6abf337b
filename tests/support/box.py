"""`theremin serve` as real processes, with a fake Pi camera and a clocked card that unplugs."""

import json
import os
import socket
import subprocess
from contextlib import suppress

import numpy as np

from appliance.service.control.client import NotRunning, connected
from appliance.storage.atomic import write_durably
from appliance.storage.paths import app_paths
from tests.support.audio_analysis import CEILING
from tests.support.audio_capture import cents_of_cycles
from tests.support.paths import FAKES, REPOSITORY
from tests.support.processes import THEREMIN, until
from tests.support.stage import Hand

NOTE = Hand(0.2, 0.17), Hand(0.62, 0.2)
# A long period keeps underruns out of the way.
SETTINGS = '[sound]\ndevice = "pulse"\nperiod_frames = 2048\n'


class Box:
    """One service under test, with controls for its camera, card, settings and power."""

    def __init__(self, listener, folder):
        self.listener, self.process, self._log = listener, None, folder / "log"
        self._camera, self._told = folder / "camera.json", {}
        self._card, self._module = app_paths().state_folder.parent / "card", None
        self._systemd = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        self._systemd.bind("")
        self.environment = {
            "PYTHONPATH": f"{FAKES / 'rig'}:{REPOSITORY}",
            "RIG_CAMERA": str(self._camera),
            "PULSE_SERVER": f"unix:{self._card}",
            "NOTIFY_SOCKET": "@" + self._systemd.getsockname()[1:].decode(),
        }
        self.camera(present=True, hung=False, hands=NOTE)
        self.plug_card()
        self.write_settings()
        # As after a restart, since the chime would spoil a reading of the pitch.
        self.chimed = app_paths().runtime_folder / "chimed"
        write_durably(self.chimed, b"")

    def close(self):
        self._systemd.close()

    def start(self, **options):
        command = [THEREMIN, "serve"]
        # Through a pipe, as to the journal, so that a limit on files does not reach it.
        with self._log.open("ab") as log:
            journal = self.listener.start(["cat"], stdin=subprocess.PIPE, stdout=log)
        self.process = self.listener.start(
            command, self.environment, stderr=journal.stdin, **options
        )
        self.until(lambda status: status.pid == self.process.pid)
        return self

    def pull_the_plug(self):
        os.killpg(self.process.pid, 9)
        self.process.wait()

    def camera(self, **told):
        self._told |= told
        write_durably(self._camera, json.dumps(self._told).encode())

    def plug_card(self):
        options = f"socket={self._card}", "auth-anonymous=1"
        self._module = self.listener.pactl("load-module", "module-native-protocol-unix", *options)

    def unplug_card(self):
        self.listener.pactl("unload-module", self._module)

    def write_settings(self, more=""):
        write_durably(app_paths().config, (SETTINGS + more).encode())

    @property
    def log(self):
        return self._log.read_text()

    def notices(self):
        """What systemd was told since the last call."""
        told = []
        with suppress(BlockingIOError):
            while True:
                told += self._systemd.recv(4096).decode().splitlines()
        return told

    def status(self):
        with connected() as client:
            return client.status()

    def until(self, condition):
        def holds():
            assert self.process.poll() is None, self.log
            with suppress(NotRunning):
                return condition(self.status())

        until(holds, 0.05)
        return self.status()

    def until_fault(self, part):
        """Waits for a fault, in the status and in the log, and returns its message."""
        message = []

        def noted(status):
            message.extend(fault.message for fault in status.faults if fault.part == part)
            return message

        self.until(noted)
        until(lambda: f"Fault, {part.value}: {message[0].splitlines()[0]}" in self.log)
        return message[0]

    def until_sounding(self, level=CEILING):
        """The pitch that is heard, in cents from A4."""
        self.until(lambda status: status.state == "playing")
        until(lambda: 0.9 * level < self.listener.level() < 1.01 * level)
        return self.pitch_cents(level)

    def until_silent(self):
        until(lambda: self.listener.level() == 0)

    def pitch_cents(self, level=CEILING):
        cycles = cents_of_cycles(self.listener.recorded_after(0.3)[-12000:], 0.5 * level)
        return float(np.median(cycles))
