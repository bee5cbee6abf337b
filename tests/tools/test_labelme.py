"""Label files as LabelMe really saves them."""

import struct

import cv2
import numpy as np
import pytest

from appliance.errors import ThereminError
from tests.support.training import SQUARE, encoded, grey, shape, write_label
from tools.train.data.labelling.labelme import read_folder, read_label
from tools.train.data.parts import Part

OTHER = (np.array(SQUARE) + np.array([40, 0])).tolist()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.json"


def areas_px(photo):
    return np.bincount(photo.label.ravel(), minlength=Part.HAND)[Part.HAND :].tolist()


@pytest.mark.parametrize("name", ["hand", "Hand ", "HANDS", "left_hand", "Hand 2", "hand-R"])
def test_names_of_a_hand(path, name):
    assert areas_px(read_label(write_label(path, [shape(label=name)], grey()))) == [400]


def test_another_name_must_be_declared(path):
    write_label(path, [shape(label="El"), shape(OTHER, "Face")], grey())
    with pytest.raises(ThereminError, match=r"a\.json.*--label 'El'"):
        read_label(path)
    assert areas_px(read_label(path, ["el"])) == [400]


@pytest.mark.parametrize("stated", ["..\\old\\a.png", "C:\\Users\\Ömer\\a.png", "renamed.png"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1254"])
def test_files_from_windows(path, stated, encoding):
    write_label(path, [shape()], grey(), imagePath=stated)
    path.write_text(path.read_text("utf-8"), encoding)
    assert areas_px(read_label(path)) == [400]


def test_labels_saved_in_a_folder_of_their_own(tmp_path):
    cv2.imwrite(str(tmp_path / "b.png"), grey(level=7))
    path = write_label(tmp_path / "labels" / "a.json", [shape()], imagePath="..\\b.png")
    assert (read_label(path).bgr == 7).all()


@pytest.mark.parametrize("beside", [None, grey()])
def test_the_embedded_picture_is_the_one_that_was_labelled(path, beside):
    write_label(path, [shape()], beside, imageData=encoded(grey(level=7)))
    assert (read_label(path).bgr == 7).all()


def test_a_phone_photo_is_turned_as_labelme_shows_it(path):
    lying = grey(60, 80)
    lying[:, :30] = 255
    jpeg = cv2.imencode(".jpg", lying)[1].tobytes()
    exif = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0x112, 3, 1, 6, 0)
    segment = b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif
    path.with_suffix(".jpg").write_bytes(jpeg[:2] + segment + jpeg[2:])
    photo = read_label(write_label(path, [shape()], imagePath="a.jpg"))
    assert photo.bgr[:25].min() > 240 and photo.bgr[35:].max() < 100


def test_a_group_is_one_hand(path):
    assert areas_px(read_label(write_label(path, [shape(), shape(OTHER)], grey()))) == [400, 400]
    grouped = [shape(group_id=0), shape(OTHER, group_id=0)]
    assert areas_px(read_label(write_label(path, grouped, grey()))) == [800]


def test_a_mask_lies_at_its_corner(path):
    piece = np.tri(5, 8, dtype=np.uint8)
    masked = shape([[20, 30], [27, 34]], shape_type="mask", mask=encoded(piece))
    label = read_label(write_label(path, [masked], grey())).label
    assert (label[30:35, 20:28] == Part.HAND * piece).all() and (label > 0).sum() == piece.sum()


@pytest.mark.parametrize(
    ("kind", "points", "area_px"),
    [("rectangle", [[69, 29], [50, 10]], 400), ("circle", [[60, 20], [66, 28]], 314)],
)
def test_a_rough_shape_is_neither_hand_nor_background(path, kind, points, area_px):
    photo = read_label(write_label(path, [shape(points, shape_type=kind), shape()], grey()))
    assert (photo.label == Part.UNKNOWN).sum() == pytest.approx(area_px, abs=5)
    assert areas_px(photo) == [400]


def test_marks_on_an_outlined_hand_add_nothing(path):
    box = shape([[5, 5], [35, 35]], shape_type="rectangle", group_id=1)
    marks = [shape([[20, 20]], shape_type="point"), shape(SQUARE[::2], shape_type="line")]
    photo = read_label(write_label(path, [box, *marks, shape(group_id=1)], grey()))
    assert (photo.label > 0).sum() == 400


LARGE = {"imageWidth": 192, "imageHeight": 108}


@pytest.mark.parametrize(
    ("shapes", "more", "words"),
    [
        ([shape()], LARGE | {"imageData": encoded(grey(192, 108))}, "192x108, a.png is 80x60"),
        ([shape()], LARGE, "labels are for 192x108, a.png is 80x60"),
        ([shape()], {"imageData": encoded(grey(192, 108))}, "embedded picture is 192x108"),
        ([shape([[0, 0], [150, 0], [0, 50]])], {"imageWidth": None}, "outside the 80x60"),
        ([shape()], {"imageData": "AAAA"}, "damaged"),
        ([shape()], {"imagePath": "gone.jpg"}, "'gone.jpg' is missing"),
        ([shape(SQUARE, shape_type="linestrip")], {}, "no outline"),
        ([shape(SQUARE[:2])], {}, "too few points"),
        ([shape(shape_type="cuboid")], {}, "'cuboid' is unknown"),
        ([shape(label="handle")], {}, "'handle' is unknown"),
        ("none", {}, "not a whole LabelMe file"),
    ],
)
def test_refusals(path, shapes, more, words):
    with pytest.raises(ThereminError, match=f"a.json.*{words}"):
        read_label(write_label(path, shapes, grey(), **more))


def test_a_folder_is_read_in_the_order_of_filming(tmp_path, capsys):
    write_label(tmp_path / "f10.JSON", [shape()], grey())
    write_label(tmp_path / "f9.json", [], grey())
    cv2.imwrite(str(tmp_path / "unlabelled.png"), grey())
    (tmp_path / "._f9.json").write_bytes(b"\0\5\26\7")
    (tmp_path / "f11.json").touch()
    found = [(name, areas_px(photo)) for name, photo in read_folder(tmp_path)]
    assert found == [("f9.json", []), ("f10.JSON", [400])]
    assert "f11.json: it is empty" in capsys.readouterr().err
