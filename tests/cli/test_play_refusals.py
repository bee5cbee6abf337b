"""Bad input to `theremin play` gets a line or two, and leaves every file as it was."""

import os
import wave
from pathlib import Path

import cv2
import pytest

from tests.support.videos import noise, write_video

OUTPUTS = ("--wav", "a.wav", "--trace", "a.csv", "--overlay", "a.mp4")


@pytest.fixture
def clip(tmp_path):
    return write_video(tmp_path / "clip.mp4", noise(3)).name


def write_sound(path):
    with wave.open(str(path), "wb") as wav:
        wav.setparams((1, 2, 8000, 0, "NONE", ""))
        wav.writeframes(bytes(8000))


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("absent.mp4", lambda path: None, "No such file"),
        ("empty.mp4", Path.touch, "is empty"),
        ("folder", Path.mkdir, "is a folder"),
        ("pipe", os.mkfifo, "is a device or a pipe"),
        ("words.mp4", lambda path: path.write_text("la " * 999), "is not a video"),
        ("words.txt", lambda path: path.write_text("la la\n" * 9999), "holds no video"),
        ("sound.wav", write_sound, "holds no video"),
        ("photo.jpg", lambda path: cv2.imwrite(str(path), noise(1)[0]), "theremin segment"),
        ("tiny.mp4", lambda path: write_video(path, noise(3, 16, 16)), "is 16x16"),
        ("strip.mp4", lambda path: write_video(path, noise(3, 400, 40)), "is 400x40"),
    ],
)
def test_what_is_not_a_usable_video(refusal, name, make, message):
    make(Path(name))
    said = refusal("play", name, *OUTPUTS)
    assert name in said
    assert message in said


@pytest.mark.parametrize("kept_share", [0.01, 0.5, 0.85])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("index last.mp4", {}),
        ("index first.mp4", {"container_options": {"movflags": "faststart"}}),
        ("fragments.mp4", {"container_options": {"movflags": "frag_keyframe+empty_moov"}}),
        ("cut.mkv", {}),
        ("cut.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
    ],
)
def test_a_truncated_video(refusal, name, encoding, kept_share):
    clip = write_video(Path(name), noise(90), **encoding)
    os.truncate(clip, round(clip.stat().st_size * kept_share))
    assert "cut short" in refusal("play", clip, *OUTPUTS)


def test_damage_found_halfway_keeps_the_old_output(theremin, refusal):
    content = bytearray(write_video(Path("clip.mp4"), noise(30)).read_bytes())
    middle = len(content) // 2
    content[middle : middle + 10_000] = b"\xff" * 10_000
    assert theremin("play", write_video(Path("good.mp4"), noise(3)), "--wav", "a.wav").status == 0
    Path("clip.mp4").write_bytes(content)
    assert "clip.mp4 is damaged after frame" in refusal("play", "clip.mp4", *OUTPUTS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--wav", "a.wav", "--trace", "absent/a.csv"], "Cannot write absent/a.csv"),
        (["--wav", "clip.mp4/a.wav"], "Cannot write clip.mp4/a.wav"),
        (["--wav", "a" * 300], "Cannot write aaa"),
        (["--wav", "."], "is a folder"),
        (["--overlay", "./clip.mp4"], "is an input"),
        (["--wav", "a", "--trace", "./a"], "same file"),
        (["--overlay", "a.gif"], "end its name in .mp4"),
        (["--wav", "a.mp3"], "end its name in .wav"),
        (["--wav", "another.MP4"], "end its name in .wav"),
        ([], "add --wav"),
        (["--wav", "a.wav", "--delay", "nan"], "--delay must be from 0 to 1000"),
        (["--wav", "a.wav", "--delay", "-1"], "--delay must be from 0 to 1000"),
        (["--wav", "a.wav", "--delay", "soon"], "--delay"),
        (["--wave", "a.wav"], "--wav"),
        (["--wav", "a.wav", "--set", "vision.model=clip.mp4"], "clip.mp4"),
        (["--wav", "a.wav", "--set", "vision.model=absent.tflite"], "absent.tflite"),
    ],
)
def test_bad_arguments(refusal, clip, arguments, message):
    assert message in refusal("play", clip, *arguments)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_the_input_is_known_under_another_name(refusal, clip, link):
    link(clip, "alias.wav")
    assert "is an input" in refusal("play", clip, "--wav", "alias.wav")


def test_file_options_need_a_file(refusal):
    assert "need a VIDEO" in refusal("play", "--wav", "a.wav")


def test_a_wav_that_would_outgrow_its_format(refusal, clip, monkeypatch):
    monkeypatch.setattr("appliance.media.wav.MAX_SAMPLES", 1000)
    assert "Split it" in refusal("play", clip, *OUTPUTS)


def test_a_name_cannot_garble_the_terminal(refusal):
    said = refusal("play", os.fsdecode(b"caf\xe9\n\x1b[2J\xc3\xa9.mp4"), "--wav", "a.wav")
    assert r"caf\udce9\n\x1b[2Jé.mp4" in said
