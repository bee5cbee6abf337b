import errno
import os
import stat
import sys
from itertools import count

import cv2
import numpy as np
import pytest

from appliance.devices.camera import v4l2_modes, v4l2_stream, webcam
from appliance.devices.camera.factory import any_camera, open_camera
from appliance.devices.camera.webcam import open_webcam
from appliance.errors import ThereminError
from appliance.settings.schema.camera import Camera
from appliance.vision.frame import Frame
from tests.fakes.picamera2 import USB_IDS, PiCameraRig
from tests.fakes.v4l2 import AUTO_PRIORITY, DAMAGED, MONOTONIC, POWER_LINE, FakeWebcam

NOW_S = 1000.0
ORANGE_BGR, ORANGE_YUV = (30, 120, 220), (136, 74, 178)


@pytest.fixture
def cam(tmp_path, monkeypatch):
    fake = FakeWebcam(tmp_path / "video0")
    for module in (v4l2_modes, v4l2_stream, webcam):
        monkeypatch.setattr(module, "ioctl", fake.ioctl)
    monkeypatch.setattr(v4l2_stream, "monotonic", lambda: NOW_S)
    return fake


def grey(level):
    return bytes([level, 128]) * 640 * 480


def failure(path):
    with pytest.raises(ThereminError) as caught, open_webcam(path) as camera:
        next(camera.captures)
    return str(caught.value)


@pytest.mark.parametrize(
    ("modes", "chosen", "fps"),
    [
        ({b"MJPG": {(640, 480): [30]}, b"YUYV": {(640, 480): [30, 5]}}, (b"YUYV", 640, 480), 30),
        ({b"YUYV": {(640, 480): [30]}, b"MJPG": {(1280, 720): [60, 5]}}, (b"MJPG", 1280, 720), 60),
        ({b"MJPG": {(320, 240): [260], (640, 480): [30, 120, 5]}}, (b"MJPG", 640, 480), 120),
        (
            {b"MJPG": {(1280, 720): [30], (640, 480): [30], (800, 600): [30]}},
            (b"MJPG", 640, 480),
            30,
        ),
        ({b"H264": {(640, 480): [60]}, b"YUYV": {(320, 240): [30]}}, (b"YUYV", 320, 240), 30),
        ({b"MJPG": {(3840, 2160): [60], (1920, 1080): [30]}}, (b"MJPG", 1920, 1080), 30),
    ],
)
def test_the_fastest_mode_near_640x480_is_set(cam, modes, chosen, fps):
    cam.modes = modes
    with open_webcam(cam.path) as camera:
        assert (cam.chosen, cam.fps) == (chosen, fps)
        assert f"Fake Cam ({cam.path}), {chosen[1]}x{chosen[2]}" in camera.description


@pytest.mark.parametrize("fourcc", [b"YUYV", b"UYVY", b"NV12", b"GREY", b"MJPG"])
def test_each_format_gives_its_colours_unmirrored_at_the_working_size(cam, fourcc):
    cam.modes, cam.row_padding = {fourcc: {(1280, 720): [30]}}, 64
    y, u, v = ORANGE_YUV

    def rows(left, right, count):
        return (bytes(left) * 320 + bytes(right) * 320 + b"\xff" * 64) * count

    picture = np.zeros((720, 1280, 3), np.uint8)
    picture[:, :640] = ORANGE_BGR
    data = {
        b"YUYV": rows([y, u, y, v], [16, 128] * 2, 720),
        b"UYVY": rows([u, y, v, y], [128, 16] * 2, 720),
        b"NV12": rows([y, y], [16, 16], 720) + rows([u, v], [128, 128], 360),
        b"GREY": rows([y, y], [0, 0], 720),
        b"MJPG": cv2.imencode(".jpg", picture)[1].tobytes(),
    }[fourcc]
    with open_webcam(cam.path) as camera:
        cam.expose(data, NOW_S)
        bgr = next(camera.captures).frame.bgr
    assert bgr.shape == (360, 640, 3)
    assert np.abs(bgr[:, :310] - np.array(y if fourcc == b"GREY" else ORANGE_BGR)).max() < 4
    assert bgr[:, 330:].max() < 4


def test_only_the_newest_frame_is_taken_and_keeps_its_capture_time(cam):
    with open_webcam(cam.path) as camera:
        cam.expose(grey(16), NOW_S - 0.4)
        first = next(camera.captures)
        for level, age_s in ((50, 0.3), (100, 0.2), (235, 0.1)):
            cam.expose(grey(level), NOW_S - age_s)
        frame, received_s, dropped = next(camera.captures)
    assert (frame.bgr.min(), dropped) == (255, 2)
    assert (frame.time_s, received_s) == (pytest.approx(NOW_S - 0.1, abs=1e-6), NOW_S)
    assert (first.frame.bgr.max(), first.dropped) == (0, 0)


def test_after_a_long_stall_the_frames_left_in_the_driver_are_passed_over(cam, monkeypatch):
    monkeypatch.setattr(webcam, "monotonic", count(step=3600).__next__)
    with open_webcam(cam.path) as camera:
        for turn in range(9):
            cam.expose(grey(16), NOW_S - 0.9 + turn / 10)
        cam.when_idle = lambda: cam.expose(grey(235), NOW_S)
        assert next(camera.captures).frame.bgr.min() == 255


@pytest.mark.parametrize(("time_s", "flags"), [(1.8e9, MONOTONIC), (NOW_S - 0.1, 0)])
def test_a_stamp_from_another_clock_gives_way_to_the_arrival_time(cam, time_s, flags):
    with open_webcam(cam.path) as camera:
        cam.expose(grey(16), time_s, flags)
        assert next(camera.captures).frame.time_s == NOW_S


