"""Float samples become the bytes of whichever ALSA format and channel count was granted."""

import re

import numpy as np
from numpy.typing import NDArray

from appliance.sound.channels import interleave

_INTEGER = re.compile(r"(?P<sign>[SU])(?P<bits>8|16|18|20|24|32)(_(?P<packed>3)?(?P<order>[LB]E))?")
_FLOAT = {"FLOAT_LE": "<f4", "FLOAT_BE": ">f4", "FLOAT64_LE": "<f8", "FLOAT64_BE": ">f8"}


def is_supported(format_name: str) -> bool:
    """Only linear formats are supported. Linear samples in any other would be loud noise."""
    return format_name in _FLOAT or _INTEGER.fullmatch(format_name) is not None


def encode(samples: NDArray[np.float32], format_name: str, channels: int) -> bytes:
    """Interleaved frames, from a block of one column or two."""
    samples = interleave(samples, channels)
    if format_name in _FLOAT:
        return samples.astype(_FLOAT[format_name]).tobytes()
    layout = _INTEGER.fullmatch(format_name)
    assert layout, format_name
    bits = int(layout["bits"])
    width_bytes = 3 if layout["packed"] else {8: 1, 16: 2}.get(bits, 4)
    half_scale = 1 << (bits - 1)
    # In float32, full scale at 32 bits would round up and wrap to the opposite peak.
    values = np.rint(samples.astype(np.float64) * (half_scale - 1))
    if layout["sign"] == "U":
        values += half_scale
    low_first = values.astype("<i8").view(np.uint8).reshape(-1, 8)[:, :width_bytes]
    return (low_first[:, ::-1] if layout["order"] == "BE" else low_first).tobytes()
