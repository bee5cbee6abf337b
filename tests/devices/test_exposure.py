"""The Pi camera's exposure in a closed loop, through the fake sensor and its lag."""

from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.devices.camera.exposure import limits
from appliance.devices.camera.factory import open_camera
from appliance.pipeline.frames_to_motion import Follower
from appliance.settings.schema import Settings
from appliance.settings.schema.camera import Camera
from tests.support.stage import Hand, picture

OUTLINES_PX = tuple(
    np.array([(x, 100), (x + 110, 100), (x + 110, 260), (x, 260)], np.float32) for x in (100, 400)
)
BOTH = Hand(0.25), Hand(0.7)


class Shot(NamedTuple):
    time_s: float
    time_us: int
    amount: float
    hands: int  # their level
    dark: bool
    colour_gains: tuple


def room(ceiling=120, hands=None, lamp=False):
    scene = np.full((360, 640, 3), ceiling, np.uint8)
    if lamp:
        scene[:, 230:380] = 255
    if hands is not None:
        scene[100:260, 100:210] = scene[100:260, 400:510] = hands
    return scene


def run(rig, seconds, found=lambda time_s: True, **camera_settings):
    shots, start_s = [], rig.clock.now_s
    with open_camera(Camera(**camera_settings)) as camera:
        while (time_s := rig.clock.now_s - start_s) < seconds:
            frame, metadata = next(camera.captures).frame, rig.opened[-1].metadata
            dark = camera.meter(frame, OUTLINES_PX if found(time_s) else ())
            time_us, gain = metadata["ExposureTime"], metadata["AnalogueGain"]
            level = int(frame.bgr[180, 150, 1])
            shots.append(
                Shot(time_s, time_us, time_us * gain, level, dark, metadata["ColourGains"])
            )
            rig.clock.sleep(0.1)
    return shots


@pytest.mark.parametrize(("ceiling", "hands"), [(230, 70), (20, 220)])
def test_the_hands_are_exposed_well_whatever_the_ceiling_and_its_lamp(rig, ceiling, hands):
    rig.scene = lambda time_s: room(ceiling, hands, lamp=True)
    last = run(rig, 4)[-1]
    assert 110 < last.hands < 130


def test_controls_that_picamera2_lost_are_set_again(rig):
    rig.scene, rig.deaf = lambda time_s: room(hands=120), lambda time_s: time_s < 0.5
    rig.colour_gains = lambda time_s: (2 + time_s / 10, 1.6)
    *_, before, last = run(rig, 1.2)
    assert last.time_us <= 4000
    assert last.colour_gains == before.colour_gains


def test_in_good_light_the_exposure_is_short(rig):
    rig.scene = lambda time_s: room(hands=120)
    assert run(rig, 1)[-1].time_us <= 4000


def test_flicker_a_passing_shadow_and_a_rest_change_nothing(rig):
    def playing(time_s):
        return not 3 < time_s < 6

    rig.scene = lambda time_s: room(200, 120 if playing(time_s) else None)
    rig.light = lambda time_s: 0.3 if 1.5 < time_s < 1.75 else 1 + 0.25 * np.sin(628 * time_s)
    rig.colour_gains = lambda time_s: (2 + time_s / 10, 1.6)
    shots = run(rig, 8, lambda time_s: playing(time_s) and playing(time_s + 0.05))[2:]
    assert len({(shot.amount, shot.colour_gains) for shot in shots}) == 1


@pytest.mark.parametrize("change", [1 / 5, 5])
def test_a_change_of_light_is_followed_in_small_steps_without_overshoot(rig, change):
    rig.scene = lambda time_s: room(hands=120)
    rig.light = lambda time_s: change if time_s > 1 else 1
    shots = run(rig, 5)
    steps = np.diff(np.log([shot.amount for shot in shots[2:]])) * -np.sign(np.log(change))
    assert 0 <= steps.min() <= steps.max() < 0.07
    assert 112 < shots[-1].hands < 128


def test_white_balance_follows_the_room_again_once_the_player_has_gone(rig):
    rig.colour_gains = lambda time_s: (2.0, 1.6) if time_s < 1 else (1.2, 2.8)
    shots = run(rig, 13, lambda time_s: time_s < 2)
    assert (shots[30].colour_gains, shots[-1].colour_gains) == ((2.0, 1.6), (1.2, 2.8))


@pytest.mark.parametrize("light", [1 / 6, 100])
def test_an_empty_room_is_exposed_within_two_seconds_and_then_left_alone(rig, light):
    rig.scene, rig.light = lambda time_s: room(lamp=True), lambda time_s: light
    shots = [shot for shot in run(rig, 4, lambda time_s: False) if shot.time_s > 2]
    assert len({shot.amount for shot in shots}) == 1
    assert 95 < shots[0].hands < 150


