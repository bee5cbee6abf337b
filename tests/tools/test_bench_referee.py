"""The benchmarks that use the referee, and the arithmetic of the Arm projection."""

import numpy as np
import pytest
from click.testing import CliRunner

from appliance.errors import ThereminError
from appliance.instrument.motion import Motion, PlayState
from appliance.settings.schema import Settings
from tools.bench import feel
from tools.bench.arm.boards import Board
from tools.bench.arm.emulator import read_counts
from tools.bench.arm.projection import Counts, projected
from tools.bench.compare import chart, rival
from tools.bench.periods import render_periods
from tools.bench.referee import Referee, Run

RUN = Run("ml01018", "full", 6)


@pytest.fixture
def referee(shared, tmp_path):
    return Referee(shared / "referee", shared / "data" / "validation", tmp_path)


def test_a_perfect_tracker_without_prediction_is_late_by_the_delay_alone(referee, tmp_path):
    script = referee.performance
    time_s = np.arange(round(script.END * 120)) / 120
    edges_px = script.edge_at(time_s, 6) + script.reach_at(time_s)
    cents = (edges_px - 0.75 * script.WIDTH) * script.CENTS_PER_PIXEL
    readings = [
        rival.Reading(*row) if script.ENTER <= row[0] < script.LEAVE else rival.Reading(row[0])
        for row in zip(time_s, cents, script.size_at(time_s), strict=True)
    ]
    verdict = referee.judge(RUN, rival.sound(readings, 1, Settings(), 0.02, script.END), 48000)
    figures = {figure.name: figure for figure in verdict.figures}
    # The delay, half a frame and the oscillator's glide.
    assert figures["vibrato_lag_ms"].value == pytest.approx(20 + 1000 / 240 + 1, abs=0.5)
    missed = {name for name, figure in figures.items() if not figure.holds}
    assert missed == {"vibrato_lag_ms", "leap_lag_ms", "volume_lag_ms"}

    chart.draw(referee, RUN, {"one": verdict.cents, "other": verdict.cents}, tmp_path / "plot.svg")
    assert "<image" not in (tmp_path / "plot.svg").read_text()


def test_feel_films_once_and_reports_the_real_commands_sound(shared, tmp_path):
    folders = [str(shared / "referee"), str(shared / "data" / "validation"), str(tmp_path)]
    result = CliRunner().invoke(feel.main, [*folders, "--photo=ml01018", "--goals=30fps"])
    assert "| `length_error_s` | <= 0.05 | 0.00 | 0.00 | 1/1 |" in result.output
    assert result.exit_code == ("MISSED" in result.output)
    without_photos = Referee(shared / "referee", tmp_path, tmp_path)
    assert list(tmp_path.iterdir()) == [without_photos.clip(RUN._replace(goals="30fps"))]


def test_a_wrong_folder_or_photo_is_named(referee, tmp_path):
    with pytest.raises(ThereminError, match=r"goals\.json"):
        Referee(tmp_path, tmp_path, tmp_path)
    with pytest.raises(ThereminError, match=r"absent\.json"):
        referee.clip(RUN._replace(photo="absent"))


def test_a_second_of_motions_renders_a_second_of_periods():
    motions = [Motion(5 + number / 120, 1 / 120, PlayState.PLAYING) for number in range(121)]
    periods = Settings().sound.rate_hz / Settings().sound.period_frames
    assert render_periods(motions, Settings(), 0.02) == pytest.approx(periods, abs=1)


def test_counts_are_split_by_piece_of_work_and_projected():
    millions = [
        *(("frame", 2), ("frame", 4), ("frame with network", 63), ("periods 10", 5)),
        *(("network", 50), ("hand_landmark_lite", 100), ("palm_detection_lite", 200)),
    ]
    output = "".join(f"7\n{7 + count * 10**6}\n{label}\n" for label, count in millions)
    counts = Counts.of(read_counts(output))
    assert counts == (3e6, 50e6, 10e6, 0.5e6, 100e6, 200e6)
    times = projected(Board("", "", 0, 2.0, (2, 1), (1, 0.5)), counts, Settings())
    assert times["Tracker, ms a frame"] == pytest.approx([1.5, 3])
    assert times["Network and outlines, ms a run"] == pytest.approx([17.5, 35])
