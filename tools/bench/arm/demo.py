"""`theremin demo` on an emulated Cortex-A53: `python -m tools.bench.arm.demo FOLDER`."""

from contextlib import chdir
from pathlib import Path

import click
import numpy as np
import soundfile

from appliance.cli.demo import WAV
from appliance.demo.melody import NOTES
from appliance.settings.schema import Settings
from tools.bench import command
from tools.bench.arm.boards import BOARDS
from tools.bench.arm.emulator import PYTHONS, REPOSITORY, System, read_pins
from tools.bench.figures import Figure
from tools.bench.rendered.hearing import hear

MOST_CENTS = 20  # as tests/demo/test_demo.py allows
GUEST = """
import platform, numpy
from appliance.cli.main import main
print(platform.machine(), "Python", platform.python_version(), "numpy", numpy.__version__)
main()
"""


@click.command()
@click.argument("folder", type=command.KEPT_FOLDER)
@click.option(
    "--release",
    "releases",
    multiple=True,
    type=click.Choice(list(PYTHONS)),
    default=list(PYTHONS),
    help="Only this Debian release.",
)
def main(folder: Path, releases: tuple[str, ...]) -> None:
    """Run the demo on each release's own Python and numpy, with the libraries that the box pins.

    FOLDER keeps the arm64 systems and the recordings. Exits with 1 if a note is out of tune.
    """
    # pyalsaaudio has no wheel, and the demo does not import it.
    pins = [
        pin for pin in read_pins(REPOSITORY / "systemd/requirements.txt") if "pyalsa" not in pin
    ]
    figures = []
    for release in releases:
        system = System(folder / release, release, ["python3-numpy"], pins)
        with chdir(folder / release):
            WAV.unlink(missing_ok=True)
            print(system.python(BOARDS[0], "-c", GUEST, "demo"), end="")
            heard = hear(soundfile.read(WAV, dtype="float32")[0], Settings())
        errors = [heard.note_cents(n.start_s + 0.1, n.end_s - 0.1) - n.cents for n in NOTES]
        figures.append(Figure(f"{release}_worst_note_cents", np.abs(errors).max(), most=MOST_CENTS))
        print(figures[-1], flush=True)
    raise SystemExit(not all(figure.holds for figure in figures))


if __name__ == "__main__":
    command.run(main)
