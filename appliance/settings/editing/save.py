"""Replaces the settings file atomically, under a lock, and only with a valid one."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from appliance.errors import ThereminError
from appliance.settings.editing.backups import SettingsHistory
from appliance.settings.editing.lost_settings import LossCheck, refusal_for
from appliance.settings.editing.toml_edit import with_value
from appliance.settings.file.documents import Parts
from appliance.settings.file.entries import read_text
from appliance.settings.file.names import folded
from appliance.settings.file.sample import sample
from appliance.settings.file.source import Source
from appliance.storage.atomic import mode_of, write_durably, write_lock
from appliance.storage.paths import BOX


def change(source: Source, edit: Callable[[str], str], resetting: Parts | None = None) -> list[str]:
    """Edits the file, and returns notes for the user. `resetting` is what is reset on purpose."""
    with locked(source.path):
        old = read_text(source.path, must_exist=False)
        rescued, notes = rescue(source, old)
        new = edit(rescued or (sample() if old is None else old))
        return notes + save(source, new, resetting, bool(rescued) or resetting is not None)


def rescue(source: Source, text: str | None) -> tuple[str | None, list[str]]:
    """If the file is truncated, returns the text that played last and a note that says so."""
    played = SettingsHistory(source.path).last()
    truncation = played and LossCheck(source, text, played).truncation()
    if truncation and (text is None or _is_valid(source, text)):
        return played, [f"{source.path} {truncation}, so this starts from what played last."]
    return None, []


def save(source: Source, text: str, resetting: Parts | None, keep_old: bool) -> list[str]:
    """Call this inside `locked`. Returns notes for the user."""
    played, notes = SettingsHistory(source.path), []
    if resetting is not None:
        # The instrument raises a level only to a number that it finds in the file.
        for name, level_db, _ in LossCheck(source, text, played.last()).unstated_rises():
            if name.folded[: len(resetting)] == folded(resetting):
                text = with_value(text, name, level_db)
                notes.append(f"It will be louder: {name} rises to {level_db:g} dB.")
    try:
        check(source, text)
    except ThereminError as error:
        raise ThereminError(f"{error} Nothing was changed.") from None
    path, content = source.path, text.encode()
    old = path.read_bytes() if path.exists() else None
    if old != content:
        if keep_old and old:
            notes.insert(0, f"The old file is {keep_beside(path, old, path)}.")
        write_durably(path, content, mode_of(next(iter(played.copies()), None)))
    return notes


def check(source: Source, text: str) -> None:
    """Raises the reason why the instrument would not play this text, if there is one."""
    source.parse(text)
    if refusal := refusal_for(source, text):
        raise ThereminError(refusal)


def keep_beside(path: Path, content: bytes, like: Path) -> Path:
    """Writes a numbered backup that replaces no earlier one, and returns its path."""
    names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    backup = next(name for name in names if not os.path.lexists(name))
    write_copy(backup, content, like)
    return backup


def write_copy(path: Path, content: bytes, like: Path) -> None:
    """Writes a file with the permissions and the owner of `like`."""
    write_durably(path, content, mode_of(like))
    with suppress(OSError):  # only root may give a file away
        os.chown(path, like.stat().st_uid, like.stat().st_gid)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with writing(path), write_lock(path):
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
        hint = "Check that it is yours to write, and that the disk has room."
        if isinstance(error, PermissionError) and path == BOX.config:
            hint = "Run the command with sudo."
        raise ThereminError(f"Cannot write {path}: {error.strerror}. {hint}") from None


def _is_valid(source: Source, text: str) -> bool:
    """Only a valid or blank file is rescued. One with a mistake is left for the user to fix."""
    with suppress(ThereminError):
        return not text.strip(" \t\r\n\0") or bool(source.parse(text))
    return False
