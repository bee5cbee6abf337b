"""The benchmark's films show what their truth says."""

from dataclasses import replace

import numpy as np
import pytest

from appliance.errors import ThereminError
from appliance.settings.schema import Settings
from tools.bench.rendered import cast, turning
from tools.bench.rendered.script import Script, Stage, placement_at
from tools.bench.rendered.studio import Studio, smeared
from tools.train.render.film import FilmedHand, lens


@pytest.fixture
def studio(shared, tmp_path):
    return Studio(shared / "data" / "train", tmp_path)


def entrance(stage):
    """Three frames: the pitch hand out of view, then twice standing in it."""
    away, there = stage.pitch_hand(2), stage.pitch_hand(0.8)
    pitch = [(0.005, away), (0.01, there), (2 / 60, there)]
    return Script("entrance", stage, pitch, [(0, stage.volume_hand(1))])


def test_the_true_edge_is_where_the_picture_shows_it_and_is_filmed_once(studio, tmp_path):
    script = entrance(cast.BEAMS)
    film = studio.film(script)
    changed = np.abs(film.pictures[2].astype(int) - film.pictures[0]).max(axis=2) > 12
    above_wrist = changed[:300].any(axis=0)
    assert above_wrist.argmax() == pytest.approx(640 * (1 - film.edge_shares[2]), abs=1.5)

    without_data = Studio(tmp_path / "absent", studio.cache)
    assert np.array_equal(without_data.film(script).pictures, film.pictures)


def test_a_room_that_training_saw_is_refused(studio):
    with pytest.raises(ThereminError, match="set-aside"):
        studio.film(entrance(Stage("seen", 0, "legado_clasico_up00")))


def test_blur_spreads_a_point_without_moving_it():
    point = np.zeros((21, 21), np.float32)
    point[10, 10] = 1
    across = smeared(point, np.array([-8.0, 0]))[10]
    offsets_px = np.arange(-10, 11)
    assert across.sum() == pytest.approx(1)
    assert across @ offsets_px == pytest.approx(0, abs=1e-5)
    assert across @ offsets_px**2 == pytest.approx(8**2 / 12, rel=0.05)


def test_the_walk_for_drift_rests_on_still_frames_and_leaves_the_picture():
    numbers, visits = turning.wander(60, minutes=1)
    path = turning.script(cast.BEAMS).pitch
    assert len(numbers) >= 3600 and np.abs(np.diff(numbers)).max() <= 2
    assert [place for _, place, _ in visits[:3]] == [0, 1, 2]
    start = 0
    for end_s, place, left in visits:
        end, place_s = round(end_s * 60), turning.PLACES_S[place]
        assert set(numbers[end - 60 : end]) == {round(place_s * 60)}
        assert placement_at(path, place_s + 0.004).x_cm == pytest.approx(
            dict(path)[place_s].x_cm, abs=1e-3
        )
        assert (round(turning.GONE_S * 60) in numbers[start:end]) == left
        start = end


@pytest.mark.parametrize("lens_deg", [62, 79])
def test_the_volume_hands_heights_give_the_default_sizes(studio, lens_deg):
    stage, sizes = replace(cast.PORCH, lens_deg=lens_deg), Settings().volume
    hand = FilmedHand(studio.data, lens(lens_deg), stage.person, right=False)
    for height_share, size in ((0, sizes.silent_size), (1, sizes.full_size)):
        covered = hand.render(stage.volume_hand(height_share)).hand.mean() / 255
        assert covered**0.5 == pytest.approx(size, rel=0.015)
