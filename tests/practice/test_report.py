"""`theremin practice report`, on notes whose pitch and vibrato are known."""

import json

import cv2
import numpy as np
import pytest
import soundfile

from appliance.settings.file.presets import BUILT_IN
from tools.bench.practice import VOICES, Sung, random_notes, report_errors, synthesized
from tools.bench.tones import Stage, absent, moving

PHRASE = [Sung(12, 1, 6, 30), Sung(380, 0.6, rest_s=0), Sung(703, 0.8)]


@pytest.fixture
def take(tmp_path):
    soundfile.write(tmp_path / "take.wav", synthesized(PHRASE), 48000, "PCM_24")
    return "take.wav"


def notes_of(theremin, *arguments):
    status, out, err = theremin("practice", "report", *arguments, "--json")
    assert status == 0, err
    return json.loads(out)["notes"]


@pytest.mark.parametrize("voice", VOICES)
def test_notes_are_read_within_2_cents_and_their_vibrato_within_a_tenth(voice, tmp_path):
    cents, *percents = report_errors(random_notes(7, seed=100 + len(voice)), voice, tmp_path)
    assert cents < 2
    assert max(percents) < 10


def test_the_report_prints_each_note_and_draws_it(theremin, take):
    status, out, _ = theremin("practice", "report", take, "--plot", "take.png")
    _, first, second, third, summary, _ = (line.split() for line in out.splitlines())
    assert status == 0
    assert (first[3], first[6:]) == ("A4", ["6.0", "Hz,", "+/-30"])
    assert (second[3], second[6:], third[3]) == ("C#5", ["none"], "E5")
    assert [float(row[4]) for row in (first, second, third)] == pytest.approx([12, -20, 3], abs=0.5)
    assert summary[:2] == ["3", "notes:"]
    rows, columns = np.nonzero((cv2.imread("take.png") == (60, 150, 30)).all(axis=2))
    assert rows.max() < 150 and columns.min() > 1000  # only the last and highest note is green
    assert theremin("practice", "report", take, "--plot", "take.png").status == 0


def test_errors_are_from_the_players_own_scale_and_reference(theremin, take):
    notes = notes_of(
        theremin, take, "--set", "tuning.scale=major", "--set", "tuning.reference_hz=442"
    )
    assert [note["note"] for note in notes] == ["A4", "C5", "E5"]
    assert notes[1]["error_cents"] == pytest.approx(80 - 7.85, abs=0.5)


def test_a_drift_shows_as_wander_and_not_as_vibrato(theremin):
    cents = np.linspace(-20, 20, 96000)
    soundfile.write(
        "drift.wav", np.sin(np.cumsum(2 ** (cents / 1200)) * (2 * np.pi * 440 / 48000)) / 4, 48000
    )
    (note,) = notes_of(theremin, "drift.wav")
    assert note["wander_cents"] == pytest.approx(cents.std(), rel=0.1)
    assert note["vibrato_hz"] is None


def test_a_reverbs_tail_is_no_note(theremin):
    stage, sung = Stage(BUILT_IN["classic"]), moving(lambda time_s: 8 + 15 * np.sin(38 * time_s))
    soundfile.write(
        "room.wav", np.concatenate((stage.play(sung, 1.2), stage.play(absent, 1))), 48000
    )
    (note,) = notes_of(theremin, "room.wav")
    assert note["length_s"] < 1.25
    assert note["error_cents"] == pytest.approx(12, abs=2)


def test_quick_notes_repeated_notes_and_a_slow_slide_are_told_apart(theremin):
    scale = [Sung(cents, 0.25, rest_s=0) for cents in (0, 200, 300, 200)] + [Sung(0, 0.3)] * 2
    slide = synthesized([Sung(-500, 0.6, rest_s=0), Sung(700, 1.4)], slide_s=0.8)
    soundfile.write("tune.wav", np.concatenate((synthesized(scale, slide_s=0.05), slide)), 48000)
    notes = notes_of(theremin, "tune.wav")
    assert " ".join(note["note"] for note in notes) == "A4 B4 C5 B4 A4 A4 E4 E5"
    assert max(abs(note["error_cents"]) for note in notes) < 2


@pytest.mark.parametrize(
    ("name", "rate_hz"), [("a.flac", 96000), ("a.mp3", 48000), ("a.wav", 8000)]
)
def test_other_formats_and_rates_are_read_without_the_earpieces_channel(theremin, name, rate_hz):
    sound = np.sin(np.outer(np.arange(rate_hz), (445, 600)) * (2 * np.pi / rate_hz)) / 500
    soundfile.write(name, sound, rate_hz)
    (note,) = notes_of(theremin, name)
    assert (note["note"], note["error_cents"]) == ("A4", pytest.approx(19.56, abs=1))


def test_bad_takes_and_plots_are_refused(refusal, take, tmp_path):
    (tmp_path / "text.wav").write_text("no sound")
    (tmp_path / "mine.png").write_text("a drawing")
    soundfile.write("noise.wav", np.random.default_rng(0).uniform(-0.5, 0.5, 48000), 48000)
    soundfile.write("silent.wav", np.zeros(4800), 48000)
    soundfile.write("header.wav", np.zeros(0), 48000)
    for arguments, reason in (
        (["absent.wav"], "No such file"),
        (["text.wav"], "not a sound file"),
        (["header.wav"], "sound"),
        (["noise.wav", "--plot", "new.png"], "no steady note"),
        (["silent.wav"], "no steady note"),
        ([take, "--plot", "mine.png"], "--force"),
        ([take, "--plot", "plot.jpg"], ".png"),
    ):
        assert reason in refusal("practice", "report", *arguments)
