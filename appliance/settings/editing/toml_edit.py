"""Change one value in a file's text with tomlkit, and leave the other lines as they are."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import tomlkit
from tomlkit.container import Container
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Comment, InlineTable, Item, Key, Table

from appliance.errors import ThereminError
from appliance.settings.file import documents
from appliance.settings.file.documents import Parts, TomlDocument, TomlError, joined, sections
from appliance.settings.file.names import Name, folded, resolve
from appliance.settings.file.toml_repair import only_path, repaired, toml
from appliance.settings.file.values import as_toml, as_toml_key

MAX_REJECTED = 100  # lines of one section that one change may turn into comments


def with_value(text: str, name: Name, value: object) -> str:
    """Sets one value. The old value need not be valid, so this can repair a file."""
    page = _EditableText(text, lambda path: path == name.folded)
    if same := [pair for pair in page.pairs() if _path(pair.parts) == name.folded]:
        same[0].set(value)
        for extra in same[1:]:
            extra.remove()
    else:
        page.add(name, value)
    return page.text()


def without(text: str, parts: Parts) -> str:
    """Comments out every key at or under this name, even a misspelt one."""

    def wanted(path: Parts) -> bool:
        return path[: len(parts)] == folded(parts)

    page = _EditableText(text, wanted)
    for pair in list(page.pairs()):
        if wanted(_path(pair.parts)) and not (pair.inline and wanted(_path(pair.parts[:-1]))):
            name = _name(pair.parts)
            is_plain = name and name.key and not (name.preset or name.key.is_table)
            pair.remove(name.key.default if name and name.key and is_plain else None)
    for section in page.sections:
        name = _name(section.header)
        # A section's own header stays, for its comments.
        if section.header and wanted(folded(section.header)) and (not name or name.preset):
            section.heading[0] = f"#{section.heading[0]}"
    return page.text()


class _Pair(NamedTuple):
    """One `key = value` of the text, with the tomlkit objects that can change it."""

    parts: Parts  # from the top of the file
    holder: Any  # the table that it stands in
    key: Key
    item: Item
    inline: bool

    def set(self, value: object) -> None:
        self.holder[self.key] = tomlkit.value(as_toml(value))

    def remove(self, shown: object = None) -> None:
        """Turns the line into a comment, which shows the value `shown` or else its own."""
        if self.inline:
            del self.holder[self.key]
            return
        if shown is not None or "\n" in self.item.as_string():
            self.set(self.item.unwrap() if shown is None else shown)
        self.holder.item(self.key).trivia.indent += "#"


class _Section(NamedTuple):
    header: Parts
    heading: list[str]  # the header's line, or every line of a section that cannot be read
    body: Container | None

    def pairs(self) -> Iterator[_Pair]:
        return _pairs(self.header, self.body, False) if self.body is not None else iter(())


class _EditableText:
    """A file's text, parsed section by section, since tomlkit refuses a repeated section."""

    def __init__(self, text: str, is_target: Callable[[Parts], bool]) -> None:
        self._text, typed = text, documents.lines_of(text)
        lines = typed if toml(joined(typed)) is not None else list(map(repaired, typed))
        self._as_typed = {new: old for new, old in zip(lines, typed, strict=True) if new != old}
        self.sections = [_section(document, is_target) for document in sections(lines)]

    def pairs(self) -> Iterator[_Pair]:
        return (pair for section in self.sections for pair in section.pairs())

    def text(self) -> str:
        parts = (
            joined(heading) + ("" if body is None else body.as_string())
            for _, heading, body in self.sections
        )
        lines = [self._as_typed.get(line, line) for line in documents.lines_of("".join(parts))]
        found = re.search(r"\r\n?|\n", self._text)
        mark = documents.BYTE_ORDER_MARK if self._text.startswith(documents.BYTE_ORDER_MARK) else ""
        last_is_unended = lines and re.split(r"[\r\n]", self._text)[-1] == lines[-1] != ""
        text = joined(lines).removesuffix("\n" if last_is_unended else "")
        return mark + text.replace("\n", found[0] if found else "\n")

    def add(self, name: Name, value: object) -> None:
        """Adds the key to the table that holds its siblings, so that valid TOML stays valid."""
        for pair in reversed(list(self.pairs())):
            if isinstance(pair.item, InlineTable) and _is_above(pair.parts, name):
                first, *rest = name.parts[len(pair.parts) :]
                for part in reversed(rest):
                    value = {part: value}
                pair.item.append(first, tomlkit.value(as_toml(value)))
                return
        home = name.parts[:2] if name.preset else name.parts[:-1]
        related = [
            section
            for section in self.sections
            if section.body is not None and _is_above(section.header, name)
            if any(
                path[: len(home)] == folded(home)
                for path in (folded(section.header), *(_path(p.parts) for p in section.pairs()))
            )
        ]
        if not related:
            related = [_Section(home, ["", f"[{as_toml_key(*home)}]"], tomlkit.document())]
            self.sections += related
        _insert(max(related, key=lambda section: len(section.header)), name, value)


def _section(document: TomlDocument, is_target: Callable[[Parts], bool]) -> _Section:
    header, lines = document.header, document.lines
    for _ in range(MAX_REJECTED):
        try:
            document.read()
            split = 1 if header else 0
            return _Section(header, lines[:split], tomlkit.parse(joined(lines[split:])))
        except TomlError as rejected:
            if not is_target(_path(rejected.parts)):
                break
            number = rejected.line - document.first_line
            lines[number] = f"#{lines[number]}"
        except (TOMLKitError, RecursionError):
            break
    return _Section(header, lines, None)  # checking the result will name its mistake


def _pairs(above: Parts, holder: Any, inline: bool) -> Iterator[_Pair]:
    for key, item in list((holder if isinstance(holder, Container) else holder.value).body):
        if key is not None:
            parts = (*above, key.key)
            if not isinstance(item, Table):  # that is only the first part of a dotted key
                yield _Pair(parts, holder, key, item, inline)
            if isinstance(item, Table | InlineTable):
                yield from _pairs(parts, item, inline or isinstance(item, InlineTable))


def _insert(section: _Section, name: Name, value: object) -> None:
    """Puts the key in place of its commented default, or after its comment or the last value."""
    assert section.body is not None and name.key
    body, parts = section.body.body, name.parts[len(section.header) :]
    start = stop = max((n + 1 for n, (key, _) in enumerate(body) if key is not None), default=0)
    if not stop:  # comments straight under a header are about the section
        others = (n for n, (_, item) in enumerate(body) if not isinstance(item, Comment))
        start = stop = next(others, len(body))
    default = name.key.default.get(name.item) if name.item else name.key.default
    for number, (_, item) in enumerate(body):
        hint: Any = isinstance(item, Comment) and toml(repaired(item.trivia.comment[1:]))
        if hint and _path(section.header + only_path(hint)) == name.folded:
            for part in (parts := only_path(hint)):
                hint = hint[part]
            # A comment with another value is the user's own note, and stays.
            start, stop = number + (as_toml(hint) != as_toml(default)), number + 1
            break
    body[start:stop] = tomlkit.parse(f"{as_toml_key(*parts)} = {as_toml(value)}\n").body


def _is_above(parts: Parts, name: Name) -> bool:
    return name.folded[:-1][: len(parts)] == folded(parts)


def _name(parts: Parts) -> Name | None:
    with suppress(ThereminError):
        return resolve(parts, table=True) if parts else None
    return None


def _path(parts: Parts) -> Parts:
    name = _name(parts)
    return name.folded if name and name.key else folded(parts)
