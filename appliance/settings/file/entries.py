"""Parses a file or a command line into checked values that know where they were written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from appliance.errors import ThereminError
from appliance.settings.file.documents import Parts, TomlDocument, TomlError, documents
from appliance.settings.file.names import Name, brief, resolve
from appliance.settings.file.presets import BUILT_IN
from appliance.settings.file.toml_repair import key_parts, typed_value
from appliance.settings.file.values import checked

LARGEST_FILE_BYTES = 1_000_000  # a video named by mistake is not read into memory
MAX_PRESETS = 64  # besides the built-in ones
MAX_ACTIONS = 2000  # of gestures, buttons and pedals, in all presets together


class KeyLocation(NamedTuple):
    """Where a key stands. Its line is looked for only when a message needs it."""

    path: Path
    document: TomlDocument
    parts: Parts

    @property
    def line(self) -> int:
        return self.document.line_of(self.parts) + 1

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}"


class Entry(NamedTuple):
    name: Name  # with no key, it only says that a preset exists
    value: object
    origin: KeyLocation | str


def read_text(path: Path, must_exist: bool = True) -> str | None:
    """The file's exact text, with its byte-order mark and line endings."""
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE_BYTES + 1)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not must_exist:
            return None
        denied = isinstance(error, PermissionError)
        hint = "Make it readable with `chmod a+r`." if denied else "It must be a TOML file."
        raise ThereminError(f"Cannot read settings from {path}: {error.strerror}. {hint}") from None
    if len(content) > LARGEST_FILE_BYTES:
        raise ThereminError(f"{path} is over 1 MB. It must be a TOML settings file.")
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ThereminError(f"{path}, line {line}: not UTF-8 text. Save it as UTF-8.") from None


def file_entries(text: str, path: Path) -> list[Entry]:
    entries: dict[Parts, Entry] = {}
    presets, actions = set(), 0
    try:
        for document in documents(text):
            for part, tree in document.read().items():
                for entry in _placed(KeyLocation(path, document, (part,)), tree):
                    name, first = entry.name, entries.setdefault(entry.name.folded, entry)
                    presets |= {name.preset.casefold()} - BUILT_IN.keys() if name.preset else set()
                    actions += bool(name.item)
                    with errors_at(entry.origin):
                        _refuse_excess(entry, first, len(presets), actions)
    except TomlError as error:
        raise ThereminError(f"{path}, line {error.line + 1}: {error}") from None
    return list(entries.values())


def assignment_entries(assignment: str) -> list[Entry]:
    dotted, equals, text = assignment.partition("=")
    if not equals:
        raise ThereminError(
            f"--set {brief(assignment)} has no value. Write --set section.key=value."
        )
    with errors_at("--set"):
        pairs = list(flattened(key_parts(dotted), typed_value(text)))
        if any(name.preset for name, _ in pairs):
            raise ThereminError("it cannot change a preset. Use `theremin config set`.")
    return [Entry(name, value, "--set") for name, value in pairs]


def flattened(parts: Parts, value: object) -> Iterator[tuple[Name, object]]:
    """Yields each single value at or under this name, checked and converted."""
    name = resolve(parts, table=isinstance(value, dict))
    if isinstance(value, dict) and name.is_table:
        if name.preset:
            yield Name(name.preset), None
        for part, inner in value.items():
            yield from flattened((*parts, part), inner)
    else:
        yield name, checked(name, value)


@contextmanager
def errors_at(origin: KeyLocation | str) -> Iterator[None]:
    try:
        yield
    except ThereminError as error:
        raise ThereminError(f"{origin}: {error}") from None


def _placed(place: KeyLocation, value: object) -> Iterator[Entry]:
    """Yields the entries under a key. Tables are taken apart, so that each has its own line."""
    with errors_at(place):
        table = value if isinstance(value, dict) and resolve(place.parts, True).is_table else None
        pairs = list(flattened(place.parts, value if table is None else {}))
    yield from (Entry(name, read, place) for name, read in pairs)
    for part, inner in (table or {}).items():
        yield from _placed(place._replace(parts=(*place.parts, part)), inner)


def _refuse_excess(entry: Entry, first: Entry, presets: int, actions: int) -> None:
    if entry.name.key and first is not entry and isinstance(first.origin, KeyLocation):
        raise ThereminError(
            f"{entry.name} is already set on line {first.origin.line}. Remove one of them."
        )
    if presets > MAX_PRESETS or actions > MAX_ACTIONS:
        raise ThereminError(
            f"a file may hold {MAX_PRESETS} presets and {MAX_ACTIONS} actions at most."
        )
