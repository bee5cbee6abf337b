"""Puts values into the text of a settings file, for `theremin config set` and for the phone."""

from collections.abc import Iterable

from appliance.settings.editing.toml_edit import with_value, without
from appliance.settings.file.entries import Entry
from appliance.settings.file.names import PRESETS, resolve
from appliance.settings.file.presets import BUILT_IN


def with_entries(text: str, entries: Iterable[Entry]) -> str:
    for name, value, _ in entries:
        # A table replaces the built-in preset of its name, so a new one begins as a copy.
        table = PRESETS, (name.preset or "").lower()
        if table[1] in BUILT_IN and without(text, table) == text:
            for key, shipped in BUILT_IN[table[1]].items():
                text = with_value(text, resolve((*table, key)), shipped)
        text = with_value(text, name, value)
    return text