@pytest.mark.parametrize(("ceiling", "hands", "light"), [(250, 35, 8), (25, 160, 4)])
def test_hands_too_dark_or_bright_to_find_get_their_exposure_as_they_enter(
    rig, ceiling, hands, light
):
    def waving(time_s):
        return np.roll(room(ceiling, hands), round(40 * np.sin(12 * time_s)), axis=1)

    rig.scene = lambda time_s: waving(time_s) if time_s > 2 else room(ceiling)
    rig.light = lambda time_s: light
    shots = [shot for shot in run(rig, 3.5, lambda time_s: False) if shot.time_s > 2.1]
    assert not 30 < shots[0].hands < 250
    assert 90 < shots[-1].hands < 200


def test_the_rolling_bands_of_a_flickering_lamp_leave_an_empty_room_alone(rig):
    rows = np.arange(360)[:, None, None]
    rig.scene = lambda time_s: (room() + 35 * np.sin(rows / 57 + 20 * time_s)).astype(np.uint8)
    assert len({shot.amount for shot in run(rig, 4, lambda time_s: False)[5:]}) == 1


@pytest.mark.parametrize(("mains_hz", "flicker_us"), [(50, 10_000), (60, 8333)])
@pytest.mark.parametrize("light", [0.2, 1])
def test_with_mains_set_the_exposure_lasts_one_flicker(rig, mains_hz, flicker_us, light):
    rig.light = lambda time_s: light
    shots = run(rig, 4, mains_hz=mains_hz)
    assert all(abs(shot.time_us - flicker_us) < 10 for shot in shots[2:])


@pytest.mark.parametrize("found", [False, True])
def test_too_little_light_is_told_only_when_more_exposure_cannot_help(rig, found):
    rig.light = lambda time_s: 0.02 if time_s < 3 else 0.001 if time_s < 6 else 1
    shots = run(rig, 9, lambda time_s: found)
    dark_s = [shot.time_s for shot in shots if shot.dark]
    assert 3.5 < dark_s[0] < 4.5
    assert 6 < dark_s[-1] < 7.5


@given(st.floats(1e-3, 1e9), st.sampled_from([0, 50, 60]), st.integers(11_000, 70_000))
def test_any_amount_is_split_within_the_sensors_limits(amount, mains_hz, frame_us):
    bounds = limits(frame_us, 9, (1.12, 16), mains_hz)
    time_us, gain = bounds.split(amount)
    assert 9 <= time_us <= (10_000 if mains_hz else 8000)
    assert 1.12 <= gain <= 16
    assert time_us * gain == pytest.approx(np.clip(amount, 9 * 1.12, bounds.max_amount), rel=0.06)


def track(rig, seconds):
    """Times, hands and amounts, through the real network and tracker."""
    rig.model, start_s, rows = "ov5647", rig.clock.now_s, []
    with open_camera(Camera()) as camera, Follower(Settings()) as follower:
        while (time_s := rig.clock.now_s - start_s) < seconds:
            frame, metadata = next(camera.captures).frame, rig.opened[-1].metadata
            hands, _ = follower.follow(frame)
            if len(rows) % 6 == 0:
                camera.meter(frame, hands.outlines_px)
            rows.append((time_s, hands, metadata["ExposureTime"] * metadata["AnalogueGain"]))
    return rows


@pytest.mark.parametrize("change", [1 / 4, 3])
def test_an_exposure_ramp_hardly_moves_the_pitch(rig, change):
    scene = picture(BOTH)
    rig.scene, rig.light = lambda time_s: scene, lambda time_s: change if time_s > 2 else 1
    ramp = [row for row in track(rig, 5) if row[0] > 2.3]
    cents = [hands.pitch.edge_share * 2400 / 0.4 for _, hands, _ in ramp]
    print(f"The edge moved by {np.ptp(cents):.1f} cents")
    assert ramp[-1][2] / ramp[0][2] == pytest.approx(1 / change, rel=0.45)
    assert np.ptp(cents) < 6  # a pixel is 9.4


def test_hands_against_a_far_brighter_ceiling_play_on_while_the_exposure_rises(rig):
    ceiling = np.full((480, 640, 3), 250, np.uint8)
    on_black, on_white = (picture(BOTH, ceiling * 0), picture(BOTH, ceiling))
    backlit = (on_white - 0.72 * on_black).astype(np.uint8)
    rig.scene, rig.light = lambda time_s: backlit if time_s > 1.5 else ceiling, lambda time_s: 4
    rows = track(rig, 4)
    assert all(hands.pitch for time_s, hands, _ in rows if time_s > 2)
    assert rows[-1][2] > 4 * rows[80][2]
