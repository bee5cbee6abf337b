"""JSON state files, which name the version of their format and are replaced atomically."""

import itertools
import os
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from appliance.calibration.geometry import Calibration
from appliance.errors import ThereminError, os_errors
from appliance.storage.atomic import mode_of, write_durably

FORMAT = 1
LARGEST_BYTES = 10_000_000
_WRITE_HINT = "Check that its disk has room and is writable."
Content = TypeVar("Content")


class _Header(msgspec.Struct):
    """All that a later format is sure to share with this one."""

    format: int


class _File(_Header, Generic[Content]):
    content: Content


def encode_stored(content: object) -> bytes:
    return msgspec.json.encode(_File(FORMAT, content))


def decode_stored(data: bytes, kind: type[Content], origin: object, hint: str) -> Content:
    """`origin` names the data in an error, and `hint` says what to do about damage."""
    try:
        text = data.decode("utf-8-sig")
        if (format_ := msgspec.json.decode(text, type=_Header).format) != FORMAT:
            raise ThereminError(
                f"{origin} has format {format_}, and this version reads {FORMAT}. Upgrade."
            )
        return msgspec.convert(msgspec.json.decode(text, type=_File).content, kind)
    except (ValueError, RecursionError) as error:
        raise ThereminError(f"{origin} is damaged: {error}. {hint}") from error


def read_stored(path: Path, kind: type[Content], hint: str) -> Content:
    with os_errors(f"Cannot read {path}", hint), path.open("rb") as file:
        data = file.read(LARGEST_BYTES + 1)
    if len(data) > LARGEST_BYTES:
        raise ThereminError(f"{path} is over the limit of {LARGEST_BYTES // 10**6} MB. {hint}")
    return decode_stored(data, kind, path, hint)


def write_stored(path: Path, content: object, like: Path | None = None) -> None:
    """None removes the file. A new file takes the permissions of `like`, if that exists."""
    with os_errors(f"Cannot write {path}", _WRITE_HINT):
        if content is None:
            path.unlink(missing_ok=True)
        else:
            write_durably(path, msgspec.json.format(encode_stored(content)), mode_of(like))


def replace_stored(
    path: Path, kind: type[Content], content: Content | None, like: Path | None = None
) -> Path | None:
    """Write over a file that the caller has not just read.

    One that does not read as `kind` may be a later version's, or be repaired by hand. It is kept
    under a name that no earlier copy has, and that name is returned.
    """
    kept = None
    try:
        if os.path.exists(path):
            read_stored(path, kind, "")
    except ThereminError:
        suffixes = itertools.chain([""], (f".{number}" for number in itertools.count(2)))
        names = (path.with_suffix(f"{suffix}.unreadable") for suffix in suffixes)
        with os_errors(f"Cannot write {path}", _WRITE_HINT):
            kept = path.rename(next(name for name in names if not os.path.lexists(name)))
    write_stored(path, content, kept or like)
    return kept


def read_calibration(path: Path) -> Calibration:
    return read_stored(path, Calibration, "Calibrate again.")
