"""Tells a damaged settings file from an edited one, by comparing it with what played last.

A stalled save, a power cut and an accidental deletion can all leave valid TOML, in which defaults
replace what is missing. To protect hearing, a level rises only to a number that the file states.
"""

import re
from contextlib import suppress

from appliance.errors import ThereminError
from appliance.settings.editing.backups import SettingsHistory
from appliance.settings.file.documents import BYTE_ORDER_MARK, Parts
from appliance.settings.file.entries import Entry, file_entries
from appliance.settings.file.keys import KEYS
from appliance.settings.file.names import PRESETS, Name
from appliance.settings.file.presets import PLAIN
from appliance.settings.file.source import Source

CEILING = KEYS["sound.ceiling_db"]
LEVELS = CEILING, KEYS["tuning.preview_db"]
# This matches a level such as -40 whose last digit was cut off.
_HALF_A_LEVEL = re.compile(r"""_db["']?\s*=\s*-\d\Z""", re.IGNORECASE)


class LossCheck:
    """Compares a file's text, which is None if it is missing, with the text that played last."""

    def __init__(self, source: Source, text: str | None, played: str | None) -> None:
        self._source, self._text, self._played = source, text, played or ""
        self._new, self._old = written(source, text), written(source, played)

    def truncation(self) -> str | None:
        """Says how the file looks truncated, in words that follow its name. None if it does not."""
        if self._old and self._text is None:
            return "is gone"
        text = self._text or ""
        start = text.removeprefix(BYTE_ORDER_MARK).strip(" \t\r\n\0")
        if self._old and not start:
            return "is empty"
        begins_alike = self._played.removeprefix(BYTE_ORDER_MARK).lstrip().startswith(start)
        headers = re.findall(r"(?m)^\s*\[", start)
        if self._old and not self._new and begins_alike and len(headers) <= 1:
            return "stops before its first setting"
        if _HALF_A_LEVEL.search(text) and any(map(self._rises, _levels(self._new))):
            return "stops in the middle of a line that raises the level"
        return None

    def unstated_rises(self) -> list[Entry]:
        """The levels that would rise because their line is gone, each with its new value."""
        return [
            Entry(name, _level_db(self._new, name), "")
            for name in _levels(self._old)
            if name.folded not in self._new and self._rises(name)
            if not name.preset or Name(name.preset).folded in self._new
        ]

    def refusal(self, chosen: str = PLAIN) -> str | None:
        """Why the text may not play while this preset is chosen, and what to do about it."""
        path, restore = self._source.path, f"`{self._source.command('restore')}`"
        if truncation := self.truncation():
            return (
                f"{path} {truncation}. Save it whole, or run {restore} for the settings that "
                f"played last, or `{self._source.command('reset')}` for the defaults."
            )
        for name, value, _ in self.unstated_rises():
            return (
                f"{path} no longer sets {name}, which would rise from "
                f"{_level_db(self._old, name):g} to {value:g} dB. Set it, or run {restore}."
            )
        for name in _levels(self._old):
            is_playing = name.folded[:2] == (PRESETS, chosen.casefold())
            if is_playing and name.folded not in self._new and self._rises(name):
                return (
                    f"{path} has lost the preset {name.preset}, which is chosen and is quieter "
                    f"than the rest. Choose another preset, or run {restore}."
                )
        return None

    def _rises(self, name: Name) -> bool:
        return _level_db(self._new, name) > _level_db(self._old, name)


def refusal_for(source: Source, text: str | None, chosen: str = PLAIN) -> str | None:
    """`LossCheck.refusal` against the last version of this file that played."""
    return LossCheck(source, text, SettingsHistory(source.path).last()).refusal(chosen)


def written(source: Source, text: str | None) -> dict[Parts, Entry]:
    """The file's entries by folded name. Empty if the text has a mistake."""
    with suppress(ThereminError):
        return {entry.name.folded: entry for entry in file_entries(text or "", source.path)}
    return {}


def ceiling_db(source: Source, text: str, preset: str) -> float:
    return _level_db(written(source, text), Name(preset, CEILING.section, CEILING))


def _levels(entries: dict[Parts, Entry]) -> list[Name]:
    return [entry.name for entry in entries.values() if entry.name.key in LEVELS]


def _level_db(entries: dict[Parts, Entry], name: Name) -> float:
    assert name.key
    entry = entries.get(name.folded) or entries.get(name._replace(preset=None).folded)
    return float(entry.value if entry else name.key.default)  # type: ignore[arg-type]
