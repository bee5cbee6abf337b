"""Read LabelMe's files as photos, and refuse any whose labels may not fit their picture."""

import re
from collections.abc import Collection, Iterator
from os.path import isfile
from pathlib import Path, PureWindowsPath

import cv2
import msgspec

from appliance.cli.terminal import say
from appliance.errors import ThereminError
from appliance.media.files import check_input
from appliance.media.pictures import read_picture
from appliance.vision.frame import Picture
from tools.train.data.labelling.labelme_shapes import Shape, decode, paint
from tools.train.data.stock import Photo


class _Document(msgspec.Struct, rename="camel"):
    shapes: list[Shape]
    image_path: str | None = None
    image_data: bytes | None = None
    image_width: int | None = None
    image_height: int | None = None


def read_folder(folder: Path, names: Collection[str] = ()) -> Iterator[tuple[str, Photo]]:
    """Each label file's name and photo, subfolders included, in the order of filming."""
    if not folder.is_dir():
        raise ThereminError(f"{folder} is not a folder. Name the one that LabelMe saved into.")
    found = {path.relative_to(folder).as_posix() for path in folder.rglob("*.[jJ][sS][oO][nN]")}
    # macOS leaves a hidden ._ twin beside each file on a memory stick.
    visible = [name for name in found if "/." not in f"/{name}"]
    count = 0
    for name in sorted(visible, key=_numbers_in_order):
        path = folder / name
        if path.is_file() and path.stat().st_size == 0:
            say(f"Left out {path}: it is empty. Label its picture again to use it.", err=True)
        else:
            count += 1
            yield name, read_label(path, names)
    if count == 0:
        raise ThereminError(f"{folder} has no .json labels. Label its pictures in LabelMe first.")


def read_label(path: Path, names: Collection[str] = ()) -> Photo:
    """`names` are further labels that mean a hand. A file with no shapes shows no hand."""
    check_input(path, "label")
    try:
        # LabelMe on Windows has written the picture's name in the system's own code page.
        text = path.read_text("utf-8-sig", errors="replace")
        document = msgspec.json.decode(text, type=_Document, strict=False)
        bgr = _picture(path, document)
        return Photo(bgr, paint(document.shapes, (bgr.shape[1], bgr.shape[0]), names))
    except msgspec.DecodeError as error:
        raise ThereminError(
            f"{path} is not a whole LabelMe file ({error}). Save it again, or move it away."
        ) from None
    except ThereminError as error:
        raise ThereminError(f"{path}: {error}") from None


def _picture(path: Path, document: _Document) -> Picture:
    pictures = {}
    if document.image_data:
        # LabelMe turns a picture upright before it embeds it, and shows the result as it is.
        flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
        pictures["the embedded picture"] = decode(document.image_data, flags)
    if beside := _beside(path, document.image_path or ""):
        pictures[beside.name] = read_picture(beside)
    if not pictures:
        raise ThereminError(
            f"its picture {document.image_path!r} is missing. Put it beside the label file."
        )
    sizes = {f"{name} is": f"{bgr.shape[1]}x{bgr.shape[0]}" for name, bgr in pictures.items()}
    if document.image_width and document.image_height:
        sizes = {"the labels are for": f"{document.image_width}x{document.image_height}"} | sizes
    if len(set(sizes.values())) > 1:
        facts = ", ".join(f"{name} {size}" for name, size in sizes.items())
        raise ThereminError(
            f"{facts}. Put back the picture that was labelled, or remove this file and label again."
        )
    return next(iter(pictures.values()))


def _beside(path: Path, stated: str) -> Path | None:
    """Folders get moved, and files renamed in pairs, after LabelMe has noted the path."""
    named = PureWindowsPath(stated)  # takes either slash
    if not named.name:
        return None
    places = (named.as_posix(), named.name, path.stem + named.suffix)
    return next((path.parent / place for place in places if isfile(path.parent / place)), None)


def _numbers_in_order(name: str) -> tuple[str, str]:
    """Sorts frame9 before frame10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name
