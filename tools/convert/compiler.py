"""Run Google's `edgetpu_compiler`, and believe only what its report and its output both say."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from appliance.errors import ThereminError
from tools.convert.rules import COMPILED, review

MAPPED_STATUS = "Mapped to Edge TPU"
_ROW = re.compile(r"^([A-Z][A-Z0-9_]+) +(\d+) +(\S.*?)\s*$", re.MULTILINE)
_CURE = "Use compiler 16.0 on x86-64 Linux; see docs/training.md."


@dataclass(frozen=True)
class Compiled:
    content: bytes
    mapped_count: int
    left_on_cpu: list[str]  # each with the compiler's reason


def last_words(output: str) -> str:
    """A failed program's first error, or else its last line."""
    lines = output.strip().splitlines() or ["no message"]
    return next((line for line in lines if "error" in line.lower()), lines[-1]).strip().rstrip(".")


def compile_model(content: bytes) -> Compiled:
    with tempfile.TemporaryDirectory() as folder:
        model, result = Path(folder, "model.tflite"), Path(folder, "model_edgetpu.tflite")
        model.write_bytes(content)
        report = _run(["edgetpu_compiler", "--show_operations", "--out_dir", folder, str(model)])
        compiled = result.read_bytes() if result.exists() else b""
    rows = _ROW.findall(report)
    if not rows:
        raise ThereminError(f"edgetpu_compiler gave no report: {last_words(report)}. {_CURE}")
    mapped_count = sum(int(count) for _, count, status in rows if status == MAPPED_STATUS)
    left = [f"{count} {name}: {status}" for name, count, status in rows if status != MAPPED_STATUS]
    if mapped_count == 0:
        raise ThereminError(f"edgetpu_compiler mapped no operation ({left[0]}). {_CURE}")
    if not compiled or COMPILED not in review(compiled, Path(result.name)).operations:
        raise ThereminError(f"edgetpu_compiler wrote no model for the Edge TPU. {_CURE}")
    return Compiled(compiled, mapped_count, left)


def _run(command: list[str]) -> str:
    try:
        done = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        )
    except FileNotFoundError:
        raise ThereminError(
            "edgetpu_compiler is not installed. Get it for x86-64 Linux as "
            "coral.ai/docs/edgetpu/compiler or docs/training.md describes, then run this again."
        ) from None
    except OSError as error:
        raise ThereminError(f"edgetpu_compiler cannot start: {error.strerror}. {_CURE}") from None
    if done.returncode != 0:
        raise ThereminError(f"edgetpu_compiler failed: {last_words(done.stdout)}. {_CURE}")
    return done.stdout
