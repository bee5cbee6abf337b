import sys

import pytest

from appliance.devices import board
from appliance.devices.camera import picamera, webcam
from tests.fakes.picamera2 import Clock, PiCameraRig


@pytest.fixture
def rig(monkeypatch):
    rig = PiCameraRig(clock=Clock())
    monkeypatch.setitem(sys.modules, "picamera2", rig.module())
    monkeypatch.setattr(picamera, "monotonic", rig.clock.monotonic)
    monkeypatch.setattr(picamera, "CLOSING_S", 60)  # a busy machine must not look like a hang
    monkeypatch.setattr(board, "chip", lambda: "")
    monkeypatch.setattr(webcam, "glob", lambda pattern: [])
    return rig
