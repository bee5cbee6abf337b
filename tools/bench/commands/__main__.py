"""`python -m tools.bench.commands FOLDER [PART]...`"""

import os
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tools.bench import command
from tools.bench.commands import files, gestures, live
from tools.bench.commands.inputs import Inputs

PARTS = {
    "videos": files.videos,
    "presets": files.presets,
    "pictures": files.pictures,
    "gestures": gestures.commands,
    "watching": live.watching,
    "live": live.commands,
}


@click.command()
@click.argument("folder", type=command.KEPT_FOLDER)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(folder: Path, parts: tuple[str, ...]) -> None:
    """Time the commands of these parts, by default all. FOLDER keeps their inputs."""
    inputs = Inputs(folder)
    print("| Command | Input | Seconds | CPU seconds |\n|---|---|---|---|")
    for part in parts or PARTS:
        with TemporaryDirectory() as scratch, chdir(scratch):
            os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_STATE_HOME"] = scratch
            PARTS[part](inputs)


if __name__ == "__main__":
    command.run(main)
