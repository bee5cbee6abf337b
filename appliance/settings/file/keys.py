"""The declaration in `schema`, flattened into a table of `section.key`."""

from dataclasses import dataclass
from functools import cached_property
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec
from msgspec.structs import fields

from appliance.settings.schema import Settings

SECTIONS = {section.name: section.type for section in fields(Settings)}
# A preset changes in mid-note, so it may not reopen a device. The workers use the same two lists to
# decide when to reopen one. The live keys can change while the device stays open.
_DEVICE_SECTIONS = ("camera", "vision", "panel", "midi_in", "sound", "remote")
_LIVE_KEYS = ("camera.mirror", "vision.network_hz", "sound.ceiling_db")


@dataclass(frozen=True, eq=False)  # there is one of each, and its annotation cannot be hashed
class Key:
    """One setting: its name, type, range and description."""

    section: str
    field: str
    annotation: Any

    @property
    def name(self) -> str:
        return f"{self.section}.{self.field}"

    @property
    def meta(self) -> msgspec.Meta:
        return get_args(self.annotation)[1]

    @property
    def unit(self) -> str:
        return (self.meta.extra or {})["unit"]

    @cached_property
    def _members(self) -> tuple[Any, ...]:
        declared = get_args(self.annotation)[0]
        return get_args(declared) if get_origin(declared) in (Union, UnionType) else (declared,)

    @cached_property
    def kinds(self) -> set[Any]:
        """The types that it accepts, among bool, int, float, str, Literal, tuple and dict.

        A tuple holds numbers. A sequence of names is given as list.
        """
        bare = (get_args(m)[0] if get_origin(m) is Annotated else m for m in self._members)
        return {list if it == tuple[str, ...] else get_origin(it) or it for it in bare}

    @property
    def bounds(self) -> msgspec.Meta:
        """A number that shares its key with words has its own, since a union can take none."""
        own = (get_args(member)[1] for member in self._members if get_origin(member) is Annotated)
        return next(own, self.meta)

    @cached_property
    def choices(self) -> tuple[str, ...]:
        literals = (member for member in self._members if get_origin(member) is Literal)
        return tuple(choice for literal in literals for choice in get_args(literal))

    @property
    def is_note(self) -> bool:
        return "note" in (self.meta.extra or {})

    @property
    def is_table(self) -> bool:
        return dict in self.kinds

    @property
    def opens_device(self) -> bool:
        return self.section in _DEVICE_SECTIONS and self.name not in _LIVE_KEYS

    @property
    def in_presets(self) -> bool:
        return not self.opens_device and self.section != "stage"

    @property
    def default(self) -> Any:
        return self.of(Settings())

    def of(self, settings: Settings) -> Any:
        return getattr(getattr(settings, self.section), self.field)

    @property
    def allowed(self) -> str:
        if self.is_note:
            return "a note such as A3, Bb2 or F#4, or a number of hertz"
        ways = list(self.choices)
        if self.kinds & {int, float}:
            number = "a whole number" if int in self.kinds else "a number"
            unit = self.unit and f" ({self.unit})"
            ways.append(f"{number} from {self.bounds.ge:g} to {self.bounds.le:g}{unit}")
        ways += [message for kind, message in _KIND_DESCRIPTIONS if kind in self.kinds]
        return " or ".join(filter(None, (", ".join(ways[:-1]), ways[-1])))


_KIND_DESCRIPTIONS = (
    (bool, "true or false"),
    (str, "text"),
    (tuple, "a list of numbers"),
    (list, "a list of names"),
    (dict, 'a table of name = "text"'),
)

KEYS = {
    f"{section}.{field.name}": Key(section, field.name, field.type)
    for section, struct in SECTIONS.items()
    for field in fields(struct)
}
