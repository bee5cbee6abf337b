"""Drawn hands in place of a camera, for measuring: one cycle of vibrato, looped from memory."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from appliance.devices.camera.interface import CameraStream
from appliance.settings.schema.camera import Camera

FPS = 120
LOOP_FRAMES = 20  # one cycle at 6 Hz, and 18 MB


@contextmanager
def open_drawn_hands(settings: Camera) -> Iterator[CameraStream]:
    # Imported late, since the supervisor names this function and must not load OpenCV.
    from appliance.demo.scene import HEIGHT_PX, WIDTH_PX, Placing, film
    from appliance.devices.camera.replay import replay
    from appliance.vision.frame import Frame

    def path(time_s: float) -> Placing:
        swing = math.sin(math.tau * time_s * FPS / LOOP_FRAMES)
        return Placing(edge_share=0.75 + 0.005 * swing, size=0.22)

    loop = [frame.bgr for frame in film(path, LOOP_FRAMES / FPS, FPS)]
    frames = (Frame(index / FPS, loop[index % LOOP_FRAMES]) for index in count())
    yield CameraStream(f"drawn hands, {WIDTH_PX}x{HEIGHT_PX} at {FPS} fps", replay(frames))
