"""The rules of the instrument, from pictures to samples."""

import numpy as np
import pytest

from appliance.pipeline.frames_to_motion import Follower
from appliance.settings.schema import Pitch, Settings
from appliance.vision.frame import Frame
from tests.support.stage import Hand, Performance, picture

LEFT, RIGHT = Hand(0.22, 0.24), Hand(0.68)
CENTS_PER_SHARE = 6000


def ramp(time_s, start_s, end_s):
    share = np.clip((time_s - start_s) / (end_s - start_s), 0, 1)
    return float(share * share * (3 - 2 * share))


@pytest.mark.parametrize(
    "hands", [[], [RIGHT], [Hand(0.17, 0.17), Hand(0.5, 0.17), Hand(0.83, 0.17)]], ids=len
)
def test_only_two_hands_make_a_sound(hands):
    take = Performance(lambda _: hands, 0.6)
    assert take.hands[-1].count == len(hands)
    assert not take.samples.any()


def test_a_third_hand_fades_the_note_out():
    pair = [Hand(0.17, 0.17), Hand(0.83, 0.17)]
    take = Performance(lambda t: pair + [Hand(0.5, 0.17)] * (t > 0.6), 1.4)
    assert take.levels(0.5, 0.6).min() > 0.2
    assert not take.levels(1.2, 1.4).any()


@pytest.mark.parametrize("fps", [30, 60, 120])
@pytest.mark.parametrize("left_in_view", [[], [LEFT], [RIGHT]], ids=["none", "left", "right"])
def test_a_dropout_of_80_ms_does_not_break_the_note(fps, left_in_view):
    take = Performance(lambda t: left_in_view if 0.7 <= t < 0.78 else [LEFT, RIGHT], 1.3, fps)
    levels = take.levels(0.6, 1.25)
    assert levels.min() > 0.95 * levels.max() > 0.01
    assert np.ptp(take.cents(0.6, 1.25)[1]) < 3


def test_lost_hands_fade_out_and_come_back_softly():
    take = Performance(lambda t: [] if 0.6 <= t < 1.1 else [LEFT, RIGHT], 1.8)
    held = take.levels(0.5, 0.6).max()
    assert take.levels(0.6, 1.1).max() < 1.02 * held
    assert not take.levels(0.75, 1.1).any()
    assert take.levels(1.1, 1.2).max() < 0.3 * held
    assert take.levels(1.65, 1.75) == pytest.approx(held, rel=0.15)


@pytest.mark.parametrize(
    "to", [(-0.3, 0.5), (0.22, -0.4), (0.22, 1.4)], ids=["side", "top", "foot"]
)
def test_a_volume_hand_that_leaves_never_gets_louder(to):
    def hands(time_s):
        x, y = np.add((0.22, 0.5), ramp(time_s, 0.6, 1.6) * np.subtract(to, (0.22, 0.5)))
        return [Hand(x, 0.25, y), RIGHT]

    take = Performance(hands, 2)
    assert take.levels(0.6, 2).max() < 1.12 * take.levels(0.5, 0.6).min()
    assert not take.levels(1.8, 2).any()


def test_a_volume_hand_that_is_cut_from_the_start_is_not_taken_for_a_high_one():
    take = Performance(lambda _: [Hand(0.01, 0.28), RIGHT], 0.8)
    assert not take.samples.any()


def test_tilting_the_volume_hand_is_not_taken_for_rising():
    take = Performance(lambda t: [LEFT._replace(stretch=1 - 0.3 * ramp(t, 0.9, 1.3)), RIGHT], 2.3)
    assert take.levels(0.9, 2.3).max() < 1.12 * take.levels(0.8, 0.9).min()


def test_hands_that_cross_keep_their_roles():
    def hands(time_s):
        moved = 0.4 * ramp(time_s, 0.6, 1.8)
        return [Hand(0.7 - moved, 0.13, 0.2), Hand(0.3 + moved, 0.13, 0.78)]

    take = Performance(hands, 2.1)
    assert take.levels(0.5, 2).min() > 0.2
    fall = take.cents(0.5, 0.6)[1].mean() - take.cents(1.95, 2.05)[1].mean()
    assert fall == pytest.approx(0.4 * CENTS_PER_SHARE, abs=30)


@pytest.mark.parametrize(("fps", "delay_s", "most_lag_s"), [(120, 0.02, 0.0075), (60, 0.035, 0.02)])
def test_vibrato_is_heard_sooner_than_the_frames_arrive(fps, delay_s, most_lag_s):
    def swing(time_s):
        return 0.005 * np.sin(2 * np.pi * 6 * time_s)

    take = Performance(lambda t: [LEFT, Hand(0.68 + round(swing(t), 7))], 1.3, fps, delay_s)
    time_s, cents = take.cents(0.7, 1.2)
    response = 2j * np.mean((cents - cents.mean()) * np.exp(-2j * np.pi * 6 * time_s))
    assert abs(response) == pytest.approx(30, rel=0.12)
    assert 0 < -np.angle(response) / (2 * np.pi * 6) < most_lag_s


