"""An arm64 Python with our wheels in one folder, run under QEMU with a counting plugin."""

import os
import shutil
import subprocess
from collections import defaultdict
from importlib.resources import files
from pathlib import Path

from appliance.errors import ThereminError
from tools.bench.arm.boards import Board

HERE = Path(__file__).parent
REPOSITORY = HERE.parents[2]
PYTHON = "3.11"  # Bookworm's


class Emulator:
    def __init__(self, folder: Path) -> None:
        """Fetches what the folder lacks."""
        for program in ("qemu-aarch64", "mmdebstrap", "gcc", "uv"):
            if not shutil.which(program):
                raise ThereminError(
                    f"There is no {program}. Install it as docs/benchmarks.md says."
                )
        folder = folder.resolve()
        folder.mkdir(parents=True, exist_ok=True)
        self._root, self._site, self._plugin = (folder / n for n in ("root", "site", "counter.so"))
        if not self._root.exists():
            mirror = _run("apt-get", "indextargets", "--format=$(REPO_URI)", "Label: Debian")
            draft = folder / "draft"
            shutil.rmtree(draft, ignore_errors=True)
            _run(
                *("mmdebstrap", "--variant=extract", "--arch=arm64"),
                *("--include=python3,libstdc++6", "bookworm", draft, *mirror.split()[:1]),
            )
            draft.rename(self._root)
        _run(
            *("uv", "pip", "install", "--no-deps", "--only-binary=:all:", "--target", self._site),
            *("--python-version", PYTHON, "--python-platform", "aarch64-manylinux_2_36"),
            *("--requirements", HERE / "wheels.txt"),
        )
        _run("gcc", "-shared", "-fPIC", "-O2", "-o", self._plugin, HERE / "counter.c")
        # The guest does not see the host's installation, which gives the models this name.
        models = str(files("theremin_models"))
        shutil.copytree(models, self._site / "theremin_models", dirs_exist_ok=True)

    def count(self, board: Board, *arguments: Path) -> dict[str, list[int]]:
        """Run the guest. Gives the instructions of each of its pieces of work, by label."""
        # QEMU 7.2 would show the host's x86 cpuinfo, on which the runtime crashes.
        (self._root / "proc").mkdir(exist_ok=True)
        (self._root / "proc" / "cpuinfo").write_text(
            "".join(
                f"processor\t: {core}\nCPU implementer\t: 0x41\nCPU architecture: 8\n"
                f"CPU variant\t: 0x0\nCPU part\t: {board.part:#x}\nCPU revision\t: 0\n\n"
                for core in range(os.cpu_count() or 1)
            )
        )
        variables = {
            "PYTHONPATH": f"{REPOSITORY}:{self._site}",
            "PYTHONHASHSEED": "0",
            "OPENBLAS_NUM_THREADS": "1",
            "PATH": os.environ["PATH"],
        }
        output = _run(
            *("qemu-aarch64", "-cpu", board.cpu, "-plugin", self._plugin, "-L", self._root),
            *(self._root / f"usr/bin/python{PYTHON}", "-m", "tools.bench.arm.guest", *arguments),
            variables=variables,
        )
        return read_counts(output)


def read_counts(output: str) -> dict[str, list[int]]:
    """Each piece of work leaves three lines: the count before, the count after, and its label."""
    lines, counts = output.splitlines(), defaultdict(list)
    for before, after, label in zip(lines[::3], lines[1::3], lines[2::3], strict=True):
        counts[label].append(int(after) - int(before))
    return dict(counts)


def _run(*command: object, variables: dict[str, str] | None = None) -> str:
    done = subprocess.run(list(map(str, command)), env=variables, capture_output=True, text=True)
    if done.returncode:
        last_lines = "\n".join(done.stderr.splitlines()[-5:])
        raise ThereminError(f"{command[0]} ended with status {done.returncode}:\n{last_lines}")
    return done.stdout
