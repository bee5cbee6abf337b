"""Writes a sound into the settings file as a preset."""

from collections.abc import Iterator

from appliance.errors import ThereminError
from appliance.settings.editing.save import change
from appliance.settings.editing.toml_edit import with_value, without
from appliance.settings.file.keys import KEYS
from appliance.settings.file.names import PRESETS, Name, resolve
from appliance.settings.file.presets import PLAIN
from appliance.settings.file.source import Source
from appliance.settings.schema import Settings

# These are written whole, so that later changes to the rest of the file leave the sound alone.
SOUND_SECTIONS = "tuning", "voice", "effects"
# These belong to the evening, and not to a song.
_SHARED = "tuning.reference_hz", "tuning.trim_cents", "tuning.preview", "tuning.preview_db"


def save_preset(source: Source, name: str, sound: Settings, force: bool = False) -> list[str]:
    """Returns notes for the user. Only `force` replaces a preset, and it keeps the old file."""
    table = resolve((PRESETS, name), table=True)

    def edit(text: str) -> str:
        presets = source.parse(text).presets
        if not force and table.folded[1] in map(str.casefold, presets):
            raise ThereminError(
                f"There is a preset {table.preset} already. "
                "Choose another name, or add --force to replace it."
            )
        # The table is made apart, since each `with_value` parses all of the text that it is given.
        own, newline = "", "\r\n" if "\r\n" in text else "\n"
        for entry, value in _values(table, sound, presets[PLAIN]):
            own = with_value(own, entry, value)
        rest = without(text, table.parts).removesuffix(newline)
        return rest + f"\n{own}".replace("\n", newline)

    return change(source, edit, table.parts if force else None)


def _values(table: Name, sound: Settings, plain: Settings) -> Iterator[tuple[Name, object]]:
    for key in (key for key in KEYS.values() if key.in_presets):
        name, own, usual = Name(table.preset, key.section, key), key.of(sound), key.of(plain)
        if key.is_table:
            rows = ((item, text) for item, text in own.items() if usual.get(item) != text)
            yield from ((name._replace(item=item), text) for item, text in rows)
        elif own != usual or (key.section in SOUND_SECTIONS and key.name not in _SHARED):
            yield name, own
