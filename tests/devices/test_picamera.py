import json
import logging
import os
import sys
import threading
from itertools import islice

import numpy as np
import pytest

from appliance.devices.camera import picamera
from appliance.devices.camera.factory import any_camera, open_camera
from appliance.errors import ThereminError
from appliance.settings.schema.camera import Camera
from tests.fakes.picamera2 import TUNING_VARIABLE, USB_IDS

ORANGE_BGR = (30, 120, 220)


def failure(**settings):
    with pytest.raises(ThereminError) as caught, open_camera(Camera(**settings)) as camera:
        list(islice(camera.captures, 100))
    assert len(str(caught.value).splitlines()) <= 2
    return str(caught.value)


def rate_fps(camera):
    first, second = islice(camera.captures, 2)
    return 1 / (second.frame.time_s - first.frame.time_s)


@pytest.mark.parametrize(
    ("model", "mode", "size", "bits", "fps", "shape"),
    [
        ("imx708_wide", "auto", (1536, 864), 10, 120, (360, 640)),
        ("imx708_wide_noir", "auto", (1536, 864), 10, 120, (360, 640)),
        ("imx708", "auto", (2304, 1296), 10, 56, (360, 640)),
        ("imx219", "auto", (1640, 1232), 8, 84, (480, 640)),
        ("ov5647", "auto", (640, 480), 10, 59, (480, 640)),
        ("imx477", "auto", (2028, 1520), 12, 40, (480, 640)),
        ("imx296", "auto", (1456, 1088), 10, 60, (478, 640)),
        ("imx708", "1536x864", (1536, 864), 10, 120, (360, 640)),
        ("imx219", " 640 X 480 ", (640, 480), 10, 120, (480, 640)),
        ("imx219", "1640:1232:10", (1640, 1232), 10, 42, (480, 640)),
    ],
)
def test_the_fastest_mode_that_is_wide_enough_or_the_one_named(
    rig, model, mode, size, bits, fps, shape
):
    rig.model = model
    with open_camera(Camera(mode=mode)) as camera:
        assert rig.opened[0].mode[:2] == (size, bits)
        assert round(rate_fps(camera)) == fps
        assert next(camera.captures).frame.bgr.shape[:2] == shape
        assert camera.view == f"{model} {size[0]}x{size[1]}"


def test_a_mode_that_the_sensor_lacks_lists_those_it_has(rig):
    assert "1536x864:10 (120 fps, 79 degrees), 2304x1296:10" in failure(mode="640x480")
    assert not rig.opened[0].is_open


@pytest.mark.parametrize("bad", [{"mode": "fast"}, {"mode": ""}, {"mains_hz": 55}])
def test_a_meaningless_setting_is_refused(bad):
    with pytest.raises(ValueError, match=f"^camera.{next(iter(bad))} must be"):
        Camera(**bad)


@pytest.mark.parametrize(("mains_hz", "fps"), [(50, 91), (60, 107)])
def test_mains_lowers_the_rate_and_keeps_the_view(rig, mains_hz, fps):
    with open_camera(Camera(mains_hz=mains_hz)) as camera:
        assert (round(rate_fps(camera)), camera.view) == (fps, "imx708_wide 1536x864")


def test_the_focus_is_fixed_at_half_a_metre(rig):
    with open_camera(Camera()):
        assert rig.opened[0].in_force.items() >= {"AfMode": 0, "LensPosition": 2.0}.items()


@pytest.mark.parametrize("padding", [0, 64])
@pytest.mark.parametrize(
    ("model", "granted"), [("ov5647", None), ("ov5647", "BGR888"), ("virtual", None)]
)
def test_colours_come_right_and_unmirrored_in_whatever_is_granted(rig, model, granted, padding):
    scene = np.zeros((480, 640, 3), np.uint8)
    scene[:, :320] = ORANGE_BGR
    rig.model, rig.format, rig.padding, rig.scene = model, granted, padding, lambda time_s: scene
    with open_camera(Camera()) as camera:
        frame = next(camera.captures).frame
        assert camera.meter(frame, ()) is False
    assert np.abs(frame.bgr.astype(int) - scene).max() < 4
    assert frame.bgr.flags.c_contiguous


def test_a_format_that_cannot_be_read_is_named(rig):
    rig.format = "YUV422"
    assert "gives YUV422" in failure()


@pytest.mark.parametrize("offset_s", [0, 3600])
def test_a_frame_is_timed_at_the_middle_of_its_exposure_on_our_clock(rig, offset_s):
    rig.stamp_offset_s = offset_s
    with open_camera(Camera()) as camera:
        next(camera.captures)
        rig.clock.sleep(0.011)  # a frame comes meanwhile, and waits
        frame, received_s, _ = next(camera.captures)
    metadata = rig.opened[0].metadata
    read_out_s = received_s if offset_s else metadata["SensorTimestamp"] / 1e9
    assert frame.time_s == pytest.approx(read_out_s - metadata["ExposureTime"] / 2e6, abs=1e-6)


