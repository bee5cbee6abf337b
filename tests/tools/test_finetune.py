"""The owner's path: a video to frames, labels to a model."""

import importlib.util
import re

import cv2
import numpy as np
import pytest

from appliance.errors import ThereminError
from appliance.vision.detection.network import Network
from tests.support.training import grey, refuse, shape, succeed, write_drawn_hands, write_label
from tests.support.videos import write_video
from tools.convert.rules import review
from tools.train import frames
from tools.train.data.labelling.labelme import read_folder
from tools.train.finder.score.overlap import iou
from tools.train.finetune import __main__ as finetune
from tools.train.finetune.own_photos import hold_out
from tools.train.finetune.resume import claim, fingerprint


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "take.mp4", [grey(level=8 * n) for n in range(25)], fps=10)


def test_frames_are_evenly_spaced_and_named_by_time(video, tmp_path):
    succeed(frames.main, video, "--out", tmp_path / "frames")
    paths = sorted((tmp_path / "frames").iterdir())
    assert [path.stem for path in paths] == ["take_00000000", "take_00001000", "take_00002000"]
    assert [cv2.imread(str(path)).mean() for path in paths] == pytest.approx([0, 80, 160], abs=3)


def test_frames_never_replace_what_may_be_labelled(video, tmp_path):
    (tmp_path / "take_00001000.png").write_bytes(b"labelled")
    assert "already has take_00001000" in refuse(frames.main, video, "--out", tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["take.mp4", "take_00001000.png"]
    assert (tmp_path / "take_00001000.png").read_bytes() == b"labelled"


@pytest.mark.parametrize("count", [10, 24, 49, 50, 137])
def test_no_held_out_picture_has_a_neighbour_in_training(count):
    trained, held = hold_out(range(count))
    assert np.abs(np.subtract.outer(trained, held)).min() == 2
    assert all(n - 1 in held or n + 1 in held for n in held)
    assert 0.15 <= len(held) / count <= 0.2 and len(trained) >= 0.7 * count


def test_a_run_resumes_only_on_what_it_began_with(tmp_path):
    def terms():
        return {"Labels": fingerprint(dict(read_folder(tmp_path / "labels"))), "--steps": 9}

    label, run = write_label(tmp_path / "labels" / "a.json", [shape()], grey()), tmp_path / "run"
    assert not claim(run, terms())
    (run / "state.pt").touch()
    write_label(label, [shape(label="Hand")], grey(), version="5.8.1")
    assert claim(run, terms())
    with pytest.raises(ThereminError, match=r"^--steps changed"):
        claim(run, terms() | {"--steps": 90})
    write_label(label, [], grey())
    with pytest.raises(ThereminError, match=r"^Labels changed"):
        claim(run, terms())
    with pytest.raises(ThereminError, match="holds other files"):
        claim(label.parent, terms())


@pytest.mark.parametrize(
    ("count", "shapes", "words"),
    [(0, [], "no .json labels"), (9, [shape()], "at least 10"), (10, [], "has an outlined hand")],
)
def test_too_little_to_learn_from(tmp_path, count, shapes, words):
    for index in range(count):
        write_label(tmp_path / f"{index}.json", shapes, grey())
    assert words in refuse(finetune.main, tmp_path, "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ("torch", "tensorflow"))),
    reason="needs the training environment, a download of gigabytes; see docs/training.md",
)
def test_labels_become_a_model_that_the_instrument_loads(tmp_path):
    import torch

    from tools.train.finder.checkpoint import FloatNetwork, read_checkpoint
    from tools.train.finder.network import SHIPPED_CHECKPOINT

    labels, run = write_drawn_hands(tmp_path / "labels", 10), tmp_path / "run"
    output = succeed(finetune.main, labels, "--out", run, "--steps", 2)
    assert float(re.search(r"([\d.]+) after", output)[1]) > 0.8
    model, checkpoint = run / "hands.tflite", run / "hands.safetensors"
    assert f"vision.model={model}" in output
    assert review(model.read_bytes(), model).faults == []
    _, photo = next(read_folder(labels))
    float_iou = iou(FloatNetwork(checkpoint), photo)
    assert iou(Network(str(model)), photo) == pytest.approx(float_iou, abs=0.02)

    before, after = (read_checkpoint(p).state_dict() for p in (SHIPPED_CHECKPOINT, checkpoint))
    assert not torch.equal(before["head.2.weight"], after["head.2.weight"])
    assert all(torch.allclose(before[name], after[name]) for name in before if "running" in name)

    write_label(labels / "take0.json", [], photo.bgr)
    assert "pictures changed" in refuse(finetune.main, labels, "--out", run, "--steps", 2)
