"""Google's `pycoral.utils.edgetpu` over the CPU runtime. Tests copy it into a package.

Files in the working directory tell it to crash, abort, hang or raise.
"""

import ctypes
import os
import time
from pathlib import Path

from appliance.vision.runtime import Interpreter

with open("children", "a") as children:
    print(os.getpid(), file=children)


def _fail_if_told(stage):
    fault = Path(stage).read_text() if Path(stage).exists() else ""
    if fault == "segfault":
        ctypes.string_at(0)
    elif fault == "abort":
        os.abort()
    elif fault == "hang":
        time.sleep(600)
    elif fault == "raise":
        raise RuntimeError("Encountered unresolved custom op: edgetpu-custom-op.\nNode 0 failed.")


class _Interpreter(Interpreter):
    def invoke(self):
        _fail_if_told("invoking")
        super().invoke()
        with open("runs", "a") as runs:
            runs.write(".")


def make_interpreter(model_path_or_content, device=None):
    _fail_if_told("starting")
    return _Interpreter(model_content=model_path_or_content)