@pytest.mark.parametrize(
    ("data", "flags"),
    [(grey(16), MONOTONIC | DAMAGED), (grey(16)[:999], MONOTONIC), (b"", 0)],
    ids=["flagged", "short", "empty"],
)
def test_damaged_frames_are_passed_over(cam, data, flags):
    with open_webcam(cam.path) as camera:
        cam.expose(data, NOW_S - 0.1, flags)
        cam.when_idle = lambda: cam.expose(grey(235), NOW_S)
        assert next(camera.captures).frame.bgr.min() == 255


def test_exposure_may_not_lower_the_frame_rate_until_we_leave(cam):
    with open_webcam(cam.path):
        assert cam.controls == {AUTO_PRIORITY: 0}
    assert cam.controls == {AUTO_PRIORITY: 1}


def test_a_camera_without_that_control_still_plays(cam):
    cam.controls = {}
    with open_webcam(cam.path) as camera:
        cam.expose(grey(235), NOW_S)
        assert next(camera.captures).frame.bgr.min() == 255


@pytest.mark.parametrize(
    ("request_name", "number", "hint"),
    [
        ("s_fmt", errno.EBUSY, "Close the program"),
        ("streamon", errno.EPERM, "usermod -aG video"),
        ("dqbuf", errno.ENODEV, "Plug it in again"),
    ],
)
def test_a_busy_forbidden_or_unplugged_camera_names_cause_and_hint(cam, request_name, number, hint):
    cam.errors = {request_name: number}
    message = failure(cam.path)
    assert os.strerror(number) in message
    assert hint in message


def test_a_hung_camera_is_given_up(cam, monkeypatch):
    monkeypatch.setattr(webcam, "FIRST_FRAME_S", 0.01)
    assert "sends no pictures" in failure(cam.path)


def test_a_metadata_node_is_no_camera(cam):
    cam.device_caps = 0x04A00000
    assert "neither a camera nor a video" in failure(cam.path)


def test_a_camera_with_no_readable_format_is_refused(cam):
    cam.modes = {b"RG10": {(640, 480): [60]}}
    assert "none of the formats" in failure(cam.path)


def test_another_kind_of_device_is_no_camera():
    with pytest.raises(ThereminError, match="neither a camera"), open_camera(Camera(os.devnull)):
        pass


def test_the_view_names_model_and_size_but_not_the_port(cam):
    with open_webcam(cam.path) as camera:
        assert camera.view == "Fake Cam 640x480"


def test_the_mains_frequency_is_set_until_we_leave(cam):
    cam.controls[POWER_LINE] = 0
    with open_webcam(cam.path, mains_hz=60):
        assert cam.controls[POWER_LINE] == 2
    assert cam.controls[POWER_LINE] == 0


def test_lasting_darkness_is_told_and_does_not_flutter(cam):
    levels = [100, 100, 10, 100, 10, 10, 10, 30, 30, 30, 100, 100, 30, 30]
    with open_webcam(cam.path) as camera:
        told = [
            camera.meter(Frame(index * 0.6, np.full((480, 640, 3), level, np.uint8)), ())
            for index, level in enumerate(levels)
        ]
    assert told == [False] * 5 + [True] * 6 + [False] * 3


@pytest.fixture
def nodes(tmp_path, monkeypatch):
    """A Pi's ISP, a metadata node, an H.264 node and two webcams, with no Pi camera."""
    fakes = {number: FakeWebcam(tmp_path / f"video{number}") for number in (10, 9, 2, 1, 0)}
    fakes[0].bus = b"platform:bcm2835-isp"
    fakes[1].device_caps = 0x04A00000
    fakes[2].modes = {b"H264": {(640, 480): [30]}}

    def ioctl(fd, *request):
        number = int(os.readlink(f"/proc/self/fd/{fd}").rpartition("video")[2])
        fakes[number].ioctl(fd, *request)

    for module in (v4l2_modes, v4l2_stream, webcam):
        monkeypatch.setattr(module, "ioctl", ioctl)
    monkeypatch.setattr(webcam, "glob", lambda pattern: [str(f.path) for f in fakes.values()])
    monkeypatch.setitem(sys.modules, "picamera2", PiCameraRig(model=None, usb_ids=USB_IDS).module())
    return fakes


def test_the_first_usb_node_with_readable_pictures_is_found(nodes):
    assert webcam.find_webcam() == nodes[9].path
    nodes[9].path.unlink()
    assert webcam.find_webcam() == nodes[10].path
    assert any_camera()
    nodes[10].path.unlink()
    assert not any_camera()


def test_without_a_pi_camera_auto_opens_the_webcam(nodes, monkeypatch):
    monkeypatch.setattr(stat, "S_ISCHR", stat.S_ISREG)  # the fake's node is a plain file
    with open_camera(Camera()) as camera:
        assert f"({nodes[9].path})" in camera.description


def test_a_search_that_is_forbidden_says_so(nodes):
    for fake in nodes.values():
        fake.errors = {"enum_fmt": errno.EACCES}
    with pytest.raises(ThereminError, match="usermod -aG video"):
        open_camera(Camera())


@pytest.mark.parametrize(("asked", "fps"), [(30, 30), (120, 60)])
def test_a_frame_rate_that_is_set_keeps_the_size(cam, asked, fps):
    cam.modes = {b"YUYV": {(640, 480): [30]}, b"MJPG": {(1280, 720): [60, 30]}}
    with open_webcam(cam.path, fps=asked):
        assert (cam.chosen, cam.fps) == ((b"MJPG", 1280, 720), fps)
