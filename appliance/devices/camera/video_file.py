"""A video file in place of a camera, replayed in real time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from appliance.devices.camera.interface import CameraStream
from appliance.devices.camera.replay import replay
from appliance.media.video import read_video


@contextmanager
def open_recording(path: Path) -> Iterator[CameraStream]:
    yield CameraStream(f"{str(path)!r}, replayed", replay(frame for frame, _ in read_video(path)))
