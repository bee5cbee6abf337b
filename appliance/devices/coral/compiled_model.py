"""The seal of a compiled model: checksums that tie it to the model it was compiled from.

The Edge TPU's code is opaque, so a model compiled before a fine-tuning would run without any error.
The seal follows the TFLite data, where other programs ignore it.
"""

from hashlib import sha256
from pathlib import Path

from appliance.errors import ThereminError
from appliance.vision.detection.network import MOST_MODEL_BYTES

COMPILED = "edgetpu-custom-op"
_MARK, _FORMAT = b"\ntheremin-seal ", b"1"
_HINT = "Make it with `python -m tools.convert.edgetpu`, as docs/box.md describes."


def sealed(compiled: bytes, source: bytes) -> bytes:
    return compiled + _MARK + b" ".join((_FORMAT, _digest(compiled), _digest(source)))


def read_compiled(path: Path, source: bytes) -> bytes:
    """Raises unless the file is whole, and was compiled from `source`."""
    if not path.is_file():
        raise ThereminError(f"there is no compiled model at {path}. {_HINT}")
    with path.open("rb") as file:
        content = file.read(MOST_MODEL_BYTES)
    if COMPILED.encode() not in content:  # the delegate would take it, and leave it on the CPU
        raise ThereminError(f"{path} is not compiled for a Coral. {_HINT}")
    compiled, mark, seal = content.rpartition(_MARK)
    version, *digests = seal.split(b" ", 2)
    if mark and version.isdigit() and version != _FORMAT:
        raise ThereminError(f"{path} was made by a newer version of this program. {_HINT}")
    if not mark or digests[:1] != [_digest(compiled)]:
        raise ThereminError(f"{path} is damaged, or does not say what it was made from. {_HINT}")
    if digests[1:] != [_digest(source)]:
        raise ThereminError(f"{path} was compiled from a model other than vision.model. {_HINT}")
    return compiled


def _digest(content: bytes) -> bytes:
    return sha256(content).hexdigest().encode()
