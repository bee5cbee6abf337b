import shutil
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pytest
from hypothesis import settings

from appliance.cli.main import run
from tests.fakes.alsa import FakeAlsa
from tests.support.audio_capture import listening
from tests.support.box import Box
from tests.support.paths import SHARED

settings.register_profile("quick", max_examples=50, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


class CommandResult(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def private_folders(monkeypatch):
    """Keeps each test away from the settings and state of whoever runs it."""
    # tmp_path is too long for this, since a socket's path holds only 107 bytes.
    with TemporaryDirectory(prefix="theremin-") as folder:
        for kind in ("CONFIG_HOME", "STATE_HOME"):
            Path(folder, kind).mkdir()
            monkeypatch.setenv(f"XDG_{kind}", f"{folder}/{kind}")
        yield


@pytest.fixture
def theremin(tmp_path, monkeypatch, capfd):
    """Runs a command line in an empty folder. What C libraries print is caught too."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        capfd.readouterr()
        return CommandResult(run([str(argument) for argument in arguments]), *capfd.readouterr())

    return command


@pytest.fixture
def refusal(theremin, tmp_path):
    """Runs a command line that must fail in a line or two and change no file. Gives the message."""

    def files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def command(*arguments):
        before = files()
        status, out, err = theremin(*arguments)
        assert status != 0
        assert out == ""
        assert 1 <= len(err.splitlines()) <= 2, err
        assert files() == before
        return err

    return command


@pytest.fixture
def listener(tmp_path_factory):
    pytest.importorskip("alsaaudio")
    if not shutil.which("pulseaudio"):
        pytest.skip("needs PulseAudio")
    with listening(tmp_path_factory.mktemp("listener")) as started:
        yield started


@pytest.fixture
def box(listener, tmp_path_factory):
    with closing(Box(listener, tmp_path_factory.mktemp("box"))) as made:
        yield made


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the photos and videos in ../shared, which are not part of the project")
    return SHARED


@pytest.fixture
def alsa(monkeypatch):
    monkeypatch.setitem(sys.modules, "alsaaudio", fake := FakeAlsa())
    return fake
