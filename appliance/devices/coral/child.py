"""The child process that holds the Coral, whose library aborts or segfaults on errors.

It reads the model from its socket, and answers with a line: empty when ready, or else the reason
for failing. From then on it repeatedly reads an input tensor and writes an output tensor.
"""

import os
import resource
import socket
from typing import Any

import numpy as np

NICENESS = 5  # the same as the CPU network's thread, so that the tracker comes first


def main(connection: socket.socket, model_bytes: int) -> None:
    try:
        _serve(connection, model_bytes)
    finally:
        os._exit(1)  # the library's destructors talk to a Coral that may be gone, and could hang


def _serve(connection: socket.socket, model_bytes: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # or every unplugging would dump core
    os.nice(max(0, NICENESS - os.nice(0)))
    reader = connection.makefile("rb")
    model = reader.read(model_bytes)
    try:
        interpreter = _interpreter(model)
        interpreter.allocate_tensors()
        (given,), (made,) = interpreter.get_input_details(), interpreter.get_output_details()
        blank = np.zeros(given["shape"], np.uint8)
        interpreter.set_tensor(given["index"], blank)
        interpreter.invoke()  # the first run is slow: it sends the model to the Coral
    except (OSError, ValueError, RuntimeError, SystemError) as error:
        connection.sendall(_reason(error).encode(errors="replace") + b"\n")
        return
    connection.sendall(b"\n")
    while len(pixels := reader.read(blank.size)) == blank.size:
        interpreter.set_tensor(given["index"], np.frombuffer(pixels, np.uint8).reshape(blank.shape))
        interpreter.invoke()
        connection.sendall(interpreter.get_tensor(made["index"]).tobytes())


def _interpreter(model: bytes) -> Any:
    try:
        # Google's pycoral brings a runtime that matches libedgetpu. PyPI's `pycoral` is unrelated.
        from pycoral.utils.edgetpu import make_interpreter
    except ImportError:
        from appliance.vision.runtime import Interpreter, load_delegate

        delegate = load_delegate("libedgetpu.so.1")
        return Interpreter(model_content=model, experimental_delegates=[delegate], num_threads=1)
    return make_interpreter(model)


def _reason(error: Exception) -> str:
    cause = " ".join(str(error).split())[:200].rstrip(".")
    if isinstance(error, OSError):
        return f"the Coral's library cannot be loaded ({cause}). Run `sudo ./install.sh --coral`."
    if "Failed to load delegate" in cause:
        return (
            "the Coral cannot be opened. Close other programs that use it, and check that this "
            "user is in the plugdev group (USB) or may open /dev/apex_0 (PCIe)."
        )
    return f"the Coral refused the model ({cause}). Check that libedgetpu matches the runtime."
