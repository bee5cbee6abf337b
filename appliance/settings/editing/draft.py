"""Edit a copy of the settings file, which takes its place only once it is valid."""

import os
import shlex
import subprocess
from contextlib import suppress

from appliance.errors import ThereminError
from appliance.settings.editing.lost_settings import written
from appliance.settings.editing.save import (
    check,
    keep_beside,
    locked,
    rescue,
    save,
    write_copy,
    writing,
)
from appliance.settings.editing.toml_edit import with_value, without
from appliance.settings.file.entries import read_text
from appliance.settings.file.sample import sample
from appliance.settings.file.source import Source
from appliance.storage.atomic import stamp


class Draft:
    """A copy to edit, which stays on disk until adopted so that a crash loses no typing.

    The text that it began as is kept beside it, to tell whether the settings have changed since.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self.path = source.path.with_name(f"{source.path.stem}.draft.toml")
        self._base_path = self.path.with_name(f".{self.path.name}.base")
        self.was_saved = False  # by the editor, in this run
        with writing(source.path):
            self._base, self.notes = self._present()
            left, began_as = (
                path.read_bytes() if path.exists() else None
                for path in (self.path, self._base_path)
            )
            if left not in (None, began_as, self._base):
                if began_as == self._base:
                    self.notes.append(f"Going on with the unsaved draft {self.path}.")
                    return
                self.notes.append(
                    "An unsaved draft is older than the settings, so this one starts afresh. "
                    f"The old draft is {keep_beside(self.path, left or b'', self.path)}."
                )
            self.discard()
            write_copy(self._base_path, self._base, source.path)
            write_copy(self.path, self._base, source.path)

    @property
    def changed(self) -> bool:
        return self.path.exists() and self.path.read_bytes() != self._base

    def open_editor(self) -> None:
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "nano"
        before = stamp(self.path)
        try:
            subprocess.run([*shlex.split(editor), self.path.absolute()], check=True)
        except (OSError, ValueError):
            raise ThereminError(f"Cannot run {editor!r}. Set EDITOR to your editor.") from None
        except subprocess.CalledProcessError:
            raise ThereminError(f"{editor!r} failed, so the settings are as they were.") from None
        self.was_saved |= stamp(self.path) != before

    def mistake(self) -> str | None:
        try:
            check(self._source, read_text(self.path) or "")
        except ThereminError as error:
            return str(error).replace(str(self._source.path), str(self.path), 1)
        return None

    def adopt(self) -> list[str]:
        """Saves the draft as the settings, and returns notes for the user."""
        with locked(self._source.path):
            text, (present, rescued) = read_text(self.path) or "", self._present()
            if overtaken := present != self._base:
                text = self._with_changes_of(present, text)
            notes = save(self._source, text, None, keep_old=overtaken or bool(rescued))
            self.discard()
        return notes

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self._base_path.unlink(missing_ok=True)

    def _with_changes_of(self, present: bytes, text: str) -> str:
        """Merges in what someone else saved meanwhile. The draft wins where both changed a key."""
        base, theirs, ours = (
            {parts: entry[:2] for parts, entry in written(self._source, each).items()}
            for each in (
                self._base.decode(errors="replace"),
                present.decode(errors="replace"),
                text,
            )
        )
        for parts in base | theirs if theirs else ():
            if theirs.get(parts) != base.get(parts) == ours.get(parts):
                name, value = theirs.get(parts) or base[parts]
                if parts not in theirs:
                    text = without(text, name.parts)
                elif name.key:
                    text = with_value(text, name, value)
        return text

    def _present(self) -> tuple[bytes, list[str]]:
        path = self._source.path
        with suppress(ThereminError):  # text in another encoding can still be edited
            rescued, notes = rescue(self._source, read_text(path, must_exist=False))
            if rescued:
                return rescued.encode(), notes
        return path.read_bytes() if path.exists() else sample().encode(), []
