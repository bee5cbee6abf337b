"""`theremin calibrate`, on recordings and with prompts."""

import pytest

from appliance.calibration.geometry import CalibrationStep, Progress
from appliance.service.control.protocol import Answer
from appliance.storage.paths import app_paths
from appliance.storage.versioned_json import read_calibration
from tests.fakes.control_socket import scripted, status
from tests.support.calibration_poses import HIGH, LOW, between
from tests.support.stage import Hand, picture
from tests.support.videos import write_video

FPS = 10


def recording(path, low=LOW, high=HIGH, away_s=0, always=()):
    moving = [picture([*always, *between(low, high, n / 6)]) for n in range(7)]
    pictures = [picture(always)] * round(away_s * FPS) + moving[:1] * 12 + moving + moving[-1:] * 12
    return write_video(path, pictures, FPS)


def span(path):
    made = read_calibration(path)
    return made.high_edge - made.low_edge


@pytest.mark.parametrize("away_s", [0, 0.5])
def test_a_recording_calibrates_whether_or_not_it_starts_empty(theremin, tmp_path, away_s):
    video = recording(tmp_path / "poses.mp4", away_s=away_s)
    assert theremin("calibrate", video, "--out", "made.json").status == 0
    assert span(tmp_path / "made.json") == pytest.approx(HIGH[1].x - LOW[1].x, abs=0.003)
    assert not app_paths().calibration.exists()


def test_with_no_service_the_result_is_stored_and_a_still_thing_is_ignored(theremin, tmp_path):
    low, high = ([hand._replace(y=0.68) for hand in pose] for pose in (LOW, HIGH))
    video = recording(tmp_path / "poses.mp4", low, high, always=[Hand(0.42, 0.135, 0.18)])
    assert "1 still thing is ignored" in theremin("calibrate", video).out
    assert span(app_paths().calibration) == pytest.approx(HIGH[1].x - LOW[1].x, abs=0.003)


@pytest.mark.parametrize(
    ("high", "cause"), [(LOW, "two poses"), ([HIGH[0], Hand(0.6, 0.2)], "too narrow")]
)
def test_a_poor_recording_is_refused(refusal, tmp_path, high, cause):
    video = recording(tmp_path / "poses.mp4", high=high)
    assert cause in refusal("calibrate", video, "--out", "made.json")


@pytest.mark.parametrize(
    ("end", "exit_status"), [(CalibrationStep.DONE, 0), (CalibrationStep.REFUSED, 1)]
)
def test_each_prompt_is_shown_once(theremin, end, exit_status):
    steps = [*map(CalibrationStep, ["hands away"] * 2 + ["low pose"] * 2 + ["high pose"]), end]
    with scripted(Answer(True, ""), *(status(progress=Progress(s, s.value)) for s in steps)):
        outcome = theremin("calibrate")
    assert outcome.status == exit_status
    assert outcome.out.splitlines()[:3] == ["hands away", "low pose", "high pose"]
    assert end.value in (outcome.err if exit_status else outcome.out)


def test_mistakes_on_the_command_line(refusal):
    assert "only one" in refusal("calibrate", "--reset", "--undo")
    assert "need a VIDEO" in refusal("calibrate", "--out", "made.json")
    assert "absent.mp4" in refusal("calibrate", "absent.mp4")
    assert "not running" in refusal("calibrate")
