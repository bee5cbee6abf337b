"""What only the installed command, in a process of its own, can show."""

import contextlib
import os
import pty
import signal
import subprocess
import sys

import numpy as np
import pytest

from tests.support.processes import THEREMIN, peak_memory, until
from tests.support.videos import noise, write_video


@pytest.mark.parametrize("command", [[], ["play"], ["segment"], ["demo"], ["bench"]])
def test_help_imports_nothing_heavy(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", THEREMIN, *command, "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "Usage: theremin" in done.stdout
    assert "click" in imported
    assert not imported & {"numpy", "cv2", "av", "ai_edge_litert", "alsaaudio"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing(tmp_path, stop):
    with subprocess.Popen(
        [THEREMIN, "demo"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # ignored under nohup
    ) as process:
        until(lambda: process.poll() is not None or any(map(os.path.getsize, tmp_path.iterdir())))
        process.send_signal(stop)
        assert process.communicate()[1].strip() == b""
    assert process.returncode == 128 + stop
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("output", [("--wav", "a.wav"), ("--overlay", "a.mp4")])
def test_an_output_that_runs_out_of_room_is_removed(tmp_path, output):
    clip = write_video(tmp_path / "clip.mp4", noise(10))
    done = subprocess.run(
        ["sh", "-c", 'ulimit -f 16 && exec "$@"', "sh", THEREMIN, "play", clip, *output],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert done.stderr.startswith(f"theremin: Cannot write {output[1]}: File too large.")
    assert len(done.stderr.splitlines()) == 1
    assert list(tmp_path.iterdir()) == [clip]


def test_a_terminal_gets_a_progress_bar(tmp_path):
    clip = write_video(tmp_path / "clip.mp4", noise(3))
    screen, terminal = pty.openpty()
    command = [THEREMIN, "play", clip, "--wav", tmp_path / "a.wav"]
    shown = b""
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        with contextlib.suppress(OSError):  # how a terminal reports its end
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"Playing" in shown
    assert b"100%" in shown


def test_memory_does_not_grow_with_the_video(tmp_path):
    """Keeping the frames would add 270 MB, and keeping the samples 46 MB."""

    def peak_mb(frames):
        clip = write_video(tmp_path / "clip.mp4", np.zeros((frames, 48, 64, 3), np.uint8), 5)
        options = "--wav", tmp_path / "a.wav", "--set=sound.rate_hz=192000"
        status, used_mb, err = peak_memory("play", clip, *options)
        assert status == 0, err
        return used_mb

    assert peak_mb(320) - peak_mb(20) < 15
