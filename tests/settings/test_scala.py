"""Scala files, as the format defines them and as people save them."""

import math
import os

import pytest

from appliance.errors import ThereminError
from appliance.settings.file.scala import with_scala_read
from tools.bench.tones import settings_with

FILE = "! a.scl\n!\nGamme tempérée \x85 à moi\n 4\n!\n 100.0 C#\n\t5/4   E\\\n 702. cents\n 2\n"
UNCLEAR = (
    r"400|700 c|7|3:2|3.0/2|3/2.0|1 1/2|1 200.0|1,200.0|1.200,0|1'200.0|7.0e2|7e2|7O0.0|440.0 Hz"
    r"|4.0 semitones|7 steps|7 of 12|7/12 oct|7/12edo|3/2 cents|2^7/12|2^(7/12)*2|4\13<3>|4\0|50.0%"
    r"|3/2 * 2|700.0 + 2.0|700.0-2.0|2 x 3/4"
)


def read(folder, content):
    if content is not None:
        (folder / "a.SCL").write_bytes(content)
    return with_scala_read(settings_with({"tuning.scale": "a.SCL"}), folder).tuning


@pytest.mark.parametrize(
    "content",
    [
        FILE.encode("latin-1"),
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.replace("\n", "\r").encode("utf-16"),
        b"\n4 notes\n100.\n5 / 4 ! a third\n\n702.0\n2/1\nwords after the last",
        "cents\n4\n100c\n5/4 386.3\n702 cents // a fifth\n1200\N{CENT SIGN}\n".encode(),
        b"steps\n4\n1\\12\n5/4 (major third)\n702 \\ 1200 G\n2^(12/12)\n",
        b"out of order\n5\n1902.0\n5/8\n-1100.0\n1/1\n1200.0",
    ],
)
def test_every_spelling_gives_the_same_scale(tmp_path, content):
    tuning = read(tmp_path, content)
    assert tuning.scale == pytest.approx((0, 1, 12 * math.log2(5 / 4), 7.02))
    assert tuning.scale_period == 12


@pytest.mark.parametrize("pitches", [r"4\12|7\12", "400c|700 cents", "2^(4/12)|2**(7/12)"])
def test_steps_cents_and_powers_are_read_as_meant(tmp_path, pitches):
    content = f"x|3|{pitches}|2/1".replace("|", "\n").encode()
    assert read(tmp_path, content).scale == pytest.approx((0, 4, 7))


def test_the_last_pitch_is_the_period(tmp_path):
    tuning = read(tmp_path, b"twelfths\n2\n7/3\n3/1\n")
    assert tuning.scale == pytest.approx((0, 12 * math.log2(7 / 3)))
    assert tuning.scale_period == pytest.approx(12 * math.log2(3))


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (b"", 1),
        (b"!\nno count\n100.0\n", 3),
        (b"x\n0\n", 2),
        (b"x\n1001\n" + b"2/1\n" * 1001, 2),
        (b"x\n3\n3/2\n2/1\n", 2),
        (b"x\n2\n5/4\n3/2\n2/1\n", 2),
        *((b"!\nx\n2\n%s\n2/1\n" % pitch.encode(), 4) for pitch in UNCLEAR.split("|")),
        (b"x\n2\n3/2\n!\n1/2\n", 5),
        *(
            (b"!\nx\n2\n%s\n2/1\n" % pitch, 4)
            for pitch in (b"-3/2", b"3/0", b"0", b"3/2/1", b"3/", b"701,9", b"1.2.3", b"\x1b[2J")
        ),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_names_its_line(tmp_path, content, line):
    with pytest.raises(ThereminError, match=f"a.SCL, line {line}: ") as caught:
        read(tmp_path, content)
    assert str(caught.value).isprintable()


def test_a_file_that_is_missing_or_huge_or_a_pipe_is_refused(tmp_path):
    with pytest.raises(ThereminError, match="No such file"):
        read(tmp_path, None)
    with pytest.raises(ThereminError, match="over 256 kB"):
        read(tmp_path, b"!" * 300_000)
    (tmp_path / "a.SCL").unlink()
    os.mkfifo(tmp_path / "a.SCL")
    with pytest.raises(ThereminError, match="line 1"):
        read(tmp_path, None)
