"""The pictures that scenes are made from, held in memory."""

from dataclasses import dataclass, field
from pathlib import Path

import cv2

from appliance.vision.frame import Picture
from tools.train.data import sources
from tools.train.data.parts import Part
from tools.train.data.sprites import Sprite, load_folder, read

# How often each source is drawn: by the variety that it brings, not by its size.
PHOTO_WEIGHTS = {
    "subhi_webcam": 28,
    "lebanese_gestures": 26,
    "hands_backs": 15,
    "asl_lee": 16,
    "pinches_ti1k": 12,
    "pale_rahman": 5,
    "bisindo_webcam": 6,
    "ceiling_hand_doll": 3,
    "sign_digits": 4,
    "palms_nigeria": 2,
}
BODIES_WEIGHT = 8
SPRITE_WEIGHTS = {
    "rendered": 60,
    "cut_subhi_webcam": 10,
    "cut_lebanese_gestures": 10,
    "cut_hands_backs": 7,
    "cut_asl_lee": 9,
    "cut_pinches_ti1k": 6,
    "cut_pale_rahman": 2,
    "cut_sign_digits": 10,
    "cut_palms_nigeria": 5,
    "drawn": 5,
}


@dataclass(frozen=True)
class Photo:
    bgr: Picture
    label: Picture  # `Part` codes


@dataclass
class Stock:
    """Photos and sprites come in groups, each with the weight at which it is drawn."""

    photos: list[tuple[float, list[Photo]]] = field(default_factory=list)
    sprites: list[tuple[float, list[Sprite]]] = field(default_factory=list)
    rooms: list[Picture] = field(default_factory=list)
    faces: list[Picture] = field(default_factory=list)
    textures: list[Picture] = field(default_factory=list)


def labelled_photos(data: Path, cache: Path, source: str, set_aside: bool) -> list[Photo]:
    return [
        Photo(read(path, cv2.IMREAD_COLOR), read(label))
        for path in sources.pictures(data, source)
        if sources.is_set_aside(path) == set_aside
        and (label := cache / "labels" / f"{sources.key_of(path)}.png").exists()
    ]


def public_stock(data: Path, cache: Path) -> Stock:
    def plain(*names: str, folder: str = "images") -> list[Picture]:
        paths = sources.pictures(data, *names, folder=folder)
        return [read(path, cv2.IMREAD_COLOR) for path in paths if not sources.is_set_aside(path)]

    stock = Stock(
        rooms=plain(*sources.ROOMS, "intel_videos") + 4 * plain(*sources.ROOMS, folder="panoramas"),
        faces=plain(*sources.FACES),
        textures=plain(sources.TEXTURES),
    )
    for source, weight in PHOTO_WEIGHTS.items():
        photos = labelled_photos(data, cache, source, set_aside=False)
        # A photo whose hand has no mask still shows a body and a room, so a few of those stay.
        kept = [p for n, p in enumerate(photos) if n % 3 == 0 or p.label.max() != Part.UNKNOWN]
        if kept:
            stock.photos.append((weight, kept))
    bodies = [read(path) for path in sorted((cache / "bodies").glob("*.png"))]
    photos = [Photo(body[..., :3].copy(), body[..., 3].copy()) for body in bodies]
    stock.photos.append((BODIES_WEIGHT, photos))
    for folder, weight in SPRITE_WEIGHTS.items():
        if sprites := load_folder(cache / folder):
            stock.sprites.append((weight, sprites))
    return stock
