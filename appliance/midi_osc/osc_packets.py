"""Readings and hand positions become OSC packets."""

import re
from collections.abc import Iterable

from pythonosc.osc_message_builder import BuildError, OscMessageBuilder

from appliance.errors import ThereminError
from appliance.midi_osc.sampler import ControlReading
from appliance.notes import hertz

Position = tuple[float, float] | None
Positions = tuple[Position, Position]  # the pitch hand's and the volume hand's

NO_HANDS: Positions = (None, None)
LONGEST_BYTES = 1024  # well within one Ethernet frame
_PATH = re.compile(r'/[!"$-~]*')  # printable ASCII but for space and #


def stream_packets(reading: ControlReading, positions: Positions) -> list[bytes]:
    """Pitch comes before volume, so that a note never starts on the last one's pitch."""
    packets = []
    if reading.pitch_cents is not None:
        packets.append(_packet("/theremin/pitch", [hertz(reading.pitch_cents)]))
    packets.append(_packet("/theremin/volume", [float(reading.volume)]))
    packets.append(_packet("/theremin/hands", [int(hand is not None) for hand in positions]))
    for role, position in zip(("pitch", "volume"), positions, strict=True):
        if position is not None:
            packets.append(_packet(f"/theremin/hand/{role}", map(float, position)))
    return packets


def one_off_packet(path: str, arguments: tuple[int | float | str, ...]) -> bytes:
    refusal = f"The OSC message {path[:40]!r} was not sent"
    if not _PATH.fullmatch(path):
        raise ThereminError(f"{refusal}: start its path with /, and use ASCII with no space or #.")
    if any("\0" in argument for argument in arguments if isinstance(argument, str)):
        raise ThereminError(f"{refusal}: take the NUL out of its text.")
    try:
        packet = _packet(path, arguments)
    except (BuildError, OverflowError) as error:
        raise ThereminError(f"{refusal}: use UTF-8 text, and numbers that fit 32 bits.") from error
    if len(packet) > LONGEST_BYTES:
        raise ThereminError(f"{refusal}: keep it to {LONGEST_BYTES} bytes.")
    return packet


def _packet(path: str, arguments: Iterable[int | float | str]) -> bytes:
    builder = OscMessageBuilder(path)
    for argument in arguments:
        builder.add_arg(argument)
    return builder.build().dgram
