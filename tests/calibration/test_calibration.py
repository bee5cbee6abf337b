"""Calibration, from pictures through the real model to the notes that are played after it."""

import math
import threading
from functools import cache

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.calibration.geometry import Calibration, CalibrationStep
from appliance.instrument.field import height, pitch_cents
from appliance.instrument.field_view import field_view
from appliance.instrument.motion import PlayState
from appliance.media.annotate import PITCH_BGR, VOLUME_BGR, annotate
from appliance.pipeline.offline import Moment
from appliance.service.control.views import ViewContent, pack, unpack
from appliance.settings.schema import Pitch, Settings, Tuning, Volume
from appliance.settings.schema.camera import Camera
from appliance.settings.schema.vision import Vision
from appliance.vision.hands import PitchHand
from tests.support.calibration_poses import HIGH, LOW, CalibrationRig, between
from tests.support.stage import Hand

POSTER = Hand(0.42, 0.135, 0.18)
BELOW_POSTER = [[hand._replace(y=0.68) for hand in pose] for pose in (LOW, HIGH)]


@cache
def usual():
    return CalibrationRig(fps=10).calibrate().calibration


@pytest.mark.parametrize("left", [False, True], ids=["right-handed", "left-handed"])
@pytest.mark.parametrize("turns", range(4))
def test_two_calibrations_agree_and_play_their_poses_any_way_round(turns, left):
    box = CalibrationRig(fps=8, turns=turns, left=left)
    first = box.calibrate(tremor_px=0.4).calibration
    assert box.time_s < 15
    second = box.calibrate(tremor_px=0.7).calibration
    for pose, cents, loudness in ((HIGH, 1200, 1), (LOW, -1200, 0)):
        hands, motion = CalibrationRig(second, turns=turns, left=left).show(pose, 0.3)[-1]
        one, other = (pitch_cents(hands.pitch, Settings(), made) for made in (first, second))
        assert abs(one - other) < 10
        assert motion.field_cents.value == pytest.approx(cents, abs=15)
        assert motion.height.value == pytest.approx(loudness, abs=0.1)
        assert np.allclose(hands.positions, [hand[::2][:2] for hand in pose[::-1]], atol=0.01)


def test_a_slanting_field_whose_hand_sinks_on_the_way():
    low, high = [LOW[0], Hand(0.8, 0.19, 0.7)], [HIGH[0], Hand(0.6, 0.21, 0.35)]
    box = CalibrationRig()
    assert box.calibrate(low, high, tremor_px=3).step == CalibrationStep.DONE
    assert box.show(high, 1)[-1][1].field_cents.value == pytest.approx(1200, abs=40)
    middle = between(high, low, 0.5)
    assert box.move(high, middle).field_cents.value == pytest.approx(0, abs=40)
    assert box.move(middle, low).field_cents.value == pytest.approx(-1200, abs=40)


def test_a_slow_board_whose_network_answers_a_second_late():
    class Late(CalibrationRig):
        def frame(self, hands):
            answer = self.follower._schedule._answer
            waited.append(answer is not None)
            if sum(waited) % 5 == 0 and answer:
                go.release()
                answer.result()
            return super().frame(hands)

    go, waited = threading.Semaphore(0), []
    box = Late(fps=5, wait=go.acquire)
    with box.follower:
        try:
            made = box.calibrate().calibration
        finally:
            go.release()
    assert box.follower.network_runs < box.time_s
    assert made.high_edge == pytest.approx(usual().high_edge, abs=0.002)


@pytest.mark.parametrize(
    ("low", "high", "cause"),
    [
        (LOW, [HIGH[0], Hand(0.61, 0.2)], "field is too narrow"),
        (LOW, [Hand(0.2, 0.235), HIGH[1]], "volume range is too narrow"),
        ([Hand(0.01, 0.28), LOW[1]], HIGH, "cut by the picture's border"),
        (LOW, [HIGH[0], Hand(0.925, 0.2)], "cut by the picture's border"),
        ([HIGH[0], LOW[1]], [LOW[0], HIGH[1]], "volume.reversed"),
        ([Hand(x, 0.17) for x in (0.17, 0.5, 0.83)], HIGH, "3 hands"),
        (LOW[:1], HIGH, "Timed out. Only one hand"),
        (LOW, LOW, "Timed out. The hands stayed"),
    ],
)
def test_a_poor_calibration_is_refused_and_the_old_one_stays(low, high, cause):
    box = CalibrationRig(usual(), fps=3 if "Timed" in cause else 8)
    progress = box.calibrate(low, high)
    assert (progress.step, progress.calibration) == (CalibrationStep.REFUSED, None)
    assert cause in progress.message
    assert box.show(HIGH, 2)[-1][1].field_cents.value == pytest.approx(1200, abs=20)
    assert box.follower.progress == progress


def test_a_cancelled_calibration_gives_the_instrument_back():
    box = CalibrationRig(usual())
    box.follower.calibrate("test")
    assert not box.show(HIGH, 0.5)[-1][1].tracked
    box.follower.cancel_calibration()
    assert box.follower.progress.step == CalibrationStep.REFUSED
    assert box.show(HIGH, 0.7)[-1][1].field_cents.value == pytest.approx(1200, abs=20)


