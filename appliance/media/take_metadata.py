"""The settings and the calibration that a take keeps in its video.

They are stored as Matroska block additions on the frames. So they change when the player changed
them, survive a recording that is cut off, and cannot be separated from the pictures.
"""

from collections.abc import Mapping
from pathlib import Path

from av.packet import Packet, PacketSideData, packet_sidedata_type_from_literal
from msgspec import Struct

from appliance.calibration.geometry import Calibration
from appliance.media.container import open_video
from appliance.storage.versioned_json import decode_stored, encode_stored

# These decide what the hands play. The level, the devices and the addresses of MIDI and OSC stay
# with the machine: a take from elsewhere must not be able to change them, nor give them away.
FIELD_SETTINGS = ("camera.mirror", "pitch.", "volume.")
KEPT_SETTINGS = (*FIELD_SETTINGS, "tuning.", "voice.", "effects.")

# This is Matroska's id for a codec-private addition, followed by our name.
_OPENING = (1).to_bytes(8) + b"theremin\0"

Value = bool | int | float | str | list[float]


class KeptSetup(Struct, frozen=True):
    settings: dict[str, Value]  # by `section.key`
    calibration: Calibration | None


def keep(sections: Mapping[str, Mapping[str, Value]], calibration: Calibration | None) -> KeptSetup:
    values = {
        name: value
        for section, keys in sections.items()
        for key, value in keys.items()
        if (name := f"{section}.{key}").startswith(KEPT_SETTINGS)
    }
    return KeptSetup(values, calibration)


def attach(setup: KeptSetup, packet: Packet) -> None:
    data = _OPENING + encode_stored(setup)
    kind = packet_sidedata_type_from_literal("matroska_block_additional")
    addition = PacketSideData(kind, len(data))  # type: ignore[call-arg]  # missing from its stub
    addition.update(data)
    packet.set_sidedata(addition)


def read_setups(video: Path, hint: str) -> list[tuple[float, KeptSetup]]:
    """Each stored setup with its start time. The list is empty unless the video is a take."""
    setups: list[tuple[float, KeptSetup]] = []
    with open_video(video) as (container, stream):
        first_pts, last_data = None, b""
        for packet in container.demux(stream) if "matroska" in container.format.name else ():
            if packet.pts is None:
                continue
            first_pts = packet.pts if first_pts is None else first_pts
            addition = packet.get_sidedata("matroska_block_additional")
            data = bytes(addition) if addition else b""
            if data.startswith(_OPENING) and data != last_data:
                origin, last_data = f"The setup kept in {video}", data
                setup = decode_stored(data.removeprefix(_OPENING), KeptSetup, origin, hint)
                setups.append((float((packet.pts - first_pts) * packet.time_base), setup))
    return setups
