"""A copy of each version of a settings file that has played, so that it can be brought back."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from appliance.errors import ThereminError, os_errors
from appliance.settings.file.entries import read_text
from appliance.storage.atomic import mode_of, write_durably
from appliance.storage.paths import AppPaths, app_paths

MAX_COPIES = 100


class SettingsHistory:
    """The numbered copies of one settings file, in the state folder."""

    def __init__(self, config: Path, where: AppPaths | None = None) -> None:
        self._config = config
        # Each --config file has a folder of its own.
        digest = hashlib.sha256(os.fsencode(os.path.abspath(config))).hexdigest()[:12]
        self._folder = (where or app_paths()).played / digest

    def copies(self) -> list[Path]:
        """The copies, with the one that played last first."""
        with suppress(OSError):
            numbered = [path for path in self._folder.glob("*.toml") if path.stem.isdecimal()]
            return sorted(numbered, key=lambda path: int(path.stem), reverse=True)
        return []

    def last(self) -> str | None:
        for copy in self.copies():
            with suppress(ThereminError):
                return read_text(copy)
        return None

    def keep(self, text: str) -> None:
        """Stores a copy. An earlier copy of the same text is removed."""
        copies, content = self.copies(), text.encode()
        path = self._folder / f"{int(copies[0].stem) + 1 if copies else 1}.toml"
        with os_errors(f"Cannot write {path}", "Check that its disk has room."):
            write_durably(path, content, mode_of(self._config))
            others = [copy for copy in copies if copy.read_bytes() != content]
            for copy in set(copies) - set(others[: MAX_COPIES - 1]):
                copy.unlink()
