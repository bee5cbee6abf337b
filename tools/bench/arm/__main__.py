"""`python -m tools.bench.arm FOLDER`"""

import math
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import click
import numpy as np

from appliance.demo.scene import Placing, film
from appliance.errors import ThereminError
from appliance.settings.schema import Settings
from tools.bench import command
from tools.bench.arm.boards import BOARDS
from tools.bench.arm.emulator import Emulator
from tools.bench.arm.guest import COUNTED_FRAMES, FPS, WARM_FRAMES
from tools.bench.arm.projection import (
    DETECTOR,
    LANDMARKS,
    OUR_MODELS,
    Counts,
    count_table,
    projection_table,
)

CPUS = {board.cpu: board for board in BOARDS}


@click.command()
@click.argument("folder", type=command.KEPT_FOLDER)
@click.option(
    "--cpu",
    "cpus",
    multiple=True,
    type=click.Choice(CPUS),
    default=tuple(CPUS),
    help="Emulate only this core. May be repeated.",
)
def main(folder: Path, cpus: tuple[str, ...]) -> None:
    """Count Arm instructions, and project times from them. FOLDER keeps the arm64 system."""
    package = find_spec("mediapipe")
    if package is None or package.origin is None:
        raise ThereminError(
            "This needs MediaPipe. Make its environment as docs/benchmarks.md says."
        )
    modules = Path(package.origin).with_name("modules")
    models = [next(modules.glob(f"*/{name}.tflite")) for name in (LANDMARKS, DETECTOR)]
    models += [Path(str(files("theremin_models") / f"{name}.tflite")) for name in OUR_MODELS]
    emulator, pictures = Emulator(folder), folder / "pictures.npy"
    frames = film(_playing, (WARM_FRAMES + COUNTED_FRAMES) / FPS, FPS)
    np.save(pictures, [frame.bgr for frame in frames])
    counts = {cpu: Counts.of(emulator.count(CPUS[cpu], pictures, *models)) for cpu in cpus}
    boards = {board: counts[board.cpu] for board in BOARDS if board.cpu in cpus}
    print(count_table(counts, Settings()), projection_table(boards, Settings()), sep="\n\n")


def _playing(time_s: float) -> Placing:
    """A glide with vibrato, and a swell, since hands that move are the dearer ones to follow."""
    vibrato = 0.005 * math.sin(math.tau * 6 * time_s)
    return Placing(edge_share=0.75 + 0.1 * time_s + vibrato, size=0.23 - 0.03 * time_s)


if __name__ == "__main__":
    command.run(main)
