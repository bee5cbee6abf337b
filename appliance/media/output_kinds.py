"""The kinds of output file, and how to recognise an earlier output of each kind.

A name or a format is not enough: a take is a WAV too, and a hand-drawn mask is a PNG. Such outputs
get a signature in their last bytes, which an editor drops when it saves the file.
"""

import os
import re
import zlib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from appliance.errors import ThereminError
from appliance.storage.versioned_json import read_calibration

TRACE_COLUMNS = ("time_s", "hands", "pitch_hz", "volume", "edge_share", "size", "readout")
MIDI_TRACK_NAME = "Theremin"
LONGEST_TEXT_BYTES = 100_000  # a day of signing


class OutputKind(NamedTuple):
    refusal: str  # why another file is not replaced; it follows "NAME exists, and"
    recognises: Callable[[Path], bool]
    sign: Callable[[Path], None] = lambda _: None  # finishes a draft, so that it is recognised


def _beginning(path: Path, count: int) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


def _ends_with(path: Path, ending: bytes) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(ending), 0))
        return file.read() == ending


def _signed(what: str, signature: bytes, closing: bytes = b"") -> OutputKind:
    """The signature goes before `closing`, the bytes with which every such file ends."""

    def sign(path: Path) -> None:
        with path.open("r+b") as file:
            file.seek(-len(closing), os.SEEK_END)
            file.write(signature + closing)

    return OutputKind(f"is not {what}", lambda path: _ends_with(path, signature + closing), sign)


def _png(what: str, software: bytes) -> OutputKind:
    def chunk(name: bytes, data: bytes) -> bytes:
        return len(data).to_bytes(4) + name + data + zlib.crc32(name + data).to_bytes(4)

    return _signed(what, chunk(b"tEXt", b"Software\0" + software), chunk(b"IEND", b""))


def _riff_chunk(name: bytes, data: bytes) -> bytes:
    return name + len(data).to_bytes(4, "little") + data


_WAV_SIGNATURE = _riff_chunk(b"LIST", b"INFO" + _riff_chunk(b"ISFT", b"theremin play\0"))


def _sign_wav(path: Path) -> None:
    with path.open("r+b") as file:
        padding = bytes(file.seek(0, os.SEEK_END) % 2)  # a chunk begins at an even offset
        file.write(padding + _WAV_SIGNATURE)
        riff_bytes = file.tell() - 8
        file.seek(4)
        file.write(riff_bytes.to_bytes(4, "little"))


def _is_trace(path: Path) -> bool:
    header = f"{','.join(TRACE_COLUMNS)}\n".encode()
    return _beginning(path, len(header)) == header


def _is_midi(path: Path) -> bool:
    """Ours have one track of 960 ticks to the beat, which opens with our name and tempo 120."""
    opening = rb"MThd\0\0\0\x06\0\0\0\x01\x03\xc0MTrk....\0\xff\x03.%b\0\xff\x51\x03\x07\xa1\x20"
    return bool(re.match(opening % MIDI_TRACK_NAME.encode(), _beginning(path, 64), re.DOTALL))


def _is_calibration(path: Path) -> bool:
    try:
        read_calibration(path)
    except ThereminError:
        return False
    return True


def spelt_text(names: Collection[str]) -> OutputKind:
    """Plain text cannot be signed, so it is recognised as one line made only of these names."""

    def recognises(path: Path) -> bool:
        text = _beginning(path, LONGEST_TEXT_BYTES + 1)
        pieces, reached = (b" ", *(name.encode() for name in names)), {0}
        for start in range(len(text)):
            if start in reached:
                reached.update(start + len(p) for p in pieces if text.startswith(p, start))
        return len(text) <= LONGEST_TEXT_BYTES and text[-1:] == b"\n" and len(text) - 1 in reached

    return OutputKind("is not a line that was spelt with these gestures", recognises)


WAV = OutputKind(
    "may be a take: `theremin play` did not sign it",
    lambda path: _ends_with(path, _WAV_SIGNATURE),
    _sign_wav,
)
TRACE = OutputKind("is not an earlier trace", _is_trace)
MIDI = OutputKind("is not an earlier MIDI file of `theremin play`", _is_midi)
# The signature is an MP4 `free` box of 24 bytes, which players skip.
OVERLAY = _signed("an earlier overlay", b"\0\0\0\x18freetheremin overlay")
FILM = _signed("an earlier MP4 of a take", b"\0\0\0\x15freetheremin take")
MASK = _png("an earlier mask of `theremin segment`", b"theremin segment")
SNAPSHOT = _png("an earlier snapshot", b"theremin snapshot")
PLOT = _png("an earlier plot", b"theremin practice report")
CALIBRATION = OutputKind("is not a calibration that this version reads", _is_calibration)
# Without this key an export could not be told from a store, which holds the only copy.
EXPORT = _signed("an earlier export", b',\n  "software": "theremin gestures export"', b"\n}")
REPORT = _signed("an earlier self-test report", b"\n<!-- Written by theremin selftest. -->\n")
TAKE = OutputKind("a take replaces nothing", lambda _: False)
