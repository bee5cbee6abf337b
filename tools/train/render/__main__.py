"""Render hand sprites for training into CACHE/rendered. Run it again to resume."""

import argparse
import sys
from pathlib import Path

from .sprites import write_sprites


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.train.render", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with mesh_makehuman and rooms_*")
    parser.add_argument("cache", type=Path, help="the folder for prepared training data")
    parser.add_argument("--count", type=int, default=14000, help="sprites (default: %(default)s)")
    arguments = parser.parse_args()
    if not (arguments.data / "mesh_makehuman").is_dir():
        sys.exit(f"{arguments.data} has no mesh_makehuman. Name the folder that holds it.")
    try:
        write_sprites(arguments.data, arguments.cache / "rendered", arguments.count)
    except (OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
