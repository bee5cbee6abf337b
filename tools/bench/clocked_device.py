"""An ALSA device with a real clock, and no sound card: a private PulseAudio null sink.

ALSA's own `null` and `file` devices take samples at any speed, and so can never underrun.
"""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from appliance.errors import ThereminError
from appliance.system.priority import ask_for_real_time

DEVICE = "pulse"
MONITOR = "rig.monitor"  # what `parec -d` records
RATE_HZ = 48000
PRIORITY = 45  # above the instrument's, since real hardware is not slowed by its load


@contextmanager
def clocked_device() -> Iterator[dict[str, str]]:
    """Gives the environment variables under which `DEVICE` is this sink."""
    with tempfile.TemporaryDirectory() as folder:
        variables = {"PULSE_SERVER": f"unix:{folder}/socket"}
        private = os.environ | variables | {"HOME": folder, "XDG_RUNTIME_DIR": folder}
        command = [
            *("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--realtime=no"),
            *("-L", f"module-null-sink sink_name=rig rate={RATE_HZ} norewinds=1"),
            *("-L", f"module-native-protocol-unix socket={folder}/socket auth-anonymous=1"),
        ]
        try:
            server = subprocess.Popen(
                command,
                env=private,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # it must outlast the fade that follows Ctrl-C
                preexec_fn=partial(ask_for_real_time, PRIORITY),  # type: ignore[arg-type]
            )
        except FileNotFoundError as error:
            raise ThereminError(
                "No PulseAudio. Install pulseaudio, pulseaudio-utils and libasound2-plugins."
            ) from error
        try:
            while subprocess.run(["pactl", "info"], env=private, capture_output=True).returncode:
                if server.poll() is not None:
                    raise ThereminError(f"PulseAudio did not start. Try: {shlex.join(command)}")
                time.sleep(0.05)
            yield variables
        finally:
            server.kill()
            server.wait()
