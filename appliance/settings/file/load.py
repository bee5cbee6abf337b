"""Layers the defaults, the file, a preset and `--set` into each preset's whole settings."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from appliance.commands import ChoosePreset
from appliance.errors import SettingError, ThereminError
from appliance.settings.file.entries import Entry, flattened
from appliance.settings.file.keys import KEYS, SECTIONS, Key
from appliance.settings.file.names import brief, did_you_mean
from appliance.settings.file.presets import BUILT_IN, PLAIN
from appliance.settings.file.scala import with_scala_read
from appliance.settings.schema import Settings
from appliance.settings.schema.actions import command_of
from appliance.settings.schema.gesture_names import folded

# The whole settings that each preset gives, in the order of the button. PLAIN is first.
Presets = dict[str, Settings]
_PATH_KEYS = ("camera.device", "vision.model", "backing.file")


class Loaded(NamedTuple):
    presets: Presets
    left_out: dict[str, str]  # presets that contradict the rest, and how


def compose(written: list[Entry], given: list[Entry], folder: Path, chosen: str | None) -> Loaded:
    """`written` is from the file in `folder`, `given` from --set and `chosen` from --preset."""
    plain = [entry for entry in written if not entry.name.preset]
    layers = _layers(written)
    presets, left_out = {}, {}

    def built(*entries: Entry) -> Settings:
        return _built([*plain, *entries], folder, list(layers))

    for name, layer in layers.items():
        try:
            presets[name] = built(*layer, *given)
        except ThereminError as error:
            left_out[name] = str(error)
    wanted = find_name(chosen or PLAIN, list(layers))
    if wanted in left_out:
        raise ThereminError(left_out[wanted])
    if left_out.pop(PLAIN, None):  # as by `--preset bass --set tuning.highest=A2`
        built()
        presets = {PLAIN: presets[wanted], **presets}
    for name in left_out:
        # A contradiction is an error only in the file's own presets, and without --set.
        if any(entry.name.preset for entry in layers[name]):
            built(*layers[name])
    return Loaded(presets, left_out)


def find_name(name: str, known: Sequence[str]) -> str:
    for spelt in known:
        if spelt.casefold() == name.strip().casefold():
            return spelt
    hint = f"{did_you_mean(name, known)} The presets are {', '.join(known)}.".lstrip()
    raise ThereminError(f"There is no preset {brief(name)!r}. {hint}")


def named_presets(settings: Settings) -> Iterator[tuple[Key, str, str]]:
    """Each action that names a preset: its table, its gesture or switch, and that name."""
    for key in (key for key in KEYS.values() if key.field == "actions"):
        for item, action in key.of(settings).items():
            if isinstance(command := command_of(action), ChoosePreset) and command.name:
                yield key, item, command.name


def names_file(entry: Entry) -> bool:
    """Whether the entry's value is a path, and not a word such as `auto`."""
    if not (entry.name.key and isinstance(entry.value, str)):
        return False
    in_path_key = entry.name.key.name in _PATH_KEYS and re.search(r"/|\.\w+$", entry.value)
    return bool(in_path_key) or is_scala(entry)


def is_scala(entry: Entry) -> bool:
    return entry.name.section == "tuning" and str(entry.value).lower().endswith(".scl")


def anchored(entry: Entry, folder: Path) -> Entry:
    """The entry, with its value resolved against `folder` if that is a relative path."""
    if not names_file(entry):
        return entry
    return entry._replace(value=str(folder / os.path.expanduser(str(entry.value))))


def _layers(written: list[Entry]) -> dict[str, list[Entry]]:
    own: dict[str, list[Entry]] = {}
    spelt = {name.casefold(): name for name in BUILT_IN}
    for entry in written:
        if name := entry.name.preset:
            own.setdefault(spelt.setdefault(name.casefold(), name), []).append(entry)
    built_in = {
        preset: [
            Entry(name, value, f"the built-in preset {preset}")
            for dotted, raw in values.items()
            for name, value in flattened((dotted,), raw)
        ]
        for preset, values in BUILT_IN.items()
    }
    return {PLAIN: [], **built_in, **own}


def _built(entries: list[Entry], folder: Path, presets: list[str]) -> Settings:
    tree: dict[str, dict[str, Any]] = {}
    tables: dict[Key, dict[str, tuple[str, object]]] = {}
    for name, value, _ in entries:
        if name.key and name.item:
            if name.key not in tables:
                tables[name.key] = {k.casefold(): (k, v) for k, v in name.key.default.items()}
            tables[name.key][name.item.casefold()] = name.item, value
        elif name.key:
            tree.setdefault(name.key.section, {})[name.key.field] = value
    for key, rows in tables.items():
        tree.setdefault(key.section, {})[key.field] = dict(rows.values())
    try:
        settings = Settings(**{name: SECTIONS[name](**values) for name, values in tree.items()})
        _check_named_presets(settings, presets)
        return with_scala_read(settings, folder)
    except SettingError as error:
        raise _located(error, error.keys, entries) from None
    except (ValueError, ArithmeticError, ThereminError) as error:  # from reading a Scala file
        raise _located(error, ["tuning.scale"], entries) from None


def _check_named_presets(settings: Settings, presets: list[str]) -> None:
    for key, item, name in named_presets(settings):
        try:
            find_name(name, presets)
        except ThereminError as error:
            message = f"{key.name} chooses a preset that is missing. {error}"
            raise SettingError(message, f"{key.name}.{item}") from None


def _located(error: Exception, keys: Iterable[str], entries: list[Entry]) -> ThereminError:
    """The error as a sentence, after the place where one of these keys was last written."""
    message = str(error) if str(error).endswith((".", "?")) else f"{error}."
    wanted = set(map(folded, keys))
    for name, _, origin in reversed(entries):
        if folded(str(name._replace(preset=None))) in wanted:
            return ThereminError(f"{origin}: {message}")
    return ThereminError(message)
