"""`theremin play VIDEO`, from a video file to what it writes."""

import csv
from pathlib import Path

import av
import numpy as np
import pytest

from appliance.demo.scene import Placing
from tests.support.audio_analysis import WavAnalysis
from tests.support.videos import filmed, noise, write_video

A4_SHARE, LOUD_SIZE = 0.75, 0.19


@pytest.fixture(scope="module")
def held_a4():
    return filmed(lambda _: Placing(A4_SHARE, LOUD_SIZE), 1)


@pytest.fixture(scope="module")
def clip(held_a4, tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("clips") / "la tenu, à deux mains.mp4", held_a4)


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_a_held_note_sounds_and_is_traced(theremin, clip):
    status, out, err = theremin("play", clip, "--wav", "a.wav", "--trace", "a.csv")
    assert (status, err) == (0, "")
    assert "Wrote a.wav, a.csv: 1.0 s" in out
    heard = WavAnalysis("a.wav")
    assert (heard.rate_hz, len(heard.samples)) == (48000, 48000)
    assert heard.cents(0.6, 0.9) == pytest.approx(0, abs=20)
    assert 0.2 < heard.peak(0, 1) <= 10 ** (-12 / 20)
    assert heard.peak(0.9999, 1) < 0.01, "the file ends on a click"

    trace = rows("a.csv")
    assert [float(row["time_s"]) for row in trace] == pytest.approx(np.arange(30) / 30, abs=1e-6)
    assert trace[-1]["hands"] == "2"
    assert float(trace[-1]["pitch_hz"]) == pytest.approx(440, rel=0.012)
    assert float(trace[-1]["volume"]) > 0.8


def test_every_run_is_the_same(theremin, clip):
    for name in "ab":
        theremin("play", clip, "--wav", f"{name}.wav", "--trace", f"{name}.csv", "--delay", 20)
    assert Path("a.wav").read_bytes() == Path("b.wav").read_bytes()
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()


@pytest.mark.parametrize("delay_ms", [0, 35, 200])
def test_a_frame_first_affects_the_sound_after_the_delay(theremin, delay_ms):
    """Two lossless clips part ways at 0.7 s. Their sounds must not do so before it has arrived."""
    for name, step_share in (("still", 0), ("moved", 0.02)):
        pictures = filmed(
            lambda t, s=step_share: Placing(A4_SHARE + s * (t > 0.69), LOUD_SIZE), 1, 10
        )
        write_video(f"{name}.avi", pictures, 10, codec="rawvideo", pix_fmt="bgr24")
        theremin("play", f"{name}.avi", "--wav", f"{name}.wav", "--delay", delay_ms)
    still, moved = WavAnalysis("still.wav"), WavAnalysis("moved.wav")
    assert still.length_s == moved.length_s == 1
    parting_s = np.flatnonzero(still.samples != moved.samples)[0] / still.rate_hz
    assert 0 <= parting_s - (0.7 + delay_ms / 1000) + 1e-9 < 0.003


def test_settings_reach_the_sound(theremin, clip):
    Path("quiet.toml").write_text("[sound]\nceiling_db = -30\nrate_hz = 22050\n")
    shifted = ["--set", "pitch.low_edge=0.45", "--set", "pitch.high_edge=0.85"]
    theremin("play", clip, "--wav", "a.wav", "--config", "quiet.toml", *shifted)
    heard = WavAnalysis("a.wav")
    assert (heard.rate_hz, heard.length_s) == (22050, 1)
    assert 0.025 < heard.peak(0, 1) <= 10 ** (-30 / 20)
    assert heard.cents(0.6, 0.9) == pytest.approx(600, abs=20)


def test_a_sideways_clip_at_an_uneven_rate_plays_the_same_note(theremin, held_a4):
    times_ms = np.cumsum([2000] + [20, 45, 35] * 10).tolist()
    sideways = [np.rot90(picture) for picture in held_a4]
    write_video("phone.mp4", sideways, times_ms=times_ms, rotation=(-90, False))
    assert theremin("play", "phone.mp4", "--wav", "a.wav").status == 0
    heard = WavAnalysis("a.wav")
    assert heard.length_s == pytest.approx(1, abs=0.035)
    assert heard.cents(0.6, 0.9) == pytest.approx(0, abs=20)


def test_an_empty_room_is_silent_and_says_why(theremin):
    write_video("room.mp4", filmed(lambda _: Placing(None, None), 1, 7), 7)
    status, _, err = theremin("play", "room.mp4", "--wav", "a.wav", "--trace", "a.csv")
    assert status == 0
    assert "exactly two hands" in err
    assert not WavAnalysis("a.wav").samples.any()
    assert {(row["hands"], row["pitch_hz"]) for row in rows("a.csv")} == {("0", "")}


def test_the_overlay_shows_both_hands_and_carries_the_sound(theremin, clip):
    assert theremin("play", clip, "--overlay", "o.mp4", "--set", "sound.rate_hz=9000").status == 0
    with av.open("o.mp4") as overlay:
        pictures = [frame.to_ndarray(format="bgr24") for frame in overlay.decode(video=0)]
    assert len(pictures) == 30
    blue, green, red = pictures[-1].astype(int).transpose(2, 0, 1)[:, 240]
    # Bare skin is 45 redder than it is green, and 70 redder than it is blue.
    assert blue[430] > red[430] - 20, "the pitch hand is tinted blue, on the right"
    assert green[135] > red[135] - 15, "the volume hand is tinted green, on the left"
    with av.open("o.mp4") as overlay:
        sound = np.concatenate([frame.to_ndarray()[0] for frame in overlay.decode(audio=0)])
    assert len(sound) == pytest.approx(48000, abs=2048)
    assert np.abs(np.fft.rfft(sound, 48000)).argmax() == pytest.approx(440, abs=6)


def test_a_fast_clip_of_odd_size_gives_an_overlay_of_60_fps(theremin):
    write_video("fast.mkv", noise(48, 128, 75), 240, codec="ffv1", pix_fmt="gray")
    assert theremin("play", "fast.mkv", "--overlay", "o.mp4", "--trace", "a.csv").status == 0
    assert len(rows("a.csv")) == 48
    with av.open("o.mp4") as overlay:
        assert overlay.streams.video[0].frames in (12, 13)


def test_a_wav_is_stereo_only_on_request(theremin, clip):
    theremin("play", clip, "--wav", "mono.wav", "--preset", "saucer")
    theremin("play", clip, "--wav", "both.wav", "--preset", "saucer", "--stereo")
    assert WavAnalysis("mono.wav").samples.ndim == 1
    left, right = WavAnalysis("both.wav").samples.T
    assert (left - right).std() > 0.1 * left.std()
