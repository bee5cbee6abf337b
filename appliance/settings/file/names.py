"""What a dotted name stands for, and what a misspelt one may have meant."""

import difflib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from appliance.errors import ThereminError
from appliance.settings.file.keys import KEYS, SECTIONS, Key
from appliance.settings.file.presets import PLAIN

PRESETS = "presets"
LONGEST_NAME = 40


class Name(NamedTuple):
    """A dotted name, resolved into its parts. A table's header has only the first few."""

    preset: str | None = None
    section: str | None = None
    key: Key | None = None
    item: str | None = None  # in a key that is a table

    @property
    def parts(self) -> tuple[str, ...]:
        preset = (PRESETS, self.preset) if self.preset else ()
        field = self.key.field if self.key else None
        return (*preset, *filter(None, (self.section, field, self.item)))

    @property
    def folded(self) -> tuple[str, ...]:
        return folded(self.parts)

    @property
    def is_table(self) -> bool:
        return not self.key or (self.key.is_table and not self.item)

    def __str__(self) -> str:
        return ".".join(self.parts)


def folded(parts: Iterable[str]) -> tuple[str, ...]:
    return tuple(part.strip().casefold() for part in parts)


def resolve(parts: Sequence[str], table: bool = False) -> Name:
    """With `table`, a name may stop short of a key."""
    parts, preset = [part.strip() for part in parts], None
    if parts[0].lower() == PRESETS:
        if len(parts) <= 2 and not table:
            raise ThereminError("a preset is a table. Write [presets.NAME] above its settings.")
        if len(parts) == 1:
            return Name()
        preset, parts = _own_name(parts[1]), parts[2:]
        if preset.lower() == PLAIN:
            raise ThereminError(f"{PLAIN!r} means no preset. Give this one another name.")
        if not parts:
            return Name(preset)
    parts = [*parts[0].split("."), *parts[1:]]  # "tuning.lowest", in quotes
    if table and len(parts) == 1:
        if parts[0].lower() not in SECTIONS:
            known = [*SECTIONS, PRESETS]
            hint = did_you_mean(parts[0], known) or f"The sections are {', '.join(known)}."
            raise ThereminError(f"there is no section [{brief(parts[0])}]. {hint}")
        return Name(preset, parts[0].lower())
    key = KEYS.get(".".join(parts[:2]).lower())
    if key is None or len(parts) > (3 if key.is_table else 2):
        raise ThereminError(f"there is no setting {brief('.'.join(parts))!r}. {_meant(parts)}")
    if preset and not key.in_presets:
        owner = "a device" if key.opens_device else "the whole set"
        raise ThereminError(
            f"a preset cannot change {key.name}, which belongs to {owner}. "
            f"Set it under [{key.section}]."
        )
    return Name(preset, key.section, key, _own_name(parts[2]) if parts[2:] else None)


def did_you_mean(wrong: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    spelt = {name.lower(): name for name in known}
    close = difflib.get_close_matches(brief(wrong).lower(), spelt, n=1, cutoff=cutoff)
    return f"Did you mean {spelt[close[0]]}?" if close else ""


def brief(text: str) -> str:
    """Shortens text for quoting in a message."""
    return text if len(text) <= 60 else f"{text[:57]}..."


def _own_name(name: str) -> str:
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise ThereminError(
            f"{brief(name)!r} cannot be a name. Use 1 to {LONGEST_NAME} printable characters."
        )
    return name


def _meant(parts: Sequence[str]) -> str:
    section, field, whole = parts[0].lower(), parts[-1].lower(), ".".join(parts)
    same_field = [name for name, key in KEYS.items() if key.field == field]
    if same_field:
        misplaced = section in SECTIONS and all(KEYS[n].section != section for n in same_field)
        meant = did_you_mean(whole, same_field, cutoff=0)
        return meant + (" It belongs in another section." if misplaced else "")
    # The section's name is left out of the comparison: alone, it would make any two keys alike.
    near = {k.field: n for n, k in KEYS.items() if k.section == section or section not in SECTIONS}
    close = difflib.get_close_matches(brief(field), near, n=1)
    close += [known for known in near if len(field) > 2 and field in known]
    if close:
        return f"Did you mean {near[close[0]]}?"
    if section in SECTIONS:
        return f"The settings of [{section}] are {', '.join(near)}."
    return did_you_mean(whole, KEYS, 0.7) or "`theremin config show` lists them."
