"""The lone pitch hand, stage mode and reversed volume, through the real model."""

import numpy as np
import pytest

from appliance.instrument.motion import PlayState
from appliance.settings.schema import Pitch, Settings, Volume
from appliance.vision.hands import Role
from tests.support.calibration_poses import CalibrationRig, between
from tests.support.stage import Hand, Performance

LEFT, RIGHT, OTHER = Hand(0.14, 0.16), Hand(0.85, 0.16), Hand(0.5, 0.16)
STAGE, REVERSED = Settings(pitch=Pitch(stage_mode=True)), Settings(volume=Volume(reversed=True))


def states(played):
    return {motion.state for _, motion in played}


def test_a_lone_pitch_hand_is_followed_even_across_the_middle():
    box = CalibrationRig()
    hands, motion = box.show([RIGHT], 0.4)[-1]
    assert (hands.count, hands.pitch, motion.state) == (1, None, PlayState.PITCH_ONLY)
    assert hands.positions == (pytest.approx((0.85, 0.5), abs=0.01), None)
    moved = box.move([RIGHT], [RIGHT._replace(x=0.4)], 0.4)
    assert motion.field_cents.value - moved.field_cents.value == pytest.approx(2700, abs=30)


def test_a_lone_volume_hand_gives_no_pitch():
    hands, motion = CalibrationRig().show([LEFT], 0.4)[-1]
    assert motion.state == PlayState.ONE_HAND
    assert hands.positions == (None, pytest.approx((0.14, 0.5), abs=0.01))


def test_the_pitch_goes_on_through_a_rest_and_the_next_note_fades_in():
    take = Performance(lambda t: [RIGHT] if 0.5 <= t < 1 else [LEFT, RIGHT], 1.6, fps=30)
    assert all(hands.lone_pitch for hands in take.hands[16:30])
    assert not take.levels(0.7, 1).any()
    assert take.levels(1, 1.1).max() < 0.3 * take.levels(1.5, 1.55).min()


@pytest.mark.parametrize("others", [[OTHER], [Hand(0.5, 0.15, y) for y in (0.2, 0.75)]], ids=len)
def test_on_stage_other_hands_do_not_cut_the_sound(others):
    box = CalibrationRig(settings=STAGE)
    note = box.show([LEFT, RIGHT], 0.5)[-1][1].field_cents.value
    played = box.show([LEFT, RIGHT, *others], 1)
    assert states(played) == {PlayState.PLAYING}
    hands, motion = played[-1]
    assert motion.field_cents.value == pytest.approx(note, abs=5)
    assert hands.roles == (Role.PITCH, Role.VOLUME) + (Role.NONE,) * len(others)


@pytest.mark.parametrize("there_before", [True, False])
def test_on_stage_no_other_hand_takes_over_during_a_rest(there_before):
    box = CalibrationRig(settings=STAGE)
    box.show([LEFT, RIGHT], 0.5)
    box.show([LEFT, RIGHT] + [OTHER] * there_before, 0.6)
    assert states(box.show([RIGHT, OTHER], 1.5)[2:]) == {PlayState.PITCH_ONLY}
    hands, motion = box.show([LEFT, RIGHT, OTHER], 0.5)[-1]
    assert motion.state == PlayState.PLAYING
    assert np.allclose(hands.positions, [(0.85, 0.5), (0.14, 0.5)], atol=0.01)


def test_on_stage_a_known_hand_does_not_take_over_even_in_the_volume_hands_place():
    box = CalibrationRig(settings=STAGE)
    box.show([LEFT, RIGHT], 0.5)
    box.show([LEFT, RIGHT, OTHER], 0.6)
    box.show([RIGHT, OTHER], 0.5)
    played = box.show(lambda t: [RIGHT, *between([OTHER], [LEFT], t)], 1.3)
    assert states(played) == {PlayState.PITCH_ONLY}


def test_on_stage_three_hands_do_not_start_a_note():
    assert (
        CalibrationRig(settings=STAGE).show([LEFT, RIGHT, OTHER], 0.6)[-1][1].state
        == PlayState.TOO_MANY_HANDS
    )


def test_reversed_a_low_hand_is_loud_and_a_high_one_silent():
    low, high = (
        CalibrationRig(settings=REVERSED).show([Hand(0.25, size), RIGHT], 0.4)[-1][1]
        for size in (0.3, 0.18)
    )
    assert low.height.value > 0.95 > 0 > high.height.value


@pytest.mark.parametrize(
    "to",
    [Hand(-0.3, 0.25), Hand(0.22, 0.25, 1.4), Hand(0.22, 0.25, stretch=0.7)],
    ids=["side", "foot", "tilt"],
)
def test_reversed_a_hand_that_leaves_or_tilts_never_gets_louder(to):
    def hands(time_s):
        return [*between([Hand(0.22, 0.25)], [to], (time_s - 0.6) / 0.7), RIGHT]

    take = Performance(hands, 1.8, fps=30, settings=REVERSED)
    assert take.levels(0.6, 1.8).max() < 1.12 * take.levels(0.5, 0.6).min()


def test_reversing_in_mid_note_does_not_leap_to_loud():
    box = CalibrationRig(fps=30)
    pose = [Hand(0.25, 0.29), RIGHT]
    box.show(pose, 0.4)
    box.follower.configure(REVERSED, None)
    played = box.show(pose, 0.4)
    assert not played[0][1].tracked
    assert played[-1][1].height.value > 0.9
