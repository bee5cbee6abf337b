"""Build one folder from its sources. It gets its name only when it is complete."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools.data import backgrounds, photos, videos
from tools.data.fetch import check_out
from tools.data.manifest import Checkout, Source


def _copies(checkout: Checkout, out: Path) -> None:
    for name, path in checkout.files.items():
        shutil.copyfile(path, out / name)


_homes = partial(backgrounds.rooms, rings=backgrounds.HOME_RINGS, fov_deg=70)
RECIPES: dict[str, Callable[[Checkout, Path], None]] = {
    "photos": photos.photos,
    "outlined_photos": photos.outlined_photos,
    "keyed_photos": photos.keyed_photos,
    "digits": photos.digits,
    "labelme": photos.labelme,
    "faces": backgrounds.faces,
    "scoring_faces": partial(backgrounds.faces, use="s", prefix="face_"),
    "textures": backgrounds.textures,
    "halls": partial(backgrounds.rooms, rings=backgrounds.HALL_RINGS, fov_deg=80),
    "homes": _homes,
    "scoring_homes": partial(_homes, prefix="room_"),
    "videos": videos.videos,
    "stills": videos.stills,
    "real_clips": videos.real_clips,
    "copies": _copies,
}


def build(folder: Path, sources: list[Source], base_url: str, clones: Path) -> None:
    draft = clones / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    for source in sources:
        RECIPES[source.recipe](check_out(source, base_url, clones), draft)
    folder.parent.mkdir(exist_ok=True)
    draft.rename(folder)
