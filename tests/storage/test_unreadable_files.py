"""A stored file that cannot be read is never lost, and a copy is as private as its original."""

from pathlib import Path

import pytest

from appliance.service.supervisor.saved_state import SavedState
from appliance.storage.paths import app_paths
from appliance.storage.versioned_json import read_calibration, write_stored
from tests.support.paths import STORED
from tests.support.videos import noise, write_video

FOUND = read_calibration(STORED / "0.2.0" / "calibration.json")
NEWER = '{"format": 2, "fields": []}'
UNREADABLE = [NEWER, '{"format": 1, "content": {"vi', "[]"]


def store(text):
    app_paths().state_folder.mkdir(exist_ok=True)
    app_paths().calibration.write_text(text)
    app_paths().calibration.chmod(0o600)


def modes():
    return {path.stat().st_mode & 0o777 for path in app_paths().state_folder.glob("calibration*")}


@pytest.fixture(params=["command", "service", "service that was already running"])
def calibrate_over(request, theremin, monkeypatch):
    monkeypatch.setattr("appliance.calibration.from_video.from_recording", lambda *_: FOUND)

    def by_command(text):
        store(text)
        status, out, _ = theremin("calibrate", write_video("poses.mp4", noise(2)))
        assert status == 0
        assert (app_paths().state_folder / out.split()[-1].rstrip(".")).read_text() == text

    def by_service(text):
        app_paths().calibration.unlink(missing_ok=True)
        running = SavedState(app_paths())
        store(text)
        saved = SavedState(app_paths()) if request.param == "service" else running
        saved.calibration.value = FOUND
        saved.save()

    return by_command if request.param == "command" else by_service


def test_each_unreadable_calibration_is_kept_with_its_permissions(calibrate_over):
    for text in UNREADABLE:
        calibrate_over(text)
        assert read_calibration(app_paths().calibration) == FOUND
    kept = [path.read_text() for path in app_paths().state_folder.glob("*.unreadable")]
    assert sorted(kept) == sorted(UNREADABLE)
    assert modes() == {0o600}


def test_a_reset_and_its_undoing_keep_a_calibration_private():
    write_stored(app_paths().calibration, FOUND)
    app_paths().calibration.chmod(0o600)
    saved = SavedState(app_paths())
    for in_use, reset in ((None, FOUND), (FOUND, None)):
        saved.calibration.value, saved.reset_calibration.value = in_use, reset
        saved.save()
        assert modes() == {0o600}


def test_a_newer_format_of_another_shape_is_not_called_damaged(refusal):
    Path("field.json").write_text(NEWER)
    clip = write_video("clip.mp4", noise(2))
    assert "has format 2" in refusal("play", clip, "--wav", "a.wav", "--calibration", "field.json")
