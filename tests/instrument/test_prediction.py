"""From measured hands to the pitch that sounds, without a camera's picture between."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.instrument import field
from appliance.instrument.controls import Controls
from appliance.instrument.motion_estimator import MotionEstimator
from appliance.settings.schema import Settings
from appliance.vision.hands import Hands, PitchHand, VolumeHand
from tools.bench.rendered.script import eased

BLOCK_S = 0.002
CAMERAS = pytest.mark.parametrize(("fps", "delay_s"), [(120, 0.02), (60, 0.035), (30, 0.06)])


def sounded_cents(cents_at, fps, delay_s, length_s=1.0):
    settings = Settings()
    player, controls, frames, pitches = MotionEstimator(settings), Controls(settings), 0, []
    for now_s in np.arange(delay_s, length_s, BLOCK_S):
        while (time_s := frames / fps) + delay_s <= now_s:
            edge_share = 0.75 + cents_at(time_s) / field.cents_per_share(settings)
            hands = Hands(time_s, 2, PitchHand(edge_share, 0.1, 5e-5), VolumeHand(0.22, True))
            controls.accept(player.update(hands), now_s)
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