def test_a_glide_over_stripes_stays_with_the_hand_and_comes_back_to_its_note():
    room = np.full((480, 640, 3), 120, np.uint8)
    room[:, np.arange(640) % 70 < 12] = (60, 50, 40)

    def x(time_s):
        return 0.6 + 0.2 * (ramp(time_s, 0.9, 1.7) - ramp(time_s, 1.7, 2.5))

    take = Performance(lambda t: [LEFT, Hand(x(t))] * (t > 0.2), 3.2, room=room)
    seen = [(h.pitch.edge_share - x(h.time_s)) * CENTS_PER_SHARE for h in take.hands[50:]]
    assert np.std(seen) < 20  # each stripe that the edge crosses moves it by a pixel or two
    assert take.cents(3, 3.1)[1].mean() == pytest.approx(take.cents(0.8, 0.9)[1].mean(), abs=10)


def test_the_reference_palm_holds_the_note_while_the_hand_rises():
    def hands(time_s):
        zoom = 1 - 0.1 * ramp(time_s, 0.6, 1.0)
        return [LEFT, Hand(0.5 + 0.2 * zoom, 0.22 * zoom)]

    def shift(take):
        return take.cents(1.3, 1.4)[1].mean() - take.cents(0.5, 0.6)[1].mean()

    plain = Performance(hands, 1.5)
    pitch = Pitch(reference_palm=plain.hands[30].pitch.palm_share)
    assert shift(plain) < -150
    assert abs(shift(Performance(hands, 1.5, settings=Settings(pitch=pitch)))) < -shift(plain) / 4


@pytest.mark.parametrize("fps", [7, 15, 240])
def test_slow_and_fast_cameras_hold_a_note(fps):
    take = Performance(lambda _: [LEFT, RIGHT], 1.2, fps)
    levels = take.levels(0.7, 1.1)
    assert levels.min() > 0.95 * levels.max() > 0.01


@pytest.mark.parametrize("leap", [0.12, -0.12, 0.25])
def test_a_blurred_leap_on_a_webcam_lands_without_a_break(leap):
    def hands(time_s):
        return [LEFT, Hand(0.65 - leap / 2 + leap * ramp(time_s, 0.7, 0.85) + 0.07)]

    take = Performance(hands, 1.5, fps=30, delay_s=0.06, blur_s=1 / 30)
    assert take.levels(0.6, 1.4).min() > 0.8 * take.levels(0.6, 1.4).max()
    heard = (take.cents(0.7, 1.45)[1] - take.cents(0.6, 0.7)[1].mean()) * np.sign(leap)
    assert heard[-20:].mean() == pytest.approx(abs(leap) * CENTS_PER_SHARE, abs=20)
    assert heard.min() > -20 and heard.max() < heard[-20:].mean() + 80


@pytest.mark.parametrize("seed", range(3))
def test_hands_that_come_go_and_collide_at_random_stay_under_the_ceiling(seed):
    rng = np.random.default_rng(seed)
    scenes = [
        [Hand(*rng.uniform((0, 0.05, 0, 0.5), (1, 0.45, 1, 1.2))) for _ in range(rng.integers(5))]
        for _ in range(10)
    ]
    take = Performance(
        lambda t: [h._replace(x=h.x + t % 0.3) for h in scenes[int(t / 0.3)]], 3, fps=30
    )
    assert any(hands.pitch for hands in take.hands)
    assert np.abs(take.samples).max() <= 10 ** (-12 / 20) * (1 + 1e-6)


@pytest.mark.parametrize("to_y", [-0.5, 1.5], ids=["top", "foot"])
@pytest.mark.parametrize("seconds", [0.25, 1.2], ids=["fast", "slow"])
def test_a_note_ends_where_it_was_when_the_pitch_hand_slides_out(to_y, seconds):
    def hands(time_s):
        return [LEFT, RIGHT._replace(y=0.5 + (to_y - 0.5) * ramp(time_s, 0.6, 0.6 + seconds))]

    take = Performance(hands, 1.2 + seconds, fps=30)
    held = take.hands[15].pitch.edge_share
    edges = np.array([hands.pitch.edge_share for hands in take.hands[15:] if hands.pitch])
    assert np.abs(edges - held).max() * CENTS_PER_SHARE < 30
    assert not take.levels(0.8 + seconds, 1.2 + seconds).any()


def test_a_picture_that_comes_twice_is_not_a_hand_that_stopped():
    rng, motions = np.random.default_rng(0), []
    with Follower(Settings()) as follower:
        for number in range(26):
            if number != 22:
                clean = picture([LEFT, Hand(0.55 + 0.008 * number)])
                shown = np.uint8(clean + rng.integers(0, 3, clean.shape))
            motions.append(follower.follow(Frame(number / 30, shown))[1])
    steps_cents = np.diff([motion.field_cents.value for motion in motions[19:]])
    shares = steps_cents / (0.008 * CENTS_PER_SHARE)
    assert 0.35 < shares.min() <= shares.max() < 1.65  # and not 0, then 2
