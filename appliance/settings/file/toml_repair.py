"""Repairs a line that is not TOML but whose meaning is plain, such as `lowest = A3`."""

import re
import tomllib
from typing import Any

from appliance.settings.file.values import as_toml, as_toml_key

_QUOTES = "\"'\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb"
_HEADER = re.compile(r"\s*\[(?P<key>[^\[\]]+)\](?P<comment>\s*#.*)?\s*")
ASSIGNMENT = re.compile(r"""(\s*+)(?P<key>(?:"[^"]*"|'[^']*'|[^="'#])++)=(?P<value>.*)""")
_QUOTED = re.compile(rf"[{_QUOTES}](?P<text>[^{_QUOTES}]*)[{_QUOTES}](?P<comment>\s*#.*)?")
_BARE = re.compile(rf"(?P<text>[^#{{{_QUOTES}][^{_QUOTES}]*?)(?P<comment>\s#.*)?")  # F#4 is whole


def repaired(line: str) -> str:
    """A line that is TOML already, or that cannot be repaired, is returned unchanged."""
    if toml(line) is not None:
        return line
    if line.strip()[:1] in ("", "#"):  # it holds a no-break space or a control character
        return f"# {line!a}"
    if header := _HEADER.fullmatch(line):
        return f"[{as_toml_key(*key_parts(header['key']))}]{(header['comment'] or '').strip()}"
    if not (pair := ASSIGNMENT.fullmatch(line)):
        return line
    value = pair["value"].strip()
    typed = _QUOTED.fullmatch(value) or _BARE.fullmatch(value)
    # An open bracket begins a list of several lines.
    if typed and not toml(f"v = {value}") and typed["text"].count("[") == typed["text"].count("]"):
        value = as_toml(typed["text"].strip()) + re.sub(r"\s", " ", typed["comment"] or "")
    return f"{' ' * len(pair[1])}{as_toml_key(*key_parts(pair['key']))} = {value}"


def key_parts(dotted: str) -> tuple[str, ...]:
    """Splits a dotted key. A part needs quotes only if it holds a dot."""
    tree: Any = toml(f"{dotted} = 0")
    return only_path(tree) or tuple(part.strip().strip(_QUOTES) for part in dotted.split("."))


def only_path(tree: Any) -> tuple[str, ...]:
    """The keys that lead to the one value or table that a line of TOML gives."""
    parts = []
    while isinstance(tree, dict) and len(tree) == 1:
        [(part, tree)] = tree.items()
        parts.append(part)
    return tuple(parts)


def typed_value(text: str) -> object:
    """Reads a value from a command line, where quotes are optional and # is no comment."""
    text = text.strip()
    if text.startswith("{") and (read := toml(f"v = {text}")):
        return read["v"]
    quoted = _QUOTED.fullmatch(text)
    return quoted["text"] if quoted and not quoted["comment"] else text


def toml(text: str) -> dict[str, Any] | None:
    """Parses the text, or returns None if it is not TOML."""
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):  # an endless decimal number is a plain ValueError
        return None
