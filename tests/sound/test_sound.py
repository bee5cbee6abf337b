"""Whatever motions arrive, the sound is a clean sine under the ceiling."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.instrument.motion import Kinematics, Motion, PlayState
from appliance.settings.schema import Settings
from appliance.sound.renderer import Renderer
from appliance.sound.voices.oscillator import Oscillator
from tests.support.audio_analysis import CEILING, click_db

RATE_HZ = 48000
ANY = st.floats() | st.floats(-3000, 3000) | st.floats(-1, 2)
CONTROLS = st.builds(Kinematics, ANY, ANY, ANY)
MOTIONS = st.builds(Motion, ANY, ANY, st.sampled_from(PlayState), CONTROLS, CONTROLS, ANY)


def held(time_s, cents=0.0, height=1.0):
    return Motion(time_s, 1 / 120, PlayState.PLAYING, Kinematics(cents), Kinematics(height), 0.02)


def play(motions, counts=(400,)):
    """One motion every 400 samples, rendered in blocks of these sizes. None is a missing frame."""
    renderer, blocks, made = Renderer(Settings(), RATE_HZ), [], 0
    for motion in motions:
        if motion:
            renderer.accept(motion, made / RATE_HZ)
        for count in counts:
            blocks.append(renderer.render(made / RATE_HZ, made / RATE_HZ, count))
            made += count
    return np.concatenate(blocks).astype(float)


def assert_clean(samples):
    assert np.abs(samples).max() <= CEILING * (1 + 1e-6)  # false for NaN too
    assert click_db(samples) < -60


@given(st.lists(MOTIONS, max_size=8))
def test_no_motion_makes_a_click_or_passes_the_ceiling(motions):
    assert_clean(play([*(held(n / 120) for n in range(40)), *motions, *[None] * 3]))


@given(st.lists(st.tuples(ANY, ANY, st.integers(1, 500)), min_size=1, max_size=30))
def test_no_control_value_makes_a_click_or_passes_the_ceiling(controls):
    oscillator = Oscillator(RATE_HZ)
    blocks = []
    for cents, volume, count in [(0.0, 1.0, 2000), *controls]:
        steps = len(oscillator.steps_s(count))
        tone = oscillator.generate([cents] * steps, [volume] * steps, None, count)
        blocks.append(CEILING * tone.levels * np.sin(tone.phases_rad))
    assert_clean(np.concatenate(blocks))


@pytest.mark.parametrize("counts", [(400,), (1, 63, 128, 208)])
def test_a_held_note_is_a_pure_sine_in_any_block_size(counts):
    samples = play([held(n / 120, cents=300) for n in range(120)], counts)[RATE_HZ // 2 :]
    phases = 2 * np.pi * 440 * 2**0.25 * np.arange(len(samples)) / RATE_HZ
    weights, (left_over,), *_ = np.linalg.lstsq(
        np.c_[np.sin(phases), np.cos(phases)], samples, None
    )
    assert np.hypot(*weights) == pytest.approx(CEILING, rel=1e-4)
    assert 10 * np.log10(left_over / np.sum(samples**2)) < -100


def test_amplitude_goes_as_the_square_of_height():
    samples = play([held(n / 120, height=0.5) for n in range(60)])
    assert np.abs(samples[-2000:]).max() == pytest.approx(CEILING / 4, rel=1e-3)


def test_a_note_fades_in_over_300_ms_and_ends_when_motions_stop():
    samples = np.abs(play([held(n / 120) for n in range(60)] + [None] * 30))
    assert samples[: RATE_HZ // 10].max() < 0.3 * CEILING
    assert samples[round(0.3 * RATE_HZ) : round(0.31 * RATE_HZ)].max() > 0.99 * CEILING
    assert samples[round(0.56 * RATE_HZ) : round(0.57 * RATE_HZ)].max() > 0.99 * CEILING
    assert not samples[round(0.65 * RATE_HZ) :].any()
