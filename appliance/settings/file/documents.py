"""Splits a settings file into TOML documents, and finds the line of a key or a mistake.

A file that is valid TOML is one document. In any other, each section is repaired and read by
itself, so a section may come twice.
"""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from appliance.errors import ThereminError
from appliance.settings.file.names import brief
from appliance.settings.file.toml_repair import ASSIGNMENT, key_parts, only_path, repaired, toml

BYTE_ORDER_MARK = "\ufeff"
MAX_LINES = 20_000
# tomllib takes quadratic time and memory over the parts of one key.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){50}""")

Parts = tuple[str, ...]


class TomlError(ThereminError):
    """Text that is not TOML, with its line number and the key on that line."""

    def __init__(self, message: str, line: int, parts: Parts = ()) -> None:
        super().__init__(message)
        self.line, self.parts = line, parts  # lines count from 0


class TomlDocument(NamedTuple):
    first_line: int
    lines: list[str]

    @property
    def header(self) -> Parts:
        return _header(self.lines[0]) if self.lines else ()

    def read(self) -> dict[str, Any]:
        try:
            return tomllib.loads(joined(self.lines))
        except (ValueError, RecursionError) as error:
            raise self._rejected(str(error)) from None

    def line_of(self, parts: Parts) -> int:
        """tomllib keeps no line numbers, so this finds the shortest prefix that has the key."""
        starts = [n for n, line in enumerate(self.lines) if _header(line) or ASSIGNMENT.match(line)]

        def has_key(stop: int) -> bool:
            tree: Any = toml(joined(self.lines[:stop]))
            for part in parts:
                tree = tree.get(part) if isinstance(tree, dict) else None
            return tree is not None

        return self.first_line + starts[bisect_left(starts[1:], True, key=has_key)]

    def _rejected(self, complaint: str) -> TomlError:
        lines, place = self.lines, re.search(r"\(at line (\d+)", complaint)
        number = int(place[1]) - 1 if place else len(lines) - 1
        if not place or toml(joined(lines[:number])) is None:  # a value began further up
            begun = (n for n in range(number, -1, -1) if ASSIGNMENT.match(lines[n]))
            number = next((n for n in begun if toml(lines[n]) is None), number)
        line, pair = lines[number], ASSIGNMENT.match(lines[number])
        parts = self.header + (key_parts(pair["key"]) if pair else ())
        name, value = brief(".".join(parts)), pair["value"].strip() if pair else ""
        if not pair:
            hint = "Write [section], or key = value, or begin a comment with #."
            message = f"{brief(line.strip())!r} is not a setting. {hint}"
        elif complaint.startswith("Cannot"):  # overwrite a value, or add to a finished table
            message = f"{name} is already set further up. Remove one of them."
        elif value[:1] in ("", "#"):
            message = f"{name} has no value. Give one, or put # before the line."
        else:
            hint = 'Close each quote and bracket, as in "text" or [0, 2, 4].'
            message = f"{name} cannot be {brief(value)}. {hint}"
        return TomlError(message, self.first_line + number, parts)


def documents(text: str) -> list[TomlDocument]:
    lines = lines_of(text)
    if toml(joined(lines)) is not None:
        return [TomlDocument(0, lines)]
    return list(sections(list(map(repaired, lines))))


def sections(lines: list[str]) -> Iterator[TomlDocument]:
    """Splits the lines at each header. The first part is what precedes them, and may be empty."""
    starts = [number for number, line in enumerate(lines) if _header(line)]
    for start, stop in pairwise([0, *starts, len(lines)]):
        yield TomlDocument(start, lines[start:stop])


def lines_of(text: str) -> list[str]:
    """The lines without endings. `str.splitlines` also splits at characters that editors do not."""
    lines = re.split(r"\r\n?|\n", text.removeprefix(BYTE_ORDER_MARK))
    if not lines[-1]:
        lines.pop()
    if len(lines) > MAX_LINES:
        raise TomlError(f"a file may have {MAX_LINES} lines at most.", MAX_LINES)
    for number, line in enumerate(lines):
        if _ENDLESS_KEY.search(line):
            raise TomlError(f"{brief(line)!r} has a key of too many parts. Remove it.", number)
    return lines


def joined(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _header(line: str) -> Parts:
    return only_path(toml(line)) if line.lstrip().startswith("[") else ()
