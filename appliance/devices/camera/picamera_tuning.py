"""Opens a Pi camera with its usual tuning, less the adaptive contrast.

That bends the tone curve as hands come and go, which shifts their soft edges. No control turns it
off: only the tuning file does.
"""

import json
import os
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

TUNING_VARIABLE = "LIBCAMERA_RPI_TUNING_FILE"


def open_with_fixed_contrast(number: int) -> Any:
    from picamera2 import Picamera2

    owners = os.environ.get(TUNING_VARIABLE)
    tuning = _tuning(Picamera2, owners, Picamera2.global_camera_info()[number]["Model"])
    with ExitStack() as stack:
        path = _written(tuning, stack) if tuning else None
        if path is None:
            return Picamera2(number)
        try:
            # libcamera reads the file as its camera manager starts, and listing the cameras has
            # started one already. picamera2's own IMX708 helper restarts it in the same way.
            os.environ[TUNING_VARIABLE] = path
            Picamera2._cm.reset()
            return Picamera2(number, tuning=path)
        finally:  # the next manager would find no camera, with a file that has gone
            del os.environ[TUNING_VARIABLE]
            os.environ.update({TUNING_VARIABLE: owners} if owners else {})


def _written(tuning: dict[str, Any], stack: ExitStack) -> str | None:
    """None on a full disk, where playing with the usual tuning is better than not playing."""
    with suppress(OSError):
        path = Path(stack.enter_context(TemporaryDirectory()), "tuning.json")
        path.write_text(json.dumps(tuning))
        return str(path)
    return None


def _tuning(library: Any, owners: str | None, model: str) -> dict[str, Any] | None:
    """None where it is not known which file libcamera takes, or that has no adaptive contrast."""

    def load(name: str) -> Any:
        with suppress(RuntimeError, ValueError):  # no such file, or one that is YAML and not JSON
            return library.load_tuning_file(name)

    # Whether a sensor is the monochrome kind, with a file of its own, shows only once it is open.
    if not owners and load(f"{model}_mono.json"):
        return None
    if tuning := load(owners or f"{model}.json"):
        with suppress(KeyError, StopIteration):
            library.find_tuning_algo(tuning, "rpi.contrast")["ce_enable"] = 0
            return tuning
    return None
