"""Files that are odd or enormous are read as meant, or refused quickly by their real fault."""

import json
import os
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest

from appliance.demo.scene import Placing
from appliance.media.pictures import read_picture
from tests.support.audio_analysis import WavAnalysis
from tests.support.paths import STORED
from tests.support.processes import peak_memory
from tests.support.videos import filmed, noise, write_video

GESTURES = STORED / "0.2.0" / "gestures.json"


def blank_png(side_px):
    """Made by hand, since its pixels would not fit in a test's memory."""

    def chunk(name, data):
        return len(data).to_bytes(4) + name + data + zlib.crc32(name + data).to_bytes(4)

    header = chunk(b"IHDR", 2 * side_px.to_bytes(4) + bytes([1, 0, 0, 0, 0]))
    pixels = chunk(b"IDAT", zlib.compress(bytes((1 + side_px // 8) * side_px)))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


@pytest.mark.parametrize(
    ("name", "words", "message"),
    [
        ("huge.png", "segment --out masks", "the limit is 128 megapixels"),
        ("huge.png", "gestures recognise", "the limit is 128 megapixels"),
        ("huge.mp4", "play --wav a.wav", "huge.mp4"),
    ],
)
def test_a_huge_picture_is_refused_before_it_is_unpacked(tmp_path, name, words, message):
    (tmp_path / name).write_bytes(blank_png(14_000))
    status, peak_mb, err = peak_memory(*words.split(), name, cwd=tmp_path)
    assert (status, os.listdir(tmp_path)) == (1, [name])
    assert message in err
    assert peak_mb < 300


def test_a_photo_of_50_megapixels_is_read(tmp_path):
    cv2.imwrite(str(tmp_path / "large.jpg"), np.zeros((6144, 8192), np.uint8))
    assert read_picture(tmp_path / "large.jpg").shape == (6144, 8192, 3)


def test_a_video_of_huge_frames_is_refused(refusal):
    frames = [np.zeros((6400, 6400, 3), np.uint8)] * 2
    write_video("huge.mov", frames, codec="png", pix_fmt="gray")
    assert "40 megapixels" in refusal("play", "huge.mov", "--wav", "a.wav")


def test_a_stray_timestamp_is_refused_before_days_of_silence_are_made(refusal):
    write_video("stray.mkv", noise(3), times_ms=[0, 33, 13 * 3_600_000])
    assert "span 13.0 hours" in refusal("play", "stray.mkv", "--wav", "a.wav")


@pytest.mark.parametrize("before", [7, 8, 9, 10, 13])
def test_hands_play_again_after_a_gap_in_the_timestamps(theremin, before):
    """They have moved meanwhile. In some of these cases the network has a frame at the gap."""
    pictures = [
        filmed(lambda _, share=share: Placing(share, 0.19), 1, 1)[0] for share in (0.65, 0.85)
    ]
    times_ms = [33 * n for n in range(before)] + [6000 + 33 * n for n in range(30)]
    write_video("gap.mkv", pictures[:1] * before + pictures[1:] * 30, times_ms=times_ms)
    assert theremin("play", "gap.mkv", "--wav", "a.wav", "--trace", "a.csv").status == 0
    after = np.genfromtxt("a.csv", delimiter=",", names=True)["pitch_hz"][before:]
    assert np.nanmin(after) > 600, "the note from before the gap has come back"
    heard = WavAnalysis("a.wav")
    assert heard.length_s == pytest.approx(7, abs=0.02)
    assert heard.peak(1, 5.9) == 0
    assert heard.cents(6.7, 6.9) == pytest.approx(600, abs=25)


@pytest.mark.parametrize(
    ("names", "copies", "message"),
    [
        (["a"], 5000, "over the limit of 10 MB"),
        ([f"g{n}" for n in range(251)], 1, "at most 250 gestures"),
        (["a" * 41], 1, "1 to 40 printable characters"),
    ],
)
def test_an_import_over_a_limit_is_told_that_limit(refusal, names, copies, message):
    example = json.loads(GESTURES.read_text())["content"]["call me"][0]
    content = dict.fromkeys(names, [example] * copies)
    Path("many.json").write_text(json.dumps({"format": 1, "content": content}))
    said = refusal("gestures", "import", "many.json")
    assert "many.json" in said
    assert message in said
    assert "damaged" not in said
