"""The pictures of a take: the service's JPEGs in a Matroska file, which can be read if cut off."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import OutputContainer
from msgspec import DecodeError, Struct, msgpack

from appliance.calibration.geometry import Calibration
from appliance.errors import ThereminError
from appliance.media.take_metadata import KeptSetup, attach, keep
from appliance.service.control.protocol import FrameView

TICK_S = Fraction(1, 1000)  # FFmpeg writes no finer Matroska
REPEAT_TICKS = 1000  # the settings are repeated this often, so that a cut piece has them too


class _ViewSetup(Struct):
    """Only the settings and calibration of a view, which decode faster than all of it."""

    settings: dict[str, dict[str, Any]]
    calibration: Calibration | None


class VideoTrack:
    """Writes JPEGs into a Matroska file, which it creates at the first picture."""

    def __init__(self, path: Path) -> None:
        self.frames = 0
        self._path = path
        self._container: OutputContainer | None = None
        self._last_tick = self._setup_tick = -1
        self._setup: KeptSetup | None = None

    def add(self, view: FrameView, at_s: float) -> None:
        if (tick := round(at_s / TICK_S)) <= self._last_tick:
            return
        packet, setup = av.Packet(view.jpeg), _setup_of(view)
        if not self._container:
            first = av.VideoCodecContext.create("mjpeg", "r").decode(av.Packet(view.jpeg))[0]
            self._container = av.open(f"file:{self._path}", "w", "matroska")
            self._stream = self._container.add_mux_stream(
                "mjpeg", width=first.width, height=first.height, time_base=TICK_S
            )
        if setup != self._setup or tick - self._setup_tick >= REPEAT_TICKS:
            self._setup, self._setup_tick = setup, tick
            attach(setup, packet)
        packet.stream, packet.time_base, packet.is_keyframe = self._stream, TICK_S, True
        packet.pts = packet.dts = tick
        self._container.mux(packet)
        self.frames, self._last_tick = self.frames + 1, tick

    def close(self) -> None:
        if self._container:
            self._container.close()


def _setup_of(view: FrameView) -> KeptSetup:
    try:
        seen = msgpack.decode(view.seen, type=_ViewSetup)
    except DecodeError:
        raise ThereminError("Another version is playing. Restart the theremin.") from None
    return keep(seen.settings, seen.calibration)
