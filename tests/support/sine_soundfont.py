"""A SoundFont 2 of one looped sine. Recorded instruments have tuning errors of their own."""

import struct

import numpy as np

RATE_HZ, CYCLE = 44000, 100  # 440 Hz
INSTRUMENT, SAMPLE, SAMPLE_MODES, LOOPED = 41, 53, 54, 1


def _chunk(name, *parts):
    body = b"".join(parts)
    return name + struct.pack("<I", len(body)) + body


def _pairs(name, *pairs):
    return _chunk(name, *(struct.pack("<HH", *pair) for pair in pairs))


def sine_soundfont():
    wave = (30000 * np.sin(2 * np.pi * np.arange(12 * CYCLE) / CYCLE)).astype("<i2")
    preset, instrument, sample = map(struct.Struct, ("<20s3H12x", "<20sH", "<20s5IBbHH"))
    sine = sample.pack(b"sine", 0, len(wave), CYCLE, 11 * CYCLE, RATE_HZ, 69, 0, 0, 1)
    about = (_pairs(b"ifil", (2, 1)), _chunk(b"isng", b"EMU8000\0"), _chunk(b"INAM", b"Sine\0\0"))
    tables = (
        _chunk(b"phdr", preset.pack(b"sine", 0, 0, 0), preset.pack(b"EOP", 0, 0, 1)),
        _pairs(b"pbag", (0, 0), (1, 0)),
        _chunk(b"pmod", bytes(10)),
        _pairs(b"pgen", (INSTRUMENT, 0), (0, 0)),
        _chunk(b"inst", instrument.pack(b"sine", 0), instrument.pack(b"EOI", 1)),
        _pairs(b"ibag", (0, 0), (2, 0)),
        _chunk(b"imod", bytes(10)),
        _pairs(b"igen", (SAMPLE_MODES, LOOPED), (SAMPLE, 0), (0, 0)),
        _chunk(b"shdr", sine, sample.pack(b"EOS", *[0] * 9)),
    )
    return _chunk(
        b"RIFF",
        b"sfbk",
        _chunk(b"LIST", b"INFO", *about),
        _chunk(b"LIST", b"sdta", _chunk(b"smpl", wave.tobytes(), bytes(92))),
        _chunk(b"LIST", b"pdta", *tables),
    )
