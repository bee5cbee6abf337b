"""The measures behind the model card."""

import json

import cv2
import numpy as np
import pytest

from appliance.vision.detection.network import Logits
from tests.support.training import grey, refuse, succeed, write_drawn_hands
from tools.train.data.labelling.labelme import read_folder
from tools.train.data.parts import Part
from tools.train.data.stock import Photo
from tools.train.finder.score import __main__ as score
from tools.train.finder.score import conditions, recall
from tools.train.finder.score.overlap import iou
from tools.train.finder.score.tables import recall_table, set_aside_tables


def sees_a_square(bgr):
    """A sure hand from 32 to 64 across and from 24 to 56 down, in a 128x96 picture."""
    hand = np.full((96, 128), -8, np.float32)
    hand[24:56, 32:64] = 8
    return Logits(hand, hand[::2, ::2].copy())


def labelled(part_of_lower_half):
    label = np.zeros((96, 128), np.uint8)
    label[24:40, 32:64], label[40:56, 32:64] = Part.HAND, part_of_lower_half
    return Photo(grey(128, 96), label)


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    return write_drawn_hands(tmp_path_factory.mktemp("drawn"), 2)


def test_an_arm_counts_against_the_mask_and_unknown_pixels_do_not():
    assert iou(sees_a_square, labelled(Part.ARM)) == 0.5
    assert iou(sees_a_square, labelled(Part.UNKNOWN)) == 1


def test_skin_is_altered_down_the_forearm_and_nowhere_else(drawn):
    _, photo = next(read_folder(drawn))
    photo.bgr[:] = np.where(photo.bgr == (170, 150, 120), photo.bgr, 128 + photo.bgr // 2)
    pictures = conditions.altered(photo)
    arm = photo.bgr[-20, :, 2] > 150
    darker, backlit = pictures["Darker skin"].bgr, pictures["Backlight"].bgr
    assert arm.sum() > 25 and not photo.label[-20].any()
    assert np.median(darker[-20, arm], axis=0) == pytest.approx(conditions.DARK_SKIN_BGR, abs=12)
    assert (darker[:, :80] == photo.bgr[:, :80]).all()
    assert np.median(backlit[-20, arm]) < 80 and backlit[:, :80].min() > 230
    assert conditions.skin_band(photo).startswith("Light")
    assert conditions.skin_band(pictures["Darker skin"]).startswith("Dark")
    wall = pictures["Quarter light"].bgr[:, :80, 2]
    assert (wall.mean(), wall.std()) == pytest.approx((30, 2), abs=0.1)
    assert not np.ptp(pictures["Monochrome"].bgr, axis=2).any()


def test_moving_back_keeps_the_label_on_the_hand():
    photo = labelled(Part.HAND)
    photo.bgr[photo.label > 0] = 255
    far = conditions.moved_back(photo, 0.1)
    assert np.sqrt((far.label == Part.HAND).mean()) == pytest.approx(0.1, abs=0.002)
    assert ((far.bgr[..., 0] == 255) == (far.label == Part.HAND)).all()


@pytest.mark.parametrize(
    ("detection", "found"),
    [
        ([[110, 110], [190, 190]], True),
        ([[170, 100], [270, 200]], False),
        ([[140, 140], [160, 160]], False),
        ([[0, 0], [400, 300]], False),
    ],
)
def test_a_detection_must_be_of_that_hand(detection, found):
    assert recall.is_found(np.array([[100, 100], [200, 200]]), 1, [np.array(detection)]) == found


def test_only_set_aside_photos_are_scored(tmp_path):
    source, photo = tmp_path / "lebanese_gestures", labelled(Part.ARM)
    (source / "images").mkdir(parents=True)
    (tmp_path / "labels").mkdir()
    for name in (
        "subhi_webcam",
        "hands_backs",
        "asl_lee",
        "bisindo_webcam",
        "hands_tiwari",
        "pinches_ti1k",
    ):
        (tmp_path / name).mkdir()
        (tmp_path / name / "boxes.json").write_text("{}")
    boxes = {"IMG-20230313": [[32, 24, 64, 56]], "IMG-20230314": [[0, 0, 128, 96]], "trained": []}
    (source / "boxes.json").write_text(json.dumps(boxes))
    for stem in boxes:
        cv2.imwrite(str(source / "images" / f"{stem}.jpg"), photo.bgr)
        cv2.imwrite(str(tmp_path / "labels" / f"{source.name}__{stem}.png"), photo.label)
    marks = {f"{source.name}__{stem}": [[[5, 5], [120, 90]]] for stem in boxes}
    (tmp_path / "landmarks.json").write_text(json.dumps(marks))
    rows = recall_table(sees_a_square, tmp_path, tmp_path).splitlines()
    assert "| Playing | All | 1 | 1 (100%) | 0 (0%) |" in rows
    assert "| Any | All | 2 | 1 (50%) | 1 (50%) |" in rows
    by_source, _ = set_aside_tables(sees_a_square, tmp_path, tmp_path)
    assert "| `lebanese_gestures` | 2 | 0.500 |" in by_source


def test_the_command_scores_the_shipped_model(drawn):
    rows = [
        line.strip("| ").split(" | ") for line in succeed(score.main, "--labels", drawn).split("\n")
    ]
    _, count, mean_iou, _ = next(row for row in rows if row[0] == "take")
    assert count == "2" and float(mean_iou) > 0.7
    _, altered_iou, cost, _ = next(row for row in rows if row[0] == "Monochrome")
    assert float(cost) == pytest.approx(float(mean_iou) - float(altered_iou), abs=0.002)


def test_refusals(tmp_path):
    assert "--labels" in refuse(score.main)
    assert "no pictures in subhi_webcam" in refuse(score.main, "--public", tmp_path, tmp_path)
    assert "--help" in refuse(score.main, "--lables", tmp_path)
