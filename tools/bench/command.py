"""What the benchmarks' command lines share."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import click

from appliance.errors import ThereminError

THEREMIN = sys.executable, "-m", "appliance"
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
KEPT_FOLDER = click.Path(file_okay=False, path_type=Path)  # made on first use


def plot_path(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    """Refuse now what would fail after minutes of measuring."""
    if path and not (path.suffix in (".png", ".svg") and path.parent.is_dir()):
        raise click.BadParameter("name a .png or .svg file in a folder that exists")
    return path


plot_option = click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=plot_path,
    help="Draw the curves into this PNG or SVG file.",
)


def output_of(*argv: object, cwd: Path | None = None, env: dict[str, str] | None = None) -> str:
    """Run a program that must succeed, and return what it prints."""
    done = subprocess.run(list(map(str, argv)), cwd=cwd, env=env, capture_output=True, text=True)
    if done.returncode:
        last_lines = "\n".join(done.stderr.splitlines()[-10:])
        raise ThereminError(f"{argv[0]} ended with status {done.returncode}:\n{last_lines}")
    return done.stdout


def cached(path: Path, make: Callable[[Path], object]) -> Path:
    """Make the file on first use. A draft keeps an interrupted one from being used later."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        make(draft := path.with_name(f"draft_{path.name}"))
        draft.replace(path)
    return path


def run(main: click.Command) -> None:
    try:
        main()
    except ThereminError as error:
        raise SystemExit(str(error)) from error
