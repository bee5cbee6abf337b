"""The shipped model, what is refused in its place, and when it runs."""

import threading
from pathlib import Path

import cv2
import numpy as np
import pytest

from appliance.vision.detection.network import Network
from appliance.vision.detection.search import hand_mask
from appliance.vision.detection.silhouettes import silhouettes
from appliance.vision.frame import Frame
from appliance.vision.scheduler import Schedule
from tests.support.paths import REPOSITORY
from tests.support.stage import Hand, picture
from tools.train.data.labelling.labelme import read_folder

SHIPPED = REPOSITORY / "models/quantized/hands.tflite"


@pytest.fixture(scope="module")
def network():
    return Network()


def test_xnnpack_runs_all_but_the_conversion_of_the_input(network):
    interpreter = network._interpreter
    operations = interpreter._get_ops_details()
    (delegate,) = (op for op in operations if op["op_name"] == "DELEGATE")
    assert list(delegate["outputs"]) == [interpreter.get_output_details()[0]["index"]]
    outside = {op["outputs"][0] for op in operations if op["op_name"] != "QUANTIZE"}
    assert not outside & set(delegate["inputs"])


def test_touching_hands_are_told_apart(network):
    logits = network(picture([Hand(0.41), Hand(0.59)]))
    assert cv2.connectedComponents((logits.hand > -1).astype(np.uint8))[0] == 2
    assert [hand.sure for hand in silhouettes(logits, 640, 480)] == [True, True]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_picture_gives_the_turned_mask(network, turns):
    bgr = picture([Hand(0.25), Hand(0.7, 0.18)])
    upright = np.rot90(hand_mask(network, bgr), turns) > 0
    turned = hand_mask(network, np.ascontiguousarray(np.rot90(bgr, turns))) > 0
    assert (upright & turned).sum() > 0.9 * (upright | turned).sum()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read the model"),
        (b"", "not a TFLite model"),
        (b"hello" * 100, "not a TFLite model"),
        (SHIPPED.read_bytes()[:100_000], "not a TFLite model"),
    ],
    ids=["missing", "empty", "text", "truncated"],
)
def test_a_wrong_model_is_refused(refusal, content, message):
    cv2.imwrite("hand.png", picture([Hand(0.5)]))
    if content is not None:
        Path("own.tflite").write_bytes(content)
    assert message in refusal(
        "segment", "hand.png", "--out", "m", "--set", "vision.model=own.tflite"
    )


def test_a_slow_network_is_skipped_not_queued(network):
    may_finish, given = threading.Event(), []

    def slow(bgr):
        given.append(bgr)
        may_finish.wait()
        return network(bgr)

    schedule = Schedule(slow, 12, threaded=True)
    bgr = picture([Hand(0.5)])
    taken = []
    for time_s in np.arange(100) / 100:
        assert schedule.collect(time_s) is None
        taken.append(schedule.offer(Frame(time_s, bgr), False, None, ()))
    assert schedule.collect(1.0) is None
    may_finish.set()
    schedule.close()
    assert taken == [True] + [False] * 99
    assert len(given) == len(schedule.collect(1.0).proposals) == 1
    assert not schedule.offer(Frame(1.2, bgr), False, None, ())  # it rests after so long a run


def test_masks_of_real_hands(network, shared):
    overlaps = []
    for _, labelled in read_folder(shared / "data/validation", ()):
        found, drawn = hand_mask(network, labelled.bgr) > 0, labelled.label > 0
        overlaps.append((found & drawn).sum() / (found | drawn).sum())
    assert len(overlaps) > 90
    assert np.mean(overlaps) > 0.9


def test_faces_and_rooms_are_not_hands(network, shared):
    paths = list((shared / "data/validation_empty").glob("*.jpg"))
    assert np.mean([hand_mask(network, cv2.imread(str(path))).any() for path in paths]) <= 0.01
