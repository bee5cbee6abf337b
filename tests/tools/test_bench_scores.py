"""The benchmarks' arithmetic, on made-up sounds whose faults are known."""

import numpy as np
import pytest

from appliance.settings.schema import Settings
from tools.bench.figures import Figure, summary
from tools.bench.rendered import scores
from tools.bench.rendered.hearing import FLOOR_DB, during, hear
from tools.bench.rendered.sensor import NOISE_LEVELS, sensed

RATE_HZ = Settings().sound.rate_hz
TIME_S = np.arange(RATE_HZ) / RATE_HZ


def heard(cents, volume):
    turns = np.cumsum(440 * 2 ** ((cents + 0 * TIME_S) / 1200)) / RATE_HZ
    peak = 10 ** (Settings().sound.ceiling_db / 20)
    return hear(np.float32(peak * volume * np.sin(2 * np.pi * turns)), Settings())


def test_a_glide_is_heard_in_tune_and_on_time():
    sound = heard(2400 * TIME_S - 1200, 0.1)
    inside = during(0.02, 0.98)
    assert sound.cents[inside] == pytest.approx(2400 * sound.time_s[inside] - 1200, abs=0.2)
    assert sound.level_db[inside] == pytest.approx(-20, abs=0.05)


def test_silence_has_no_pitch_and_does_not_bend_the_notes_beside_it():
    sound = heard(300, (TIME_S < 0.4) | (TIME_S > 0.6))
    assert np.isnan(sound.note_cents(0.3, 0.5))
    assert (sound.level_db[during(0.41, 0.59)] == FLOOR_DB).all()
    assert np.nanmax(np.abs(sound.cents - 300)) < 0.1
    assert np.isnan(heard(0, 0).cents).all()


@pytest.mark.parametrize(
    ("errors", "cents"),
    [
        (np.full(1000, 25.0), 0),
        (np.r_[np.zeros(500), np.full(10, -40), np.zeros(490)], 40),
        (np.r_[np.zeros(500), np.full(500, 40)], 40),
        (np.linspace(0, 40, 1000), 2),
    ],
    ids=["offset", "spike", "step", "creep"],
)
def test_glitches_are_the_sudden_errors(errors, cents):
    assert scores.glitch(errors) == pytest.approx(cents, abs=0.1)


def test_one_shallow_gap_is_found_among_deep_ones():
    volume = np.maximum(np.sin(6 * np.pi * TIME_S) ** 2 - 0.2, 0) / 0.8
    volume = np.maximum(volume, 0.1 * (np.abs(TIME_S - 0.5) < 0.08))
    gaps_db = scores.gaps_db(heard(0, volume).level_db, 6)
    assert gaps_db == pytest.approx([100, 100, 20, 100, 100], abs=0.2)


def test_a_swell_counts_from_the_lowest_audible_level():
    assert scores.swell_db(np.array([-6.0, -20, -14, -100])) == 6
    assert scores.swell_db(np.array([-6.0, -20, -100, -70])) == 0


def test_the_sensor_adds_fresh_noise_and_bands_that_roll():
    grey = [np.full((120, 160, 3), 100, np.uint8)] * 2
    first, second = (frame.bgr.astype(float) for frame, _ in sensed(grey, 60))
    assert (first - second).std() == pytest.approx(NOISE_LEVELS * 2**0.5, rel=0.05)
    first, second = (frame.bgr.mean(axis=(1, 2)) for frame, _ in sensed(grey, 60, 0.1))
    assert np.ptp(first) == pytest.approx(20, abs=1.5)
    assert np.abs(first - second).max() > 10


def test_nothing_to_measure_misses_its_goal():
    assert not Figure("gap_db", np.nan, least=40).holds
    assert not Figure("glitch_cents", scores.glitch(np.array([])), most=30).holds
    assert Figure("gap_db", 40, least=40).holds


def test_the_worst_run_is_the_furthest_beyond_either_bound():
    runs = [[Figure("lag_ms", lag, -5, 7.5), Figure("aside", 1)] for lag in (-9, 2, 8)]
    assert summary({"": runs}).splitlines()[2:] == [
        "| `lag_ms` | >= -5, <= 7.5 | 2.00 | -9.00 | 1/3 |"
    ]
