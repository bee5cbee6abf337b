"""Runs the real command into a clocked ALSA device, and records what that device plays."""

import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import numpy as np

from tests.support.processes import THEREMIN, until
from tools.bench.clocked_device import DEVICE, MONITOR, RATE_HZ, clocked_device
from tools.bench.tones import rises


@contextmanager
def listening(folder):
    with clocked_device() as variables, ExitStack() as stack:
        yield Listener(folder / "heard.raw", os.environ | variables, stack)


class Listener:
    """Records what the clocked device plays, and starts processes that play on it."""

    def __init__(self, path, environment, stack):
        self._path, self._environment, self._stack = path, environment, stack
        record = ["parec", "-d", MONITOR, f"--rate={RATE_HZ}", "--channels=1", "--latency-msec=20"]
        self.start([*record, "--format=float32le"], stdout=stack.enter_context(path.open("wb")))
        self.recorded_after(0.01)

    def theremin(self, *arguments):
        command = [THEREMIN, *arguments]
        return self.start(
            [*command, "--set", f"sound.device={DEVICE}"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def recorded(self):
        return np.fromfile(self._path, "<f4")

    def recorded_after(self, more_s):
        wanted = len(self.recorded()) + more_s * RATE_HZ
        until(lambda: len(self.recorded()) >= wanted)
        return self.recorded()

    def level(self):
        """The peak of the last twentieth of a second."""
        return np.abs(self.recorded()[-RATE_HZ // 20 :]).max()

    def pactl(self, *arguments):
        return subprocess.check_output(["pactl", *arguments], env=self._environment).strip()

    def start(self, command, variables=None, **options):
        environment = self._environment | (variables or {})
        process = subprocess.Popen(command, env=environment, process_group=0, **options)
        self._stack.enter_context(process)
        self._stack.callback(_end_group, process.pid)
        return process


def _end_group(leader):
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


def cents_of_cycles(samples, quietest):
    """The pitch of each loud cycle, from A4. An underrun spoils only the cycles that it cuts."""
    crossings = rises(samples)
    loud = np.maximum.reduceat(samples, crossings.astype(int))[:-1] > quietest
    return 1200 * np.log2(RATE_HZ / np.diff(crossings)[loud] / 440)
