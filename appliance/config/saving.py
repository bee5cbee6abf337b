"""Replace the settings file: one writer at a time, whole, and only by a valid one."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from appliance.config.entries import read_text
from appliance.config.sample import sample
from appliance.config.source import Source
from appliance.durable import turn_to_write, write_durably
from appliance.errors import ThereminError
from appliance.places import BOX


def change(source: Source, edit: Callable[[str], str], keep_old: bool = False) -> Path | None:
    """A file that does not exist starts as the sample. Gives the backup, if one was made."""
    with locked(source.path):
        old = read_text(source.path, must_exist=False)
        new = edit(sample() if old is None else old)
        try:
            source.parse(new)
        except ThereminError as error:
            raise ThereminError(f"{error} Nothing was changed.") from None
        return replace(source.path, new.encode(), keep_old)


def replace(path: Path, content: bytes, keep_old: bool) -> Path | None:
    """Call it under the lock. No backup takes the place of an earlier one."""
    old = path.read_bytes() if path.exists() else None
    if old == content:
        return None
    backup = None
    if keep_old and old is not None:
        names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
        backup = next(name for name in names if not os.path.lexists(name))
        write_durably(backup, old)
    write_durably(path, content)
    return backup


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with writing(path), turn_to_write(path):
        yield


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        if path.exists():
            if not path.is_file():
                raise ThereminError(f"{path} is a folder, a device or a pipe. Name a TOML file.")
            # Renaming needs only the folder's permission, and would pass over a protected file.
            if not os.access(path, os.W_OK):
                path.open("ab").close()
        yield
    except OSError as error:
        cure = "Check that it is yours to write, and that the disk has room."
        if isinstance(error, PermissionError) and path == BOX.config:
            cure = "Run the command with sudo."
        raise ThereminError(f"Cannot write {path}: {error.strerror}. {cure}") from None