def test_a_slow_reader_gets_the_newest_frame_and_the_count_of_the_rest(rig):
    with open_camera(Camera()) as camera:
        assert [capture.dropped for capture in islice(camera.captures, 20)] == [0] * 20
        rig.clock.sleep(10.5 / 120)
        frame, received_s, dropped = next(camera.captures)
        assert rig.opened[0].lent == 0
    assert dropped == 9
    assert received_s - frame.time_s < 1.5 / 120


def test_of_frames_that_come_together_the_newest_is_taken(rig):
    rig.batch = 3
    with open_camera(Camera()) as camera:
        _, (frame, received_s, dropped) = islice(camera.captures, 2)
    assert (dropped, rig.opened[0].lent) == (2, 0)
    assert received_s - frame.time_s < 1 / 120


@pytest.mark.parametrize("from_s", [0, 0.2])
def test_a_hung_camera_is_given_up_within_two_seconds_and_can_be_opened_again(rig, from_s):
    rig.hung, start_s = lambda time_s: time_s > from_s, rig.clock.now_s
    assert "sends no pictures" in failure()
    assert 1 < rig.clock.now_s - start_s - from_s < 2
    rig.hung = lambda time_s: False
    with open_camera(Camera()) as camera:
        assert round(rate_fps(camera)) == 120


def test_a_pause_that_libcamera_rides_out_loses_no_buffer(rig):
    rig.hung = lambda time_s: 0.05 < time_s < 0.95
    with open_camera(Camera()) as camera:
        assert sum(capture.dropped for capture in islice(camera.captures, 20)) == 108
        assert rig.opened[0].lent == 0


def test_the_fault_is_told_even_if_closing_hangs(rig, monkeypatch):
    rig.hung, over = lambda time_s: True, threading.Event()
    monkeypatch.setattr(picamera, "CLOSING_S", 0.01)
    sys.modules["picamera2"].Picamera2.close = lambda camera: over.wait()
    assert "sends no pictures" in failure()
    over.set()


@pytest.mark.parametrize("old", [False, True])
def test_a_busy_camera_names_cause_and_hint(rig, old):
    rig.busy, rig.old = True, old
    assert "resource busy. Close any program" in failure()
    assert any_camera()


def test_the_libraries_print_nothing_of_their_own(rig, monkeypatch, capfd):
    monkeypatch.delenv("LIBCAMERA_LOG_LEVELS", raising=False)
    monkeypatch.setattr(logging.root, "handlers", [])  # as outside pytest
    rig.busy = True
    failure()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("old", [False, True])
def test_a_camera_that_goes_between_listing_and_opening_is_explained(rig, old):
    opening = open_camera(Camera())
    rig.model, rig.old = None, old
    with pytest.raises(ThereminError, match="ribbon cable"), opening:
        pass


def test_usb_cameras_that_libcamera_lists_are_not_taken_for_the_pi_camera(rig):
    rig.usb_ids = USB_IDS
    with open_camera(Camera(device="pi")) as camera:
        assert camera.view.startswith("imx708_wide")
    rig.model = None
    assert failure(device="pi").startswith("No Pi camera")
    assert failure().startswith("Cannot find a camera")
    assert not any_camera()


def test_without_picamera2_the_hint_is_named(rig, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    assert "install.sh" in failure(device="pi")


def test_modes_are_listed_without_buffers_so_that_a_zero_can_open_a_large_sensor(rig):
    rig.contiguous_mb = 30  # four buffers of the largest mode take 60
    with open_camera(Camera()) as camera:
        assert round(rate_fps(camera)) == 120


def test_out_of_memory_has_its_own_message(rig):
    rig.contiguous_mb = 1
    assert failure().startswith("The Pi camera is out of memory. Close other programs")


def adaptive_contrast(opened):
    return opened.find_tuning_algo(opened.tuning, "rpi.contrast")["ce_enable"]


def test_nothing_that_adapts_to_the_picture_is_left_on_at_any_opening(rig):
    for _ in range(2):
        with open_camera(Camera()):
            assert adaptive_contrast(rig.opened[-1]) == 0
            assert rig.opened[-1].in_force["NoiseReductionMode"] == 0


def test_an_owners_tuning_file_is_the_one_that_is_adapted(rig, monkeypatch, tmp_path):
    own = {"version": 2.0, "own": True, "algorithms": [{"rpi.contrast": {}}]}
    (tmp_path / "own.json").write_text(json.dumps(own))
    monkeypatch.setenv(TUNING_VARIABLE, str(tmp_path / "own.json"))
    with open_camera(Camera()):
        assert (rig.opened[0].tuning["own"], adaptive_contrast(rig.opened[0])) == (True, 0)
    assert os.environ[TUNING_VARIABLE] == str(tmp_path / "own.json")


@pytest.mark.parametrize("files", [{}, {"imx296.json": 1, "imx296_mono.json": 1}])
def test_a_camera_whose_tuning_file_is_not_known_opens_as_it_is(rig, files):
    rig.model, rig.tuning_files = "imx296", files
    with open_camera(Camera()):
        assert adaptive_contrast(rig.opened[0]) == 1
