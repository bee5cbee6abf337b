"""Which folders of the data set play which part, and what is set aside from training."""

import json
from pathlib import Path

BOXED = ("subhi_webcam", "lebanese_gestures", "hands_backs", "asl_lee", "pinches_ti1k")
# One box covers both hands in these, so each hand is prompted from its landmarks.
SHARED_BOX = ("bisindo_webcam", "hands_tiwari")
UNBOXED = ("pale_rahman",)  # one hand in every picture, and no label
MASKED = {"sign_digits": "masks_auto", "palms_nigeria": "masks_auto", "ceiling_hand_doll": "masks"}
HANDS = (*BOXED, *SHARED_BOX, *UNBOXED, *MASKED)
ROOMS = ("rooms_homes", "rooms_polyhaven")
FACES = ("faces_sfhq", "faces_sfhq_t2i")
TEXTURES = "textures_ambientcg"

# Whole people and rooms, never single frames. `lebanese_gestures` has no person ids, so it is
# split by the day of the upload.
_SET_ASIDE = {
    "hands_tiwari": ("",),
    "lebanese_gestures": ("IMG-20230313", "IMG-20230314", "IMG_20230314"),
    "sign_digits": ("p17", "p18", "p19", "p2"),
    "rooms_homes": ("legado_mediterraneo",),
    "rooms_polyhaven": ("autoshop_01", "brown_photostudio_01"),
    # Two of its five signers; all five stand in one room.
    "intel_videos": tuple(
        f"asl_{word}."
        for word in ["again", "brother", "help", "no", "student", "yes", "hungry", "want"]
    ),
    "faces_sfhq": ("sample_4x8",),
}


def source_of(path: Path) -> str:
    return path.parent.parent.name


def key_of(path: Path) -> str:
    """A photo's name in the cache."""
    return f"{source_of(path)}__{path.stem}"


def is_set_aside(path: Path) -> bool:
    return path.name.startswith(_SET_ASIDE.get(source_of(path), ()))


def pictures(data: Path, *sources: str, folder: str = "images") -> list[Path]:
    return [path for source in sources for path in sorted((data / source / folder).glob("*.jpg"))]


def videos(data: Path) -> list[Path]:
    return sorted((data / "intel_videos" / "videos").glob("*.mp4"))


def boxes(data: Path, source: str) -> dict[str, list[list[float]]]:
    """Picture stem to its [x0, y0, x1, y1] boxes."""
    found: dict[str, list[list[float]]] = json.loads((data / source / "boxes.json").read_bytes())
    return found
