"""Recipes for photos of hands, with their boxes or masks."""

import base64
import json
from pathlib import Path, PureWindowsPath

import cv2
import numpy as np
from scipy import ndimage

from appliance.media.pictures import read_picture
from tools.data.annotations import read_shapes
from tools.data.manifest import Checkout


def save(path: Path, picture: np.ndarray) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())


def resized(picture: np.ndarray, size_px: tuple[int, ...]) -> np.ndarray:
    if len(size_px) == 1:
        scale = size_px[0] / max(picture.shape[:2])
        size_px = round(scale * picture.shape[1]), round(scale * picture.shape[0])
    return cv2.resize(picture, size_px, interpolation=cv2.INTER_AREA)


def _store(checkout: Checkout, name: str, out: Path) -> np.ndarray:
    picture = resized(read_picture(checkout.files[name]), checkout.source.size_px)
    save(out / "images" / f"{name}.jpg", picture)
    return picture


def photos(checkout: Checkout, out: Path) -> None:
    """If the source has labels, pictures without a box are left out."""
    shapes, boxes_px, singles = read_shapes(checkout.labels), {}, 0
    for name, path in checkout.files.items():
        own = shapes[path.stem]
        singles += len(own) == 1
        # Pictures with two boxes are rare, so only the others are thinned out.
        if (checkout.labels and not own) or (
            len(own) == 1 and (singles - 1) % checkout.source.step
        ):
            continue
        size_px = _store(checkout, name, out).shape[1::-1]
        corners = [np.clip([points.min(0), points.max(0)], 0, 1) * size_px for points in own]
        boxes_px[name] = [np.rint(box).astype(int).ravel().tolist() for box in corners]
    if checkout.labels:
        (out / "boxes.json").write_text(json.dumps(boxes_px))


def outlined_photos(checkout: Checkout, out: Path) -> None:
    shapes = read_shapes(checkout.labels, "hand")
    for name, path in checkout.files.items():
        mask = np.zeros(_store(checkout, name, out).shape[:2], np.uint8)
        for points in shapes[path.stem]:
            cv2.fillPoly(mask, [np.rint(points * mask.shape[::-1]).astype(np.int32)], (255,))
        save(out / "masks" / f"{name}.png", mask)


def skin_mask(picture: np.ndarray) -> np.ndarray:
    """The largest region that is redder than a plain background, with its small holes filled."""
    redness = cv2.GaussianBlur(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb)[..., 1], (3, 3), 0)
    regions = ndimage.label(cv2.threshold(redness, 0, 1, cv2.THRESH_OTSU)[1])[0]
    skin = regions == 1 + np.bincount(regions.ravel(), minlength=2)[1:].argmax()
    holes = ndimage.label(~skin)[0]
    return 255 * (skin | (np.bincount(holes.ravel())[holes] < 0.002 * skin.size)).astype(np.uint8)


def keyed_photos(checkout: Checkout, out: Path) -> None:
    for name in checkout.files:
        save(out / "masks_auto" / f"{name}.png", skin_mask(_store(checkout, name, out)))


def digits(checkout: Checkout, out: Path) -> None:
    """Names are dDIGIT_NUMBER. Each person counted upwards, so a lower digit begins the next."""
    files, person, last_digit = {}, 0, "9"
    for name in sorted(checkout.files, key=lambda name: int(name[3:])):
        person, last_digit = person + (name[1] <= last_digit), name[1]
        files[f"p{person:03}_{name}"] = checkout.files[name]
    keyed_photos(checkout._replace(files=files), out)


def labelme(checkout: Checkout, out: Path) -> None:
    for name, path in checkout.files.items():
        document = json.loads(path.read_bytes())
        if embedded := document.get("imageData"):
            content = base64.b64decode(embedded)
        else:
            content = path.with_name(PureWindowsPath(document["imagePath"]).name).read_bytes()
        (out / f"{name}.jpg").write_bytes(content)
        save(out / f"{name}.jpg", read_picture(out / f"{name}.jpg"))  # it may have been a PNG
        document |= {"imagePath": f"{name}.jpg", "imageData": None}
        (out / f"{name}.json").write_text(json.dumps(document))
