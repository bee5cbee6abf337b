"""Read boxes and polygons from Pascal VOC, YOLO, COCO and CSV files."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import ArrayLike

CORNERS = "xmin", "ymin", "xmax", "ymax"
# A picture's file name, x and y of a box's two corners or a polygon's, and the picture's size.
Shapes = Iterator[tuple[str, ArrayLike, ArrayLike]]


def read_shapes(paths: Iterable[Path], category: str = "") -> defaultdict[str, list[np.ndarray]]:
    """By a picture's stem, each shape's points in shares of the width and height.

    `category` chooses one class of a COCO file.
    """
    readers = {".xml": _voc, ".txt": _text, ".csv": _csv, ".json": lambda p: _coco(p, category)}
    shapes = defaultdict(list)
    for path in paths:
        for name, points, size in readers[path.suffix](path):
            shares = np.array(points, float).reshape(-1, 2) / np.array(size, float)
            shapes[Path(name).stem].append(shares)
    return shapes


def _voc(path: Path) -> Shapes:
    root = ElementTree.parse(path)
    size = [root.findtext(f"size/{side}", "") for side in ("width", "height")]
    for box in root.iter("bndbox"):
        yield path.name, [box.findtext(corner, "") for corner in CORNERS], size


def _text(path: Path) -> Shapes:
    for first, *values in filter(None, map(str.split, path.read_text().splitlines())):
        if first.endswith(".jpg"):  # TI1K lists every picture in one file
            yield first, values[:4], 1
        elif len(values) == 4:  # YOLO gives a box's centre and size
            centre, size = np.array(values, float).reshape(2, 2)
            yield path.name, np.array([centre - size / 2, centre + size / 2]), 1
        else:
            yield path.name, values, 1


def _csv(path: Path) -> Shapes:
    for row in csv.DictReader(path.read_text().splitlines()):
        yield row["filename"], [row[corner] for corner in CORNERS], [row["width"], row["height"]]


def _coco(path: Path, category: str) -> Shapes:
    document = json.loads(path.read_bytes())
    images = {image["id"]: image for image in document["images"]}
    wanted = {each["id"] for each in document["categories"] if category in ("", each["name"])}
    for shape in document["annotations"]:
        if shape["category_id"] in wanted:
            image, (x, y, width, height) = images[shape["image_id"]], shape["bbox"]
            for points in shape.get("segmentation") or [[x, y, x + width, y + height]]:
                yield image["file_name"], points, [image["width"], image["height"]]
