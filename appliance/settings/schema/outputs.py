"""Settings of what is sent to other instruments."""

import re
from typing import Annotated, Literal

from msgspec import Struct

from appliance.errors import SettingError
from appliance.settings.schema.annotations import about

FINE_OFFSET = 32  # a controller under 32 has its low seven bits this far above it
# Data entry, the legato switch and the parameter numbers.
_ANNOUNCING = (6, 38, 68, 100, 101)
_ADDRESS = re.compile(r"(?:\[([\w:.%-]+:[\w:.%-]+)\]|([\w.-]{1,253})):([0-9]{1,5})")


class Midi(Struct, frozen=True):
    """MIDI out. `theremin play VIDEO --midi` follows these too, enabled or not."""

    enabled: Annotated[bool, about("Send live MIDI, on an ALSA port named Theremin.")] = False
    device: Annotated[
        str,
        about(
            "Also connect to this device whenever it is plugged in: any part of its name, as "
            "`aconnect -o` lists it."
        ),
    ] = ""
    channel: Annotated[int, about("The channel to send on.", "", 1, 16)] = 1
    mode: Annotated[
        Literal["notes", "controllers"],
        about("Notes with pitch bend for a synthesizer, or only two controllers for effects."),
    ] = "notes"
    bend_range: Annotated[
        int,
        about(
            "How far the bend reaches each way before a new note takes over. It is announced, "
            "but a synthesizer that ignores that must be set to match. Most start at 2.",
            "semitones",
            1,
            48,
        ),
    ] = 2
    program: Annotated[
        int, about("The sound to select on the receiver. 0 leaves it alone.", "", 0, 128)
    ] = 0
    volume_controller: Annotated[
        int, about("The controller for volume: 11 is expression, 7 channel volume.", "", 1, 119)
    ] = 11
    pitch_controller: Annotated[
        int, about("The controller for pitch, in controllers mode.", "", 1, 119)
    ] = 16
    fine: Annotated[
        bool,
        about(
            "Give controllers under 32 their 14 bits, with a second controller 32 higher. "
            "Turn it off for a pedal that has another use for that one."
        ),
    ] = True

    def __post_init__(self) -> None:
        volume = self.numbers(self.volume_controller)
        if self.mode == "notes" and self.volume_controller in _ANNOUNCING:
            raise SettingError(
                "midi.volume_controller cannot be 6, 38, 68, 100 or 101 in notes mode, since "
                "those announce the bend range and legato",
                "midi.volume_controller",
            )
        if self.mode == "controllers" and set(volume) & set(self.numbers(self.pitch_controller)):
            raise SettingError(
                f"midi.pitch_controller ({self.pitch_controller}) must differ from "
                f"midi.volume_controller ({self.volume_controller}), and not by 32 if midi.fine "
                "is on. Change one of them",
                "midi.pitch_controller",
                "midi.volume_controller",
                "midi.fine",
            )

    def numbers(self, controller: int) -> tuple[int, ...]:
        """The controllers that carry its value, high bits first."""
        paired = self.fine and controller < FINE_OFFSET
        return (controller, controller + FINE_OFFSET) if paired else (controller,)


class Osc(Struct, frozen=True):
    """OSC out."""

    address: Annotated[
        str,
        about(
            "Where to send over UDP, as HOST:PORT, with an IPv6 host in square brackets. "
            "Empty sends nothing."
        ),
    ] = ""

    def __post_init__(self) -> None:
        self.destination()

    def destination(self) -> tuple[str, int] | None:
        if not (address := self.address.strip()):
            return None
        match = _ADDRESS.fullmatch(address)
        if not match or not 0 < int(match[3]) < 65536:
            raise SettingError(
                "osc.address must be HOST:PORT with a port from 1 to 65535, such as "
                "192.168.1.20:9000, laptop.local:9000 or [fd00::20]:9000",
                "osc.address",
            )
        return match[1] or match[2], int(match[3])


def wanted(midi: Midi, osc: Osc) -> bool:
    """Whether live play has anything to send."""
    return midi.enabled or osc.destination() is not None
