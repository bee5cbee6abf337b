"""One-hand mode plays the pitch hand alone, and is never suddenly loud."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.instrument.motion_estimator import SWELL_S, MotionEstimator
from appliance.settings.schema import Settings
from appliance.settings.schema.field import Volume
from appliance.vision.hands import Hands, PitchHand, VolumeHand
from tests.support.audio_analysis import CEILING, click_db
from tests.support.stage import Hand, Performance

FPS = 60
PITCH = PitchHand(0.75, 0.1, 0.0002)
ONE_HAND = Settings(volume=Volume(one_hand=True))
SILENT, LOUD = VolumeHand(0.35, whole=True), VolumeHand(0.15, whole=True)
SCENES = [
    {"count": 0},
    {"count": 1},
    {"count": 1, "lone_pitch": PITCH},
    {"count": 2, "pitch": PITCH, "volume": SILENT},
    {"count": 2, "pitch": PITCH, "volume": LOUD},
    {"count": 2, "pitch": PITCH, "volume": VolumeHand(0.1, whole=False)},
    {"count": 3},
]


def heights(stretches):
    """Each stretch is some settings, a scene and a count of frames."""
    estimator, found = MotionEstimator(Settings()), []
    for settings, scene, frames in stretches:
        estimator.configure(settings, None)
        for _ in range(frames):
            motion = estimator.update(Hands(len(found) / FPS, **scene))
            found.append(max(motion.height.value, 0) * motion.tracked)
    return np.array(found)


def test_a_drawn_hand_swells_to_its_level_on_the_note_that_two_hands_play():
    pitch_hand = Hand(0.62, 0.2)
    alone = Performance(lambda time_s: [pitch_hand] * (0 < time_s < 2), 2.4, 30, settings=ONE_HAND)
    both = Performance(lambda _: [Hand(0.2, 0.17), pitch_hand], 1, 30)
    levels = alone.levels(0, 2.4) / CEILING
    assert levels[170:195] == pytest.approx(0.7**2, abs=0.01)
    assert np.diff(levels[::10]).max() < 0.15 and not levels[-5:].any()
    assert click_db(alone.samples) < -70
    wanted_cents = np.median(both.cents(0.7, 1)[1])
    assert np.median(alone.cents(1.6, 1.9)[1]) == pytest.approx(wanted_cents, abs=10)


@given(
    st.lists(st.tuples(st.floats(0.1, 1), st.sampled_from(SCENES), st.integers(1, 40)), max_size=8)
)
def test_no_coming_and_going_of_hands_or_change_of_level_is_sudden(stretches):
    played = heights(
        [(ONE_HAND, SCENES[0], 2)]
        + [(Settings(volume=Volume(one_hand=True, one_hand_height=h)), *s) for h, *s in stretches]
    )
    assert np.diff(played).max() < 1.01 / FPS / SWELL_S
    assert played.max() <= max((height for height, *_ in stretches), default=0)


def test_a_second_hand_silences_it_at_once_and_the_mode_ends_gently():
    played = heights(
        [
            (ONE_HAND, SCENES[2], 60),
            (ONE_HAND, SCENES[3], 1),
            (ONE_HAND, SCENES[4], 60),
            (Settings(), SCENES[4], 120),
        ]
    )
    assert played[[59, 60, 120]].tolist() == [0.7, 0, 0.7]
    assert np.diff(played).max() < 1.01 / FPS / SWELL_S and played[-1] > 1
    assert not heights([(Settings(), SCENES[2], 60)]).any()
