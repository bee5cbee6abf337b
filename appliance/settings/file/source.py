"""Where a command's settings come from, so that live play can read them again."""

import shlex
from pathlib import Path
from typing import NamedTuple

from appliance.errors import ThereminError
from appliance.settings.file.entries import assignment_entries, file_entries, read_text
from appliance.settings.file.load import Loaded, Presets, anchored, compose, find_name, is_scala
from appliance.settings.file.presets import BUILT_IN, PLAIN
from appliance.settings.schema import Settings
from appliance.storage.paths import app_paths


class Source(NamedTuple):
    """The settings file, the preset and the `--set` assignments that a command was given."""

    named: Path | None = None  # from --config; unlike the usual file, it must exist
    assignments: tuple[str, ...] = ()
    preset: str | None = None  # from --preset

    @property
    def path(self) -> Path:
        return self.named or app_paths().config

    def command(self, *words: str) -> str:
        """The `theremin config` command line that does this to the same file."""
        option = ("--config", str(self.named)) if self.named else ()
        return shlex.join(("theremin", "config", *words, *option))

    def load(self) -> Presets:
        """Defaults, then the file, each preset and the assignments. Any mistake is raised."""
        return self.parse(self.read() or "").presets

    def settings(self) -> Settings:
        presets = self.load()
        return presets[find_preset(self.preset or PLAIN, presets)]

    def read(self) -> str | None:
        return read_text(self.path, must_exist=self.named is not None)

    def parse(self, text: str) -> Loaded:
        """What the file would give if it held this text."""
        folder = self.path.parent
        written = file_entries(text, self.path)
        if self.path == app_paths().config:  # it is read from every folder, and by the service
            written = [entry if is_scala(entry) else anchored(entry, folder) for entry in written]
        given = [entry for each in self.assignments for entry in assignment_entries(each)]
        given = [anchored(entry, Path.cwd()) if is_scala(entry) else entry for entry in given]
        return compose(written, given, folder, self.preset)


def find_preset(name: str, presets: Presets) -> str:
    """The name as `presets` spells it. An unknown name is refused with a list of the known."""
    if (plain := name.strip().lower()) in BUILT_IN and plain not in presets:
        raise ThereminError(
            f"The preset {plain} contradicts your settings. `theremin config check` says how."
        )
    return find_name(name, list(presets))
