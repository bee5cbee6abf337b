"""Locks shared files, replaces them atomically, and notices when they change."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkstemp
from typing import NamedTuple

SHARED_MODE = 0o664  # on the box, the owner's commands and the service share a group


class FileStamp(NamedTuple):
    size_bytes: int
    inode: int
    changed_ns: int


def stamp(path: Path) -> FileStamp | None:
    """A value that changes with every save, even one that keeps the date. None without a file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return FileStamp(status.st_size, status.st_ino, status.st_ctime_ns)


@contextmanager
def write_lock(path: Path) -> Iterator[None]:
    """Waits for other writers. The lock is on the folder, since each save makes a new file."""
    folder = Path(os.path.realpath(path)).parent
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def mode_of(original: Path | None) -> int:
    """The permissions for a copy: as private as the original, and always its owner's to use."""
    with suppress(OSError):
        if original:
            return original.stat().st_mode & 0o666 | 0o600
    return SHARED_MODE


def write_durably(path: Path, content: bytes, new_mode: int = SHARED_MODE) -> None:
    """A power cut at any instant leaves the old file or the new one. Raises OSError.

    An existing file keeps its permissions, and a link keeps pointing at it.
    """
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = mkstemp(".part", f".{path.name}.", path.parent)
    try:
        with open(descriptor, "wb") as file:
            os.fchmod(descriptor, path.stat().st_mode if path.exists() else new_mode)
            with suppress(OSError):  # only root may give a file away
                os.fchown(descriptor, path.stat().st_uid, path.stat().st_gid)
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
