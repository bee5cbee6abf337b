"""The takes that the instrument has made: each is a WAV, and perhaps a video of the same name."""

import os
import wave
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from appliance.errors import ThereminError, os_errors

LAST = "last"
_HINT = "On the box, your account must be in the group theremin."


class StoredTake(NamedTuple):
    wav: Path
    video: Path | None
    length_s: float  # 0 if the WAV cannot be read
    size_bytes: int  # of both files

    @property
    def name(self) -> str:
        return self.wav.stem


def list_takes(folder: Path) -> list[StoredTake]:
    """The oldest first."""
    takes = []
    for name in _names(folder):
        with suppress(FileNotFoundError):  # it was deleted meanwhile
            takes.append(take_at(folder / f"{name}.wav"))
    return takes


def find_take(folder: Path, name: str) -> StoredTake:
    """`name` is one that `list_takes` gives, or "last". No other text reaches a path."""
    names = _names(folder)
    wanted = names[-1] if names and name.lower() == LAST else name.removesuffix(".wav")
    if wanted not in names:
        raise ThereminError(f"There is no take {name[:60]!r}. `theremin takes` lists them.")
    with os_errors(f"Cannot read the take {wanted}", _HINT):
        return take_at(folder / f"{wanted}.wav")


def take_at(wav: Path) -> StoredTake:
    video = wav.with_suffix(".mkv") if wav.with_suffix(".mkv").is_file() else None
    length_s = 0.0
    with suppress(OSError, EOFError, wave.Error, ZeroDivisionError), wave.open(str(wav)) as sound:
        length_s = sound.getnframes() / sound.getframerate()
    return StoredTake(wav, video, length_s, sum(p.stat().st_size for p in (wav, video) if p))


def delete_take(take: StoredTake) -> str:
    """Returns a message. On the box only the service may do this: send it `DeleteTake`."""
    with os_errors(f"Cannot delete the take {take.name}", "Start the service, or use sudo."):
        for path in filter(None, (take.video, take.wav)):  # a video without its WAV is not listed
            path.unlink()
    return f"Deleted {take.name}."


def _names(folder: Path) -> list[str]:
    with os_errors(f"Cannot read {folder}", _HINT), suppress(FileNotFoundError):
        return sorted(name[:-4] for name in os.listdir(folder) if name.endswith(".wav"))
    return []
