"""An arm64 Python with our wheels in one folder, run under QEMU, which can count its work."""

import os
import shutil
from collections import defaultdict
from importlib.resources import files
from pathlib import Path

from appliance.errors import ThereminError
from tools.bench.arm.boards import Board
from tools.bench.command import output_of

HERE = Path(__file__).parent
REPOSITORY = HERE.parents[2]
LIBRARIES = "/usr/lib/aarch64-linux-gnu"
PYTHONS = {"bookworm": "3.11", "trixie": "3.13"}


class System:
    """A Debian release for arm64, unpacked but not set up, which is enough to run its Python."""

    def __init__(self, folder: Path, release: str, packages: list[str], pins: list[str]) -> None:
        """Fetches what the folder lacks."""
        for program in ("qemu-aarch64", "mmdebstrap", "gcc", "uv"):
            if not shutil.which(program):
                raise ThereminError(
                    f"There is no {program}. Install it as docs/benchmarks.md says."
                )
        folder = folder.resolve()
        folder.mkdir(parents=True, exist_ok=True)
        self._root, self._site, self._python = folder / "root", folder / "site", PYTHONS[release]
        if not self._root.exists():
            mirror = output_of("apt-get", "indextargets", "--format=$(REPO_URI)", "Label: Debian")
            draft = folder / "draft"
            shutil.rmtree(draft, ignore_errors=True)
            output_of(
                *("mmdebstrap", "--variant=extract", "--arch=arm64"),
                *("--include", ",".join(["python3", "libstdc++6", *packages])),
                *(release, draft, *mirror.split()[:1]),
            )
            if not (draft / "lib").exists():
                (draft / "lib").symlink_to("usr/lib")
            draft.rename(self._root)
        output_of(
            *("uv", "pip", "install", "--no-deps", "--only-binary=:all:", "--target", self._site),
            *("--python-version", self._python, "--python-platform", "aarch64-manylinux_2_36"),
            *pins,
        )
        # The guest does not see the host's installation, which gives the models this name.
        models = str(files("theremin_models"))
        shutil.copytree(models, self._site / "theremin_models", dirs_exist_ok=True)

    def python(self, board: Board, *arguments: object, plugin: Path | None = None) -> str:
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
            "PYTHONNOUSERSITE": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "PATH": os.environ["PATH"],
            # Setting the packages up would have linked these to where Debian's numpy looks.
            "QEMU_SET_ENV": f"LD_LIBRARY_PATH={LIBRARIES}/blas:{LIBRARIES}/lapack",
        }
        return output_of(
            *("qemu-aarch64", "-cpu", board.cpu, *(("-plugin", plugin) if plugin else ())),
            *("-L", self._root, self._root / f"usr/bin/python{self._python}", *arguments),
            env=variables,
        )


class Emulator:
    def __init__(self, folder: Path) -> None:
        self._system = System(folder, "bookworm", [], read_pins(HERE / "wheels.txt"))
        self._plugin = folder.resolve() / "counter.so"
        output_of("gcc", "-shared", "-fPIC", "-O2", "-o", self._plugin, HERE / "counter.c")

    def count(self, board: Board, *arguments: Path) -> dict[str, list[int]]:
        """Run the guest. Gives the instructions of each of its pieces of work, by label."""
        guest = "-m", "tools.bench.arm.guest", *arguments
        return read_counts(self._system.python(board, *guest, plugin=self._plugin))


def read_pins(requirements: Path) -> list[str]:
    return [line for line in requirements.read_text().splitlines() if not line.startswith("#")]


def read_counts(output: str) -> dict[str, list[int]]:
    """Each piece of work leaves three lines: the count before, the count after, and its label."""
    lines, counts = output.splitlines(), defaultdict(list)
    for before, after, label in zip(lines[::3], lines[1::3], lines[2::3], strict=True):
        counts[label].append(int(after) - int(before))
    return dict(counts)
