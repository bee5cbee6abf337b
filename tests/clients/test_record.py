"""`theremin record`: a take keeps time, and survives however it ends."""

import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

from appliance.media.container import count_frames
from appliance.media.video import read_video
from tests.fakes.control_socket import PLAYING, RATE_HZ, scripted, sound, status, view
from tests.support.processes import until
from tests.support.videos import noise

SECOND = [sound(10 + n / 20) for n in range(20)]


def started(*arguments, **options):
    command = [sys.executable, "-m", "appliance", "record", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def test_a_gap_becomes_silence_and_is_reported(theremin):
    with scripted(PLAYING, *SECOND[:4], *SECOND[10:]):
        status, out, err = theremin("record", "a.wav", "--seconds", 0.9)
    samples, rate_hz = soundfile.read("a.wav")
    expected = np.repeat([0.25] * 2 + [0] * 3 + [0.25] * 4, RATE_HZ // 10)
    assert (status, rate_hz, out) == (0, RATE_HZ, "Wrote a.wav: 0.9 s.\n")
    np.testing.assert_allclose(samples, expected, atol=1e-6)
    assert "1 gap, filled with 0.30 s of silence" in err


@pytest.mark.parametrize("drift", [-0.001, 0.001])
def test_a_drifting_jittery_clock_makes_no_gap(theremin, drift):
    jitter_s = np.random.default_rng(0).uniform(-0.002, 0.002, 1200)
    pieces = (
        sound(n / 20 * (1 + drift) + s, rate_hz=8000) for n, s in enumerate(jitter_s.tolist())
    )
    with scripted(PLAYING, *pieces):
        assert theremin("record", "a.wav", "--seconds", 60).err == ""
    assert soundfile.read("a.wav")[0].min() > 0.24


def test_the_video_holds_the_same_jpegs_at_their_own_times(theremin):
    times_s = [0.1, 0.108, 0.15, 0.4, 0.433]
    views = [view(10 + s, bgr) for s, bgr in zip(times_s, noise(5, 160, 120), strict=True)]
    with scripted(PLAYING, SECOND[0], *views, *SECOND[1:]):
        assert theremin("record", "a.wav", "--video", "a.mkv", "--seconds", 1).status == 0
    with av.open("a.mkv") as container:
        stored = [(float(p.pts * p.time_base), bytes(p)) for p in container.demux() if p.size]
    assert stored == [(s, each.jpeg) for s, each in zip(times_s, views, strict=True)]
    replayed_s = [frame.time_s + 0.1 for frame, _ in read_video(Path("a.mkv"))]
    assert replayed_s == pytest.approx(times_s)


@pytest.mark.parametrize(
    ("ending", "message"), [((), "stopped"), ((sound(11, rate_hz=44100),), "changed to 44100 Hz")]
)
def test_an_early_end_keeps_the_take(theremin, ending, message):
    with scripted(PLAYING, *SECOND, *ending, then_stop=True):
        status, _, err = theremin("record", "a.wav", "--video", "a.mkv")
    assert (status, soundfile.info("a.wav").frames) == (1, RATE_HZ)
    assert message in err
    assert "No picture came" in err
    assert list(Path().iterdir()) == [Path("a.wav")]


def test_a_take_of_set_length_ends_when_the_card_has_gone(theremin):
    with scripted(PLAYING, *SECOND, status(uptime_s=104.0)):
        assert "1.00 s of silence" in theremin("record", "a.wav", "--seconds", 2).err
    assert soundfile.info("a.wav").frames == 2 * RATE_HZ


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_a_whole_file(tmp_path, number):
    wav = tmp_path / "a.wav"

    def header_is_current():
        return wav.exists() and int.from_bytes(wav.read_bytes()[40:44], "little") > 100_000

    with scripted(PLAYING, *SECOND, status(uptime_s=102.0)), started(wav) as process:
        until(header_is_current)
        process.send_signal(number)
        assert process.wait() == (-number if number == signal.SIGKILL else 0)
    assert soundfile.info(wav).frames >= (0.9 if number == signal.SIGKILL else 1) * RATE_HZ


@pytest.mark.parametrize("with_video", [False, True])
def test_a_full_disk_keeps_what_fitted(tmp_path, with_video):
    wav, video = tmp_path / "a.wav", tmp_path / "a.mkv"
    limit = 3_000_000 if with_video else 100_000
    views = [view(10 + n / 10, bgr) for n, bgr in enumerate(noise(100, 320, 240))]
    with scripted(PLAYING, *SECOND, *views, then_stop=True):
        process = started(
            wav,
            *(["--video", video] if with_video else []),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        )
        err = process.communicate()[1]
    assert (process.returncode, len(err.splitlines())) == (1, 1), err
    assert "Make room" in err
    assert soundfile.info(wav).frames == min(RATE_HZ, (limit - 44) // 3)
    if with_video:
        fitted = limit // len(views[0].jpeg)
        assert count_frames(video) == len(list(read_video(video))) >= fitted - 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["old.wav"], "old.wav exists"),
        (["a.wav", "--video", "absent/a.mkv"], "Cannot write absent/a.mkv"),
        (["a.mp3"], "in .wav"),
        (["a.wav", "--video", "a.mp4"], "in .mkv"),
        (["a.wav", "--seconds", "nan"], "--seconds must be"),
        (["a.wav", "--seconds", "1"], "No sound came"),
    ],
)
def test_a_take_that_cannot_be_is_refused(refusal, arguments, message):
    Path("old.wav").write_text("an earlier take")
    with scripted(PLAYING, status(uptime_s=110.0)):
        assert message in refusal("record", *arguments)


def test_the_last_of_the_disk_is_left_to_the_box(refusal, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with scripted(PLAYING, *SECOND):
        assert "MB free" in refusal("record", "a.wav")
