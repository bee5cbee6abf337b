"""`theremin play` and `theremin bench`, as real processes."""

import os
import signal
from contextlib import suppress

import numpy as np
import pytest

from appliance.demo.scene import Placing
from tests.support.audio_analysis import CEILING
from tests.support.audio_capture import cents_of_cycles
from tests.support.processes import TIMEOUT_S, alive, child_of, until
from tests.support.videos import filmed, write_video

pytest.importorskip("alsaaudio")
NO_CARD = "--set", "sound.device=null"


@pytest.fixture(scope="module")
def held_note(tmp_path_factory):
    path = tmp_path_factory.mktemp("live") / "held.mp4"
    return write_video(path, filmed(lambda time_s: Placing(0.75, 0.19), 1, 1) * 400, 20)


@pytest.fixture
def sounding(listener, held_note):
    """`theremin play` in the middle of a note. A long period keeps underruns out of the way."""
    options = "--set", f"camera.device={held_note}", "--set", "sound.period_frames=2048"
    process = listener.theremin("play", *options)
    until(lambda: listener.level() > 0.8 * CEILING or process.poll() is not None)
    assert process.poll() is None, process.communicate()
    return process


def group_is_empty(leader):
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(ProcessLookupError):
            if os.getpgid(int(pid)) == leader and alive(pid):
                return False
    return True


def ended(process):
    """The exit status and output, once the process has gone and has left no orphan."""
    out, err = process.communicate(timeout=TIMEOUT_S)
    until(lambda: group_is_empty(process.pid))
    return process.returncode, out, err


def assert_faded(listener):
    samples = np.trim_zeros(listener.recorded_after(0.3), "b")
    assert listener.level() == 0
    assert np.abs(samples[-120:]).max() < 0.25 * CEILING  # a cycle's worth: it was not cut off


def test_a_clip_played_live_is_heard_at_its_pitch(listener, tmp_path):
    def path(time_s):  # F#4, then a glide up to C5
        return Placing(np.interp(time_s, (1.2, 1.5), (0.70, 0.80)), 0.19)

    pictures = filmed(path, 3.5)
    # On a busy machine the network may take seconds to find the hands.
    clip = write_video(tmp_path / "two notes.mp4", pictures[:30] * 4 + pictures[30:], 30)
    status, out, err = ended(listener.theremin("play", "--set", f"camera.device={clip}"))
    assert (status, err) == (0, "")
    assert "2 hands" in out

    samples = listener.recorded_after(0.1)
    cents = cents_of_cycles(samples, 0.3 * CEILING)
    low, high = (np.flatnonzero(np.abs(cents - note) < 20) for note in (-300, 300))
    assert min(len(low), len(high)) > 100
    assert len(low) + len(high) > 0.7 * len(cents)
    assert np.median(low) < np.median(high)
    assert 0.8 * CEILING < np.abs(samples).max() < 1.001 * CEILING


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)],
    ids=["Ctrl-C", "SIGTERM"],
)
def test_a_signal_ends_play_with_a_fade(listener, sounding, send, number):
    send(sounding.pid, number)
    status, _, err = ended(sounding)
    assert (status, err) == (0, "")
    assert_faded(listener)


def test_killing_the_supervisor_fades_the_note_and_leaves_no_orphan(listener, sounding):
    os.kill(child_of(sounding, "vision"), signal.SIGSTOP)  # as if stuck in a driver
    sounding.kill()
    assert ended(sounding)[2] == ""
    assert_faded(listener)


@pytest.mark.parametrize("name", ["vision", "audio"])
def test_killing_a_child_ends_play_with_one_line(listener, sounding, name):
    os.kill(child_of(sounding, name), signal.SIGKILL)
    status, _, err = ended(sounding)
    assert (status, err) == (1, f"theremin: The {name} process stopped (Killed).\n")
    listener.recorded_after(0.3)
    assert listener.level() == 0


def test_bench_measures_drawn_hands_in_silence(listener):
    status, out, err = ended(listener.theremin("bench", "--drawn", "--seconds", "1"))
    assert (status, err) == (0, "")
    assert all(label in out for label in ("fps tracked", "Underruns", "Frame in to sample written"))
    assert "nan" not in out
    assert not listener.recorded_after(0.1).any()


@pytest.mark.parametrize(
    ("device", "cause"),
    [
        ("absent", "Cannot find camera 'absent'"),
        (".", "neither a camera"),
        ("notes.txt", "notes.txt"),
    ],
)
def test_a_wrong_camera_is_refused(refusal, tmp_path, device, cause):
    (tmp_path / "notes.txt").write_text("no video")
    assert cause in refusal("play", "--set", f"camera.device={device}", *NO_CARD)


def test_a_missing_sound_card_is_refused_without_alsa_s_own_chatter(refusal, held_note):
    message = refusal("play", "--set", f"camera.device={held_note}", "--set", "sound.device=hw:31")
    assert message.startswith("theremin: Cannot open sound device 'hw:31'")


def test_a_wrong_model_is_refused(refusal, held_note):
    options = "--set", f"camera.device={held_note}", "--set", f"vision.model={held_note}"
    assert held_note.name in refusal("play", *options, *NO_CARD)
