"""Check that the public data and its cache are where a command was told they are."""

from pathlib import Path

from appliance.errors import ThereminError
from tools.train.data import sources


def check_public(data: Path, cache: Path) -> None:
    """The loaders pass over missing folders, and would carry on with a fraction of the data."""
    for source in (*sources.HANDS, *sources.ROOMS, *sources.FACES, sources.TEXTURES):
        if not sources.pictures(data, source):
            raise ThereminError(
                f"{data} has no pictures in {source}/images. "
                "Name the data folder, assembled as docs/data.md describes."
            )
    for part in ("landmarks.json", "labels", "bodies", "rendered", "drawn"):
        if not (cache / part).exists():
            raise ThereminError(
                f"{cache} has no {part}. Name the cache, filled as docs/training.md describes."
            )
