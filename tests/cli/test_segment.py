"""`theremin segment`, from picture files to masks."""

import os
import struct
from pathlib import Path

import cv2
import numpy as np
import pytest

from appliance.demo.scene import Placing
from tests.support.videos import filmed

ON_HAND, OFF_HAND = (240, 110), (240, 530)  # row, column


@pytest.fixture(scope="module")
def photo():
    """One hand, on the left, so that a mask that is flipped or turned cannot pass."""
    return filmed(lambda _: Placing(0.9, None), 1, 1)[0]


def encoded(suffix, picture):
    return cv2.imencode(suffix, picture)[1].tobytes()


def read_mask(path):
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)


def held_sideways(photo):
    """A JPEG stored on its side, with the EXIF orientation 6 that turns it back."""
    exif = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0x0112, 3, 1, 6, 0)
    jpeg = encoded(".jpg", np.rot90(photo))
    return jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg[2:]


def test_each_kind_of_picture_gives_the_same_mask(theremin, photo):
    files = {
        "plain.png": encoded(".png", photo),
        "deep.png": encoded(".png", photo.astype(np.uint16) * 257),
        "alpha.png": encoded(".png", cv2.cvtColor(photo, cv2.COLOR_BGR2BGRA)),
        "sideways.jpg": held_sideways(photo),
        "main levée.v2.webp": encoded(".webp", photo),
        os.fsdecode(b"latin-1 \xe9.tiff"): encoded(".tiff", photo),
    }
    for name, content in files.items():
        Path(name).write_bytes(content)
    assert theremin("segment", *files, "--out", "new/masks") == (
        0,
        "Wrote 6 masks into new/masks.\n",
        "",
    )
    plain = read_mask("new/masks/plain.png")
    assert plain.shape == (480, 640)
    assert set(np.unique(plain)) == {0, 255}
    assert (plain[ON_HAND], plain[OFF_HAND]) == (255, 0)
    for name in files:
        mask = read_mask(f"new/masks/{Path(name).stem}.png")
        assert np.count_nonzero(mask != plain) < 0.1 * np.count_nonzero(plain), name


@pytest.mark.parametrize("size_px", [(1, 1), (333, 777), (3000, 2), (4001, 3001)])
def test_a_grey_picture_of_any_size_gets_a_mask_of_that_size(theremin, photo, size_px):
    cv2.imwrite("grey.jpg", cv2.resize(photo[..., 1], size_px))
    assert theremin("segment", "grey.jpg", "grey.jpg", "--out", ".").status == 0
    assert read_mask("grey.png").shape == size_px[::-1]


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tiff", ".bmp"])
def test_one_truncated_picture_leaves_no_mask_at_all(refusal, photo, suffix):
    content = encoded(suffix, photo)
    Path(f"good{suffix}").write_bytes(content)
    Path(f"cut{suffix}").write_bytes(content[: len(content) // 2])
    said = refusal("segment", f"good{suffix}", f"cut{suffix}", "--out", "new/masks")
    assert f"cut{suffix} is not a picture, or is cut short" in said


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.jpg", "--out", "masks"], "Cannot read absent.jpg"),
        ([".", "--out", "masks"], "is a folder"),
        (["empty.jpg", "--out", "masks"], "is empty"),
        (["words.jpg", "--out", "masks"], "is not a picture"),
        (["hand.jpg", "hand.png", "--out", "masks"], "would both become masks/hand.png"),
        (["hand.png", "--out", "."], "hand.png is an input"),
        (["hand.png", "--out", "words.jpg"], "words.jpg is a file"),
        (["hand.png", "--out", "words.jpg/masks"], "Cannot write words.jpg/masks"),
        (["hand.png", "--out", "masks", "--set", "vision.model=words.jpg"], "words.jpg"),
        (["hand.png"], "--out"),
        (["--out", "masks"], "PICTURE"),
    ],
)
def test_bad_arguments(refusal, photo, arguments, message):
    for name in ("hand.jpg", "hand.png"):
        cv2.imwrite(name, photo)
    Path("empty.jpg").touch()
    Path("words.jpg").write_text("not a picture")
    assert message in refusal("segment", *arguments)
