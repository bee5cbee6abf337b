"""MIDI 1.0 messages as they go down a cable. Channels count from 1."""

import mido

from appliance.errors import ThereminError
from appliance.settings.schema.outputs import Midi

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, BEND = 0x80, 0x90, 0xB0, 0xC0, 0xE0
ACTIVE_SENSING = b"\xfe"
LEGATO, ALL_NOTES_OFF = 68, 123
CENTRE, FULL = 8192, 16383  # of 14 bits
LONGEST_BYTES = 128


def message(kind: int, channel: int, *data: int) -> bytes:
    return bytes((kind + channel - 1, *data))


def note_off(channel: int, note: int) -> bytes:
    return message(NOTE_OFF, channel, note, 64)


def bend(channel: int, share: float) -> bytes:
    """A pitch bend message. `share` runs from -1 to 1."""
    high, low = divmod(min(max(round(CENTRE + CENTRE * share), 0), FULL), 128)
    return message(BEND, channel, low, high)


def controller(midi: Midi, number: int, share: float) -> list[bytes]:
    """`share` runs from 0 to 1. The high bits go first, since they clear a receiver's low bits."""
    parts = divmod(round(FULL * min(max(share, 0), 1)), 128)
    pairs = zip(midi.numbers(number), parts, strict=False)
    return [message(CONTROL, midi.channel, *pair) for pair in pairs]


def announcement(midi: Midi) -> list[bytes]:
    """Sets the bend range (RPN 0), locks it with the null RPN, and turns legato on."""
    pairs = ((101, 0), (100, 0), (6, midi.bend_range), (38, 0), (101, 127), (100, 127))
    return [message(CONTROL, midi.channel, *pair) for pair in (*pairs, (LEGATO, 127))]


def all_notes_off() -> list[bytes]:
    """Covers every channel, since an earlier run that was killed may have used any."""
    return [message(CONTROL, channel, ALL_NOTES_OFF, 0) for channel in range(1, 17)]


def split(data: bytes) -> list[bytes]:
    """Splits bytes into messages. A broken one is refused, since it would garble the next."""
    if len(data) > LONGEST_BYTES:
        raise ThereminError(f"A MIDI message was not sent: keep it to {LONGEST_BYTES} bytes.")
    messages = [bytes(parsed.bytes()) for parsed in mido.parse_all(data)]
    if not messages or b"".join(messages) != data:
        raise ThereminError(
            f"'{data.hex(' ')}' is not a whole MIDI message, and was not sent. "
            "Give a status byte and its data, such as b0 50 7f."
        )
    return messages
