"""The rate that a Pi camera is asked for, and how it falls on a board that cannot keep up."""

from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.devices import board
from appliance.devices.board import chip
from appliance.devices.camera.factory import open_camera
from appliance.devices.camera.frame_rate import FrameRate
from appliance.settings.schema.camera import Camera
from tests.fakes import picamera2


@pytest.fixture
def rig(rig, monkeypatch):
    """Its pictures are all one, since drawing thousands would take seconds."""
    picture = np.full(360 * (3 * 640 + rig.padding), 120, np.uint8)
    monkeypatch.setattr(picamera2._Request, "make_buffer", lambda *_: picture)
    rig.padding = 0
    return rig


def play(rig, camera, length_s, work_s=0.0):
    """Reads as the vision process does. Gives the last 20 frames' rate, drops and worst age."""
    end_s, metered_s = rig.clock.now_s + length_s, 0
    while rig.clock.now_s < end_s:
        frame = next(camera.captures).frame
        rig.clock.sleep(work_s)
        if rig.clock.now_s - metered_s > 0.1:
            camera.meter(frame, ())
            metered_s = rig.clock.now_s
    _, *last = islice(camera.captures, 21)
    fps = 19 / (last[-1].frame.time_s - last[0].frame.time_s)
    age_s = max(capture.received_s - capture.frame.time_s for capture in last)
    return round(fps), sum(capture.dropped for capture in last), age_s


@pytest.mark.parametrize(
    ("compatible", "wanted", "fps"),
    [
        ("5-model-b\0brcm,bcm2712", "auto", 120),
        ("4-model-b\0brcm,bcm2711", "auto", 60),
        ("model-zero-2-w\0brcm,bcm2837", "auto", 40),
        ("model-zero-2-w\0brcm,bcm2837", 90, 90),
    ],
)
def test_each_board_starts_at_its_rate_in_the_same_view(
    rig, monkeypatch, tmp_path, compatible, wanted, fps
):
    monkeypatch.setattr(board, "chip", chip)
    monkeypatch.setattr(board, "COMPATIBLE", tmp_path / "compatible")
    board.COMPATIBLE.write_text(f"raspberrypi,{compatible}\0")
    with open_camera(Camera(fps=wanted)) as camera:
        assert (play(rig, camera, 0)[0], camera.view) == (fps, "imx708_wide 1536x864")
        assert f"at {fps} fps" in camera.description


def test_a_slow_image_processor_gets_a_rate_at_which_its_frames_are_fresh(rig):
    rig.isp_fps = 65
    with open_camera(Camera()) as camera:
        _, dropped, late_s = play(rig, camera, 2)
        assert dropped > 10
        fps, dropped, age_s = play(rig, camera, 6)
        assert (fps, dropped, camera.remark()) == (60, 0, ", lowered to 60 fps to keep up")
        assert age_s < late_s - 0.03
    assert len(rig.opened) == 1


def test_so_does_a_slow_tracker_though_some_controls_are_lost(rig):
    rig.deaf = lambda time_s: time_s < 6
    with open_camera(Camera()) as camera:
        assert play(rig, camera, 8, work_s=0.021)[0] == 40


def test_a_rate_that_was_set_stays(rig):
    with open_camera(Camera(fps=120)) as camera:
        assert (play(rig, camera, 7, work_s=0.021)[0], camera.remark()) == (120, "")


@given(st.lists(st.tuples(st.integers(0, 3), st.floats(0, 60)), max_size=4))
def test_stalls_and_short_busy_spells_cost_nothing(spells):
    rate, time_s = FrameRate("auto", 60), 0.0
    for busy_s, stall_s in spells:
        for dropped in [0] * 130 + [round(60 * stall_s)] + [0] * 130 + [1] * 30 * busy_s:
            rate.count(time_s := time_s + (1 + dropped) / 60, dropped)
    assert rate.fps == 60


@pytest.mark.parametrize(("fastest_fps", "last_fps"), [(120, 30), (14, 14)])
def test_it_falls_no_lower_than_prediction_can_use(fastest_fps, last_fps):
    rate = FrameRate("auto", fastest_fps)
    for frame in range(200):
        rate.count(frame / 5, dropped=9)
    assert rate.fps == last_fps
