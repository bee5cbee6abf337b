"""Writes a video of any length quickly, by repeating one encoded second of drawn hands."""

import math
from fractions import Fraction
from pathlib import Path

import av
import cv2

from appliance.demo.scene import Placing, film

FPS = 30


def write_looped(
    path: Path, length_s: int, size_px: tuple[int, int], one_hand: bool = False
) -> Path:
    """A loud note with vibrato, or its pitch hand alone, in H.264. Only one second is encoded."""

    def placing(time_s: float) -> Placing:
        return Placing(0.75 + 0.005 * math.sin(math.tau * 6 * time_s), None if one_hand else 0.18)

    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", FPS, {"preset": "veryfast", "bf": "0"})
        stream.width, stream.height = size_px
        packets = []
        for frame in film(placing, 1, FPS):
            picture = av.VideoFrame.from_ndarray(cv2.resize(frame.bgr, size_px), "bgr24")  # type: ignore[arg-type]
            packets += stream.encode(picture)
        packets += stream.encode()
        for number in range(length_s * FPS):
            source = packets[number % FPS]
            packet = av.Packet(bytes(source))
            packet.stream, packet.is_keyframe = stream, source.is_keyframe
            packet.time_base, packet.pts, packet.dts = Fraction(1, FPS), number, number
            container.mux(packet)
    return path
