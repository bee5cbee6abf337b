"""Settings as a file: the commented sample, and the values in force."""

import textwrap
from collections.abc import Iterator

from appliance.settings.file.keys import KEYS, SECTIONS, Key
from appliance.settings.file.load import Presets, find_name, named_presets
from appliance.settings.file.names import PRESETS
from appliance.settings.file.presets import PLAIN
from appliance.settings.file.values import as_toml, as_toml_key
from appliance.settings.schema import Settings

OPENING = """\
# Theremin.AI's settings. Saving this file changes the instrument as it plays.
#
# Each setting is shown with its default, behind a #. Remove that # and change
# the value. Whatever stays behind a # follows the defaults of later versions.
# `theremin config check` finds mistakes.
"""
CLOSING = """
# A preset of your own is a table like this one. It may hold any setting but
# those of the devices, and may take the name of a built-in preset.
#
#     [presets.low]
#     tuning.lowest = "C2"
#     tuning.highest = "C4"
"""


def sample() -> str:
    lines = [OPENING]
    for section, struct in SECTIONS.items():
        lines += ["", f"[{section}]", *_comment(" ".join(str(struct.__doc__).split())), ""]
        for key in _keys(section):
            allowed = "" if key.allowed == "text" or key.is_table else f" Allowed: {key.allowed}."
            lines += _comment(f"{key.meta.description}{allowed}")
            if key.is_table:
                lines += [f"[{key.name}]", *(f"#{line}" for line in _rows(key.default)), ""]
            else:
                lines += [f"#{key.field} = {as_toml(key.default)}", ""]
    return "\n".join(lines) + CLOSING


def shown(presets: Presets, chosen: str | None = None) -> str:
    """A file that gives these presets, or the chosen one and those that its actions name."""
    plain = presets[chosen or PLAIN]
    if chosen:
        named = {find_name(name, list(presets)) for *_, name in named_presets(plain)}
        presets = {name: settings for name, settings in presets.items() if name in named}
    return "\n".join([*_in_force(plain), *_preset_changes(presets, plain)]) + "\n"


def _in_force(settings: Settings) -> Iterator[str]:
    for section in SECTIONS:
        yield f"[{section}]"
        for key in _keys(section):
            if key.is_table:
                yield from ("", f"[{key.name}]", *_rows(key.of(settings)))
            else:
                yield f"{key.field} = {as_toml(key.of(settings))}"
        yield ""


def _preset_changes(presets: Presets, plain: Settings) -> Iterator[str]:
    for name, settings in presets.items():
        if name != PLAIN:
            yield f"[{as_toml_key(PRESETS, name)}]"
            for key in KEYS.values():
                own, usual = key.of(settings), key.of(plain)
                if key.is_table:
                    rows = _rows({k: text for k, text in own.items() if usual.get(k) != text})
                    yield from (f"{key.name}.{row}" for row in rows)
                elif own != usual and key.in_presets:
                    yield f"{key.name} = {as_toml(own)}"
            yield ""


def _keys(section: str) -> list[Key]:
    """Tables come last, since a key after one's header would belong to it."""
    return sorted((k for k in KEYS.values() if k.section == section), key=lambda k: k.is_table)


def _rows(table: dict[str, str]) -> list[str]:
    return [f"{as_toml_key(name)} = {as_toml(value)}" for name, value in table.items()]


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 79, initial_indent="# ", subsequent_indent="# ")