def test_a_thing_like_a_hand_is_ignored_but_a_hand_in_its_place_is_not():
    low, high = BELOW_POSTER
    box = CalibrationRig(fps=5)
    assert box.show([POSTER, *high], 1)[-1][1].state == PlayState.TOO_MANY_HANDS
    box.time_s = began_s = 2
    made = box.calibrate(low, high, always=[POSTER]).calibration
    assert len(made.ignored) == 1
    assert box.time_s - began_s < 15

    box = CalibrationRig(made)
    assert all(hands.count == 0 for hands, _ in box.show([POSTER], 0.5))
    assert box.show([POSTER, *high], 0.6)[-1][1].state == PlayState.PLAYING
    over = [high[0]._replace(x=0.12, size=0.15), Hand(0.44, 0.2, 0.3)]
    played = box.show(lambda t: [POSTER, *between(high, over, t)], 2.5)
    assert all(motion.state == PlayState.PLAYING for _, motion in played)
    box.show(lambda t: [POSTER, *between(over, high, t)], 1.2)
    assert box.show([POSTER, high[0]], 1)[-1][0].count == 1


def test_a_hand_that_lingers_is_not_learnt():
    progress = CalibrationRig(fps=5).calibrate(lingering=[Hand(0.7, 0.2, 0.6)])
    assert progress.calibration.ignored == ()


def test_a_rising_pitch_hand_keeps_its_note_unless_that_is_turned_off():
    def fall(corrected):
        box = CalibrationRig(usual(), Settings(pitch=Pitch(height_correction=corrected)), fps=30)
        level, risen = [HIGH[0], Hand(0.75, 0.2)], [HIGH[0], Hand(0.725, 0.18)]
        before = box.show(level, 0.5)[-1][1].field_cents.value
        return before - box.move(level, risen, 0.2).field_cents.value

    assert abs(fall(True)) < fall(False) / 4 > 40


def test_palms_that_were_measured_on_outlines_do_not_shift_the_notes():
    wider = {name: 1.1 * getattr(usual(), name) for name in ("low_palm", "high_palm")}
    old = msgspec.structs.replace(usual(), palms_from_size=False, **wider)
    assert CalibrationRig(old).show(HIGH, 0.6)[-1][1].field_cents.value == pytest.approx(
        1200, abs=20
    )


def test_reversed_volume_calibrates_from_its_own_poses():
    box = CalibrationRig(settings=Settings(volume=Volume(reversed=True)), fps=5)
    loud = [LOW[0], HIGH[1]]
    assert box.calibrate([HIGH[0], LOW[1]], loud).step == CalibrationStep.DONE
    assert box.show(loud, 1)[-1][1].height.value == pytest.approx(1, abs=0.1)


def test_it_wins_over_the_settings_but_not_in_a_picture_of_another_shape():
    settings = Settings(camera=Camera(mirror=False), pitch=Pitch(0.1, 0.2))
    motion = CalibrationRig(usual(), settings).show(HIGH, 0.6)[-1][1]
    assert motion.field_cents.value == pytest.approx(1200, abs=20)
    wide = msgspec.structs.replace(usual(), aspect=16 / 9)
    assert CalibrationRig(wide).show(HIGH, 0.4)[-1] == CalibrationRig().show(HIGH, 0.4)[-1]


def test_only_a_change_of_geometry_breaks_a_note():
    box = CalibrationRig(fps=30)
    before = box.show(HIGH, 0.5)[-1][1].field_cents.value
    changed = Settings(
        tuning=Tuning(octave=1), vision=Vision(network_hz=2), pitch=Pitch(stage_mode=True)
    )
    box.follower.configure(changed, None)
    runs = box.follower.network_runs
    for _, motion in box.show(HIGH, 0.5):
        assert motion.state == PlayState.PLAYING
        assert motion.field_cents.value == pytest.approx(before, abs=2)
    assert box.follower.network_runs <= runs + 1
    box.follower.configure(Settings(camera=Camera(mirror=False)), None)
    played = box.show(HIGH, 0.6)
    assert not played[0][1].tracked
    assert played[-1][0].volume.size == pytest.approx(HIGH[1].size, rel=0.1)


def test_drawings_are_upright_and_name_the_real_notes():
    box, settings = CalibrationRig(fps=5, turns=1), Settings(tuning=Tuning("C3", "G4", octave=1))
    made = box.calibrate().calibration
    box.show(HIGH, 1)
    frame = box.frame(HIGH)
    viewed = unpack(pack(ViewContent(Moment(frame, *box.follower.follow(frame)), settings, made)))
    picture = annotate(*viewed)
    assert picture.shape == (480, 640, 3)
    for colour, hand in zip((VOLUME_BGR, PITCH_BGR), HIGH, strict=True):
        columns = np.nonzero((picture[50:] == colour).all(axis=2))[1]
        assert np.median(columns) / 640 == pytest.approx(hand.x, abs=0.1)
    (low, low_ends), (high, high_ends) = field_view(settings, made, (480, 640)).lines
    assert (low, high) == ("C4", "G5")
    assert high_ends[:, 0] - low_ends[:, 0] == pytest.approx(HIGH[1].x - LOW[1].x, abs=0.005)


@given(
    st.sampled_from(Calibration.__struct_fields__[1:]),
    st.floats() | st.lists(st.lists(st.floats())),
)
def test_a_damaged_calibration_is_refused_or_harmless(name, value):
    packed = msgspec.msgpack.encode(msgspec.to_builtins(usual()) | {name: value})
    try:
        made = msgspec.msgpack.decode(packed, type=Calibration)
    except msgspec.ValidationError:
        return
    assert math.isfinite(pitch_cents(PitchHand(0.7, 0.1, 0), Settings(), made))
    assert height(0.1, Settings(), made) > height(0.3, Settings(), made)


@pytest.mark.parametrize(
    "damage", [{"divide": math.nan}, {"low_edge": 2}, {"far_size": 1}, {"ignored": [[1] * 8] * 5}]
)
def test_an_absurd_calibration_does_not_decode(damage):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(msgspec.to_builtins(usual()) | damage, Calibration)
