"""The referee, on rendered photos and made-up faults, and the arithmetic of the Arm projection."""

import json

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from appliance.demo.anatomy import HandPose
from appliance.demo.hands import draw_hand
from appliance.demo.skin import Appearance
from appliance.instrument.motion import Motion, PlayState
from appliance.settings.schema import Settings
from tests.support.stage import Hand, picture
from tools.bench.arm.boards import Board
from tools.bench.arm.emulator import read_counts
from tools.bench.arm.guest import COUNTED_FRAMES
from tools.bench.arm.projection import Counts, projected
from tools.bench.compare import chart, rival
from tools.bench.periods import render_periods
from tools.bench.referee import performance as script
from tools.bench.referee import real, scene_faults, scenes
from tools.bench.referee.__main__ import main
from tools.bench.referee.feel import FeelRun
from tools.bench.referee.photos import WIDTH_PX


def referee(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def sine(cents, audible):
    return 0.2 * audible * np.sin(2 * np.pi * np.cumsum(440 * 2 ** (cents / 1200)) / 48000)


@pytest.fixture
def photos(tmp_path):
    """One LabelMe photo, `drawn`, of two drawn hands."""
    hand = draw_hand(HandPose(spread=0.3), Appearance(seed=3), length_px=230, size_px=(256, 480))
    photo, shapes = np.full((480, 640, 3), 125.0), []
    outline = max(cv2.findContours(np.uint8(hand.coverage > 127), 0, 2)[0], key=len)[:, 0]
    for left in (30, 350):
        place, alpha = photo[:, left : left + 256], hand.bgra[..., 3:] / 255
        place += alpha * (hand.bgra[..., :3] - place)
        shapes.append({"points": np.add(outline, (left, 0)).tolist()})
    cv2.imwrite(str(tmp_path / "drawn.jpg"), photo.astype(np.uint8))
    (tmp_path / "drawn.json").write_text(json.dumps({"imagePath": "drawn.jpg", "shapes": shapes}))
    return tmp_path


def test_a_perfect_tracker_without_prediction_is_late_by_the_delay_alone(tmp_path):
    run, time_s = FeelRun("", "full"), np.arange(round(script.END_S * 120)) / 120
    edges_px = script.edge_px_at(time_s, 6) + script.reach_px_at(time_s)
    cents = (edges_px - 0.75 * WIDTH_PX) * script.CENTS_PER_PIXEL
    readings = [
        rival.Reading(*row) if script.ENTER_S <= row[0] < script.LEAVE_S else rival.Reading(row[0])
        for row in zip(time_s, cents, script.size_at(time_s), strict=True)
    ]
    verdict = run.judge(rival.sound(readings, 1, Settings(), 0.02, script.END_S), 48000)
    figures = {figure.name: figure for figure in verdict.figures}
    # The delay, half a frame and the oscillator's glide.
    assert figures["vibrato_lag_ms"].value == pytest.approx(20 + 1000 / 240 + 1, abs=0.5)
    missed = {name for name, figure in figures.items() if not figure.holds}
    assert missed == {"vibrato_lag_ms", "leap_lag_ms", "volume_lag_ms"}

    chart.draw(run, {"one": verdict.cents, "other": verdict.cents}, tmp_path / "plot.svg")
    assert "<image" not in (tmp_path / "plot.svg").read_text()


def test_feel_films_once_and_reports_the_real_commands_sound(photos):
    result = referee("feel", photos, photos / "clips", "--photo=drawn", "--goals=30fps")
    assert "| `length_error_s` | <= 0.05 | 0.00 | 0.00 | 1/1 |" in result.output
    assert result.exit_code == ("MISSED" in result.output)
    kept = FeelRun("drawn", "30fps").clip(photos / "absent", photos / "clips")
    assert list((photos / "clips").iterdir()) == [kept]


def test_a_photo_of_hands_matches_its_label_and_is_not_empty(photos):
    assert float(referee("masks", photos).output.split()[1]) > 0.7
    result = referee("empty", photos)
    assert (result.exit_code, result.output.split()[:2]) == (1, ["false_hand_percent", "100.000"])


def test_missing_inputs_are_named(photos):
    assert "absent.json" in str(referee("feel", photos, photos, "--photo=absent").exception)
    faceless = referee("scenes", photos, "face_leans_in", "--photo=drawn")
    assert "validation_empty" in str(faceless.exception)
    assert "*.mp4" in str(referee("real", photos).exception)
    (photos / "empty.mp4").touch()
    assert "must be a video" in str(referee("real", photos).exception)


def test_a_scenes_faults_are_named():
    scene, time_s = scenes.SCENES["control"], np.arange(5 * 48000) / 48000
    edges_px = np.interp(time_s - 0.03, time_s[::48], [scene.edge_px(t) for t in time_s[::48]])
    cents = (edges_px - 480) * script.CENTS_PER_PIXEL
    level = np.interp(time_s, (0.6, 0.7, 4.1, 4.2), (0, 1, 1, 0))

    def faults(cents, level):
        return "; ".join(scene_faults.faults(scene, sine(cents, level), 48000))

    assert faults(cents, level) == ""
    off_cents, fault = faults(cents + 60 * (abs(time_s - 2) < 0.1), level).split(" ", 1)
    assert (int(off_cents), fault) == (pytest.approx(60, abs=2), "cents off (30 allowed)")
    assert faults(cents, level * (abs(time_s - 2) > 0.1)).startswith("cuts out for")
    assert faults(cents, 0) == "silent"


def test_real_finds_a_pitch_that_depends_on_the_direction_of_play():
    cents, size = 10.0 * np.arange(60), np.full(60, 0.2)
    shifted = cents + real.SHIFT_PX * script.CENTS_PER_PIXEL
    plays = [
        real.Play(own, own_size, sine(own.repeat(1600), 1), 48000)
        for own, own_size in ((cents, size), (shifted + 2, size), (shifted[::-1] + 7, size * 1.01))
    ]
    edges_px = {str(n): 50 - cents[n] / script.CENTS_PER_PIXEL for n in range(60)}
    figures = list(real.figures([real.errors(plays, 30, edges_px)]).values())
    assert figures[:6] == pytest.approx([100, 7, 7, 1, 2, 0], abs=0.5)


@pytest.mark.parametrize("options", [[], ["--mediapipe"]])
def test_real_has_a_row_for_each_clip_and_tracker(tmp_path, options):
    if options:
        pytest.importorskip("mediapipe", reason="needs the environment with MediaPipe")
    frames = (picture([Hand(0.25), Hand(0.7 + number / 640)]) for number in range(30))
    script.write_clip(tmp_path / "drawn.avi", frames, 30)
    (tmp_path / "drawn.avi").rename(tmp_path / "drawn.mp4")
    rows = [row.split(" | ") for row in referee("real", tmp_path, *options).stdout.splitlines()]
    own = [row for row in rows if row[0] == "| drawn"]
    assert [row[1] for row in own] == ["Ours", "MediaPipe"][: 1 + len(options)]
    assert float(own[0][2]) > 0 and all(float(row[-2]) > 0 for row in own)


def test_a_second_of_motions_renders_a_second_of_periods():
    motions = [Motion(5 + number / 120, 1 / 120, PlayState.PLAYING) for number in range(121)]
    periods = Settings().sound.rate_hz / Settings().sound.period_frames
    assert render_periods(motions, Settings(), 0.02) == pytest.approx(periods, abs=1)


def test_counts_are_split_by_piece_of_work_and_projected():
    millions = [
        *(("frame", 8), ("frame", 12), ("frame with network", 70), ("periods 10", 5)),
        *(("network", 50), ("hand_landmark_lite", 100), ("palm_detection_lite", 200)),
        *(("hand_crop", 1), ("edge_strip", 2), *[("handed job", 3)] * COUNTED_FRAMES),
    ]
    output = "".join(f"7\n{7 + count * 10**6}\n{label}\n" for label, count in millions)
    counts = Counts.of(read_counts(output))
    assert counts == (10e6, 4e6, 7e6, 3e6, 50e6, 10e6, 0.5e6, 100e6, 200e6)
    times = projected(Board("", "", 0, 2.0, (2, 1), (1, 0.5)), counts, Settings())
    assert times["Tracker, CPU ms a frame"] == pytest.approx([4, 8])
    assert times["Tracker on two cores, ms from frame to note"] == pytest.approx([2.75, 5.5])
    assert times["Whole-frame network, ms a run"] == pytest.approx([17.5, 35])
