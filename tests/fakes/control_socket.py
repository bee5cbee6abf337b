"""A control socket that sends what a test has written down, in the real protocol."""

import socket
import threading
from contextlib import contextmanager, suppress

import numpy as np
from msgspec import msgpack
from msgspec.structs import replace

from appliance.instrument.motion import Motion, PlayState
from appliance.pipeline.offline import Moment
from appliance.service.control.protocol import Figures, Heard, Request, SoundChunk, Status, Watch
from appliance.service.control.views import ViewContent, pack
from appliance.settings.schema import Settings
from appliance.storage.paths import app_paths
from appliance.vision.frame import Frame
from appliance.vision.hands import Hands

RATE_HZ = 48_000
PLAYING = Status(
    state="playing",
    pid=7,
    as_service=True,
    uptime_s=100.0,
    config="config.toml",
    camera="a camera",
    sound="a card",
    real_time=True,
    network="CPU: no Coral is plugged in",
    panel="none",
    outputs="off",
    calibration="none",
    muted=False,
    preset="default",
    presets=("default",),
    octave_shift=0,
    recording=None,
    heard=Heard(2, 442.0, 0.5, "A4 +8", 7.85),
    figures=Figures(fps=120, delay_ms=14.2),
    faults=(),
    last_fault=None,
    progress=None,
    gesture=None,
)


def status(**changes):
    return replace(PLAYING, **changes)


def sound(time_s, level=0.25, length_s=0.05, rate_hz=RATE_HZ):
    samples = np.full(round(length_s * rate_hz), level, np.float32)
    return SoundChunk(time_s, rate_hz, samples.tobytes())


def view(time_s, bgr=None, hands=None, settings=None, calibration=None):
    bgr = np.full((480, 640, 3), 128, np.uint8) if bgr is None else bgr
    motion = Motion(time_s, 1 / 60, PlayState.NO_HANDS)
    moment = Moment(Frame(time_s, bgr), hands or Hands(time_s, 0), motion)
    return pack(ViewContent(moment, settings or Settings(), calibration))


@contextmanager
def scripted(first, *watched, then_stop=False):
    """`first` answers every request, and a watcher gets the rest after it."""
    path = app_paths().socket
    path.parent.mkdir(parents=True, exist_ok=True)
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(str(path))
    listener.listen()
    connections = []

    def serve():
        with suppress(OSError):
            while True:
                connections.append(connection := listener.accept()[0])
                with connection, suppress(OSError):
                    while packet := connection.recv(4096):
                        watching = isinstance(msgpack.decode(packet, type=Request), Watch)
                        for reply in (first, *watched) if watching else (first,):
                            connection.send(msgpack.encode(reply))
                        if watching and then_stop:
                            break

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield connections
    finally:
        path.unlink()
        for each in (listener, *connections):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        thread.join()
        listener.close()
