"""What sources.toml can say."""

from pathlib import Path
from typing import NamedTuple

import msgspec


class Clip(msgspec.Struct, forbid_unknown_fields=True):
    path: str  # of a video, or of a folder of numbered pictures
    count: int
    crop_px: tuple[int, int, int, int]  # left, top, width and height
    first: int = 0
    fps: int = 30
    blue_screen: bool = False
    two_hands: bool = False


class Source(msgspec.Struct, forbid_unknown_fields=True):
    repository: str  # OWNER/NAME@COMMIT
    files: str  # a regular expression for whole paths in the repository
    labels: str = ""  # likewise, for the files that the recipe reads besides
    recipe: str = "photos"  # a key of `build.RECIPES`
    name: str = (
        "{0}"  # filled with the groups of `files`; of files with one name, the first is used
    )
    size_px: tuple[int, ...] = ()  # width and height, or the longer side alone
    step: int = 1  # one in this many is kept, since neighbouring frames are nearly alike
    clips: dict[str, Clip] = {}


class Checkout(NamedTuple):
    """A source's files on disk."""

    source: Source
    files: dict[str, Path]  # by the name that each is stored under
    labels: list[Path]


def read_manifest() -> dict[str, list[Source]]:
    """The sources of each folder."""
    text = Path(__file__).with_name("sources.toml").read_text()
    return msgspec.toml.decode(text, type=dict[str, list[Source]])
