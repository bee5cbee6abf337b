"""From measured hands to the pitch that sounds, without a camera's picture between."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

from appliance.instrument import field, fitted
from appliance.instrument.controls import Controls
from appliance.instrument.kalman import KalmanFilter
from appliance.instrument.motion_estimator import MotionEstimator
from appliance.settings.schema import Settings
from appliance.vision.hands import Hands, PitchHand, VolumeHand
from appliance.vision.tracking.tracker import EDGE_NOISE_PX
from tools.bench.rendered.script import eased

BLOCK_S = 0.002
CAMERAS = pytest.mark.parametrize(("fps", "delay_s"), [(120, 0.02), (60, 0.035), (30, 0.06)])


def sounded_cents(cents_at, fps, delay_s, length_s=1.0, stamp=lambda time_s: time_s):
    """A point for the end of each block from `delay_s` on. A frame stamped None is dropped."""
    settings = Settings()
    player, controls, frames, pitches = MotionEstimator(settings), Controls(settings), 0, []
    for now_s in np.arange(delay_s, length_s, BLOCK_S):
        while (time_s := frames / fps) + delay_s <= now_s:
            edge_share = 0.75 + cents_at(time_s) / field.cents_per_share(settings)
            if (stamp_s := stamp(time_s)) is not None:
                hand = PitchHand(edge_share, 0.1, EDGE_NOISE_PX / 640)
                controls.accept(
                    player.update(Hands(stamp_s, 2, hand, VolumeHand(0.22, True))), now_s
                )
            frames += 1
        pitches += controls.at(now_s, now_s, [BLOCK_S]).pitches_cents
    return np.array(pitches)


@CAMERAS
@given(
    semitones=st.integers(-12, 12).filter(bool),
    start_s=st.floats(0.3, 0.34),
    taking_s=st.floats(0.12, 0.3),
)
def test_a_move_to_a_note_neither_falls_back_nor_rings(fps, delay_s, semitones, start_s, taking_s):
    def cents_at(time_s):
        return 100 * semitones * eased((time_s - start_s) / taking_s)

    onward = np.sign(semitones) * sounded_cents(cents_at, fps, delay_s)
    assert (np.maximum.accumulate(onward) - onward).max() < (15 if fps > 30 else 30)
    landed = onward[round((start_s + taking_s + 2 / fps) / BLOCK_S) :]
    assert landed == pytest.approx(100 * abs(semitones), abs=5)


@CAMERAS
@pytest.mark.parametrize("vibrato_hz", [4, 6, 7])
def test_a_vibrato_keeps_its_depth(fps, delay_s, vibrato_hz):
    pitches = sounded_cents(lambda t: 30 * np.sin(2 * np.pi * vibrato_hz * t), fps, delay_s, 1.6)
    assert np.sqrt(2) * pitches[-round(1 / BLOCK_S) :].std() == pytest.approx(30, rel=0.25)


@pytest.mark.parametrize("delay_s", [0, 0.03, 0.06])
def test_a_glide_on_a_webcam_is_no_staircase_at_any_delay(delay_s):
    pitches = sounded_cents(lambda time_s: 400 * time_s, 30, delay_s)[150:]
    ripple = pitches - 400 * BLOCK_S * np.arange(len(pitches))
    assert ripple.std() < 2.5  # a step for each frame would give 3.8


def leap(semitones, start_s, taking_s):
    return lambda time_s: 100 * semitones * eased((time_s - start_s) / taking_s)


def fall_back_cents(rising):
    return (np.maximum.accumulate(rising) - rising).max()


@CAMERAS
@given(depth=st.floats(15, 30), vibrato_hz=st.floats(4.5, 7.5), start_s=st.floats(0.3, 0.34))
def test_a_sudden_vibrato_is_never_too_wide(fps, delay_s, depth, vibrato_hz, start_s):
    def cents_at(time_s):
        return depth * np.sin(2 * np.pi * vibrato_hz * max(time_s - start_s, 0))

    assert np.abs(sounded_cents(cents_at, fps, delay_s, 0.7)).max() < 1.2 * depth


@pytest.mark.parametrize(
    ("fps", "delay_s", "most_s"), [(120, 0.02, 0.0075), (60, 0.035, 0.025), (30, 0.06, 0.075)]
)
def test_a_quick_leap_sounds_soon(fps, delay_s, most_s):
    lags_s = []
    for start_s in 0.3 + np.arange(8) / 8 / fps:
        pitches = sounded_cents(leap(8, start_s, 0.13), fps, delay_s, 0.6)
        steps = np.interp(400, np.maximum.accumulate(pitches), 1 + np.arange(len(pitches)))
        lags_s.append(delay_s + steps * BLOCK_S - start_s - 0.065)
    assert np.mean(lags_s) < most_s


@CAMERAS
def test_a_rest_forgets_the_leap_before_it(fps, delay_s):
    def played(time_s):
        swing = 30 * np.sin(2 * np.pi * 6 * np.clip(time_s - 0.7, 0, 0.5))
        return swing + leap(9, 1.5, 0.2)(time_s)

    def after_a_leap(time_s):
        return played(time_s) + 1200 - leap(12, 0.2, 0.2)(time_s)

    alone, later = (sounded_cents(c, fps, delay_s, 1.9)[350:] for c in (played, after_a_leap))
    assert later == pytest.approx(alone, abs=3)


@CAMERAS
def test_a_still_hand_sounds_steadier_than_it_is_measured(fps, delay_s):
    rng = np.random.default_rng(0)
    pitches = sounded_cents(lambda t: leap(5, 0.1, 0.2)(t) + rng.normal(0, 0.8), fps, delay_s, 2)
    assert pitches[500:].std() < 0.4
    assert pitches[500:].mean() == pytest.approx(500, abs=0.5)


@CAMERAS
def test_a_small_fault_of_the_tracker_is_not_magnified(fps, delay_s):
    pitches = sounded_cents(lambda time_s: 25 * (round(time_s * fps) == fps / 2), fps, delay_s)
    assert -3 < pitches.min() < pitches.max() < 28


@pytest.mark.parametrize(("fps", "cents"), [(120, 100), (60, 300), (30, 1000)])
def test_a_jump_that_no_hand_could_make_is_not_carried_further(fps, cents):
    assert sounded_cents(lambda time_s: cents * (time_s > 0.5), fps, 0.04).max() < 1.15 * cents


@pytest.mark.parametrize("fps", [15, 24, 50, 90, 120, 240])
def test_a_leap_lands_at_any_rate_with_timestamps_in_whole_milliseconds(fps):
    for start_s in 0.5 + np.arange(4) / 4 / fps:
        pitches = sounded_cents(leap(9, start_s, 0.15), fps, 0.04, stamp=lambda t: round(t, 3))
        assert fall_back_cents(pitches) < 20
        assert pitches[-1] == pytest.approx(900, abs=1)


@CAMERAS
def test_a_leap_lands_whichever_frame_is_dropped(fps, delay_s):
    for lost in range(round(0.5 * fps), round(0.7 * fps)):

        def stamp(time_s, lost=lost):
            return None if round(time_s * fps) == lost else time_s

        assert fall_back_cents(sounded_cents(leap(7, 0.5, 0.15), fps, delay_s, stamp=stamp)) < 30


def test_the_filter_agrees_with_its_equations_in_matrices():
    rng, kalman = np.random.default_rng(0), KalmanFilter(0)
    state, covariance = np.zeros(3), np.diag([1, 1e4, 1e7])
    model = np.array([[0, 1, 0], [0, 0, 1], [0, -(fitted.VIBRATO_RAD_PER_S**2), 0]])
    for value, noise, step_s in rng.uniform((-50, 0.3, 0.004), (50, 3, 0.06), (30, 3)):
        move = np.diag([1, 1, np.exp(-fitted.DAMPING_PER_S * step_s)]) @ expm(model * step_s)
        walk = fitted.PROCESS_NOISE * np.sqrt(step_s) * np.array([step_s**2 / 6, step_s / 2, 1])
        state, covariance = move @ state, move @ covariance @ move.T + np.outer(walk, walk)
        gain = covariance[0] / (covariance[0, 0] + noise**2)
        state += gain * (value - state[0])
        covariance -= np.outer(gain, covariance[0])
        assert kalman.update(value, noise, step_s) == pytest.approx(state, rel=1e-6)
