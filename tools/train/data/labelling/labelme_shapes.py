"""Turn LabelMe's shapes into a picture of `Part` codes."""

import re
from collections.abc import Collection, Sequence

import cv2
import msgspec
import numpy as np

from appliance.errors import ThereminError
from appliance.vision.frame import Picture
from tools.train.data.parts import Part

_HAND = re.compile(r"(left|right|l|r|pitch|volume)?hands?(left|right|l|r)?")
_NOT_HAND = {"arm", "background", "face", "forearm"}
_OUTLINES = {"polygon", "mask"}
# These show where a hand is, but not which of their pixels it covers.
_AREAS = {"rectangle", "oriented_rectangle", "circle"}
_MARKS = {"line", "linestrip", "point", "points"}


class Shape(msgspec.Struct):
    label: str
    points: list[tuple[float, float]]
    shape_type: str | None = None  # the first versions had only polygons
    group_id: int | str | None = None
    mask: bytes | None = None

    @property
    def kind(self) -> str:
        return self.shape_type or "polygon"


def decode(content: bytes, flags: int) -> Picture:
    picture = cv2.imdecode(np.frombuffer(content, np.uint8), flags) if content else None
    if picture is None:
        raise ThereminError("a picture embedded in it is damaged. Label the picture again.")
    return np.asarray(picture, np.uint8)


def paint(shapes: Sequence[Shape], size_px: tuple[int, int], names: Collection[str]) -> Picture:
    """`names` are further labels that mean a hand. A refusal reads on from the file's name."""
    label = np.zeros(size_px[::-1], np.uint8)
    hands = [shape for shape in shapes if _is_hand(shape.label, names)]
    # Shapes that share a group are one hand, as when a cable hides its middle.
    codes: dict[object, int] = {}
    for shape in hands:
        _check(shape, size_px)
        if shape.kind in _OUTLINES:
            group = object() if shape.group_id is None else shape.group_id
            code = codes.setdefault(group, min(Part.HAND + len(codes), 255))
            label[_filled(shape, size_px) > 0] = code
    for shape in (shape for shape in hands if shape.group_id not in codes):
        if shape.kind in _AREAS:
            label[(_filled(shape, size_px) > 0) & (label == Part.NOTHING)] = Part.UNKNOWN
        elif shape.kind in _MARKS:
            x, y = np.clip(np.mean(shape.points, axis=0), 0, np.subtract(size_px, 1)).astype(int)
            if label[y, x] < Part.HAND:
                raise ThereminError(
                    f"a {shape.kind} marks a hand that has no outline. Draw it as a polygon."
                )
    return label


def _is_hand(name: str, names: Collection[str]) -> bool:
    letters = re.sub(r"[\W\d_]", "", name.casefold())
    if _HAND.fullmatch(letters) or name.strip().casefold() in {n.casefold() for n in names}:
        return True
    if letters in _NOT_HAND:
        return False
    # A misspelt hand, taken for background, would teach the network to miss hands.
    raise ThereminError(
        f"the label {name!r} is unknown. If it means a hand, add --label {name!r}; "
        "if not, rename it `background`."
    )


def _check(shape: Shape, size_px: tuple[int, int]) -> None:
    if shape.kind not in _OUTLINES | _AREAS | _MARKS:
        raise ThereminError(f"the shape type {shape.kind!r} is unknown. Draw it as a polygon.")
    if len(shape.points) < (3 if shape.kind == "polygon" else 1 if shape.kind in _MARKS else 2):
        raise ThereminError(f"a {shape.kind} has too few points. Delete it, or draw it again.")
    # A hand cut by the frame may be drawn a little past it.
    if not (np.abs(np.divide(shape.points, size_px) - 0.5) <= 0.52).all():
        raise ThereminError(
            f"a {shape.kind} lies outside the {size_px[0]}x{size_px[1]} picture. "
            "Put back the picture that it was drawn on, or draw it again."
        )


def _filled(shape: Shape, size_px: tuple[int, int]) -> Picture:
    canvas = np.zeros(size_px[::-1], np.uint8)
    points = np.round(shape.points).astype(np.int32)
    if shape.kind == "mask":
        piece = (decode(shape.mask or b"", cv2.IMREAD_GRAYSCALE) > 0).view(np.uint8)
        shift = np.c_[np.eye(2), np.trunc(np.min(shape.points, axis=0))]
        cv2.warpAffine(piece, shift, size_px, canvas, cv2.INTER_NEAREST)
    elif shape.kind == "circle":
        cv2.circle(canvas, points[0].tolist(), round(np.hypot(*(points[1] - points[0]))), 1, -1)
    elif len(points) == 2:
        cv2.rectangle(canvas, points[0].tolist(), points[1].tolist(), 1, -1)
    else:
        cv2.fillPoly(canvas, [points], 1)
    return canvas
