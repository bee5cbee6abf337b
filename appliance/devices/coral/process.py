"""The parent's side of the Coral's process, whose crashes and hangs cannot reach the caller."""

import math
import signal
import socket
import threading
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from appliance.system.child_process import ChildProcess
from appliance.vision.detection.network import OUTPUT_SHAPE

START_S, ANSWER_S = 60.0, 0.5


class CoralProcess:
    """One run of the Coral's process. The kernel kills it when the creating thread ends."""

    def __init__(self, model: bytes) -> None:
        self.working = False
        self._model = model
        self._reason = ""
        self._asking = threading.Lock()
        self._socket, far_end = socket.socketpair()
        self._reader = self._socket.makefile("rb")
        target = "appliance.devices.coral.child:main"
        with far_end:
            self._child = ChildProcess("coral", target, far_end, len(model), own_group=True)

    def start(self) -> None:
        """Waits until it is `working`, or has failed."""
        self._socket.settimeout(START_S)
        try:
            self._socket.sendall(self._model)
            answer = self._reader.readline()
        except TimeoutError:
            answer = b"the Coral did not start in time. Plug it in again."
        except OSError:  # it died with the model unread
            answer = b""
        self.working = answer == b"\n"
        if not self.working:
            self._reason = answer.decode().strip()
            self._end()

    def ask(self, pixels: NDArray[np.uint8]) -> NDArray[np.int8] | None:
        """Runs the network. Returns None on a failure or a time-out, which ends the process."""
        if not self.working:
            return None
        with self._asking, suppress(OSError, ValueError):
            try:
                self._socket.settimeout(ANSWER_S)
                self._socket.sendall(pixels.tobytes())
                cells = self._reader.read(math.prod(OUTPUT_SHAPE))
            except TimeoutError:
                self._reason = "the Coral stopped answering. Plug it in again."
            else:
                return np.frombuffer(cells, np.int8).reshape(OUTPUT_SHAPE)  # raises if cut short
        self._end()
        return None

    def kill(self) -> None:
        self._child.kill()

    def _end(self) -> None:
        self.working = False
        if self._reason:  # otherwise it is already dying, and its exit status will say why
            self.kill()

    def wait(self) -> str:
        """Waits for the process to end, and returns the reason."""
        code = self._child.wait()
        self.working = False
        with self._asking:
            self._reader.close()
            self._socket.close()
        if self._reason:
            return self._reason
        if code == -signal.SIGSEGV:
            return (
                "the Coral's library crashed, as it does with a runtime that it was not built "
                "for. Install a matching libedgetpu; see docs/box.md."
            )
        how = self._child.exit_reason
        return f"the Coral's process ended ({how}). Check its cable and the power supply."
