"""Converts values as people write them to the declared types, and back to TOML."""

import json
import math
import re
import tomllib
from contextlib import suppress

from appliance.errors import ThereminError
from appliance.notes import note_cents
from appliance.settings.file.keys import Key
from appliance.settings.file.names import LONGEST_NAME, Name, brief, did_you_mean
from appliance.settings.schema.music import MAX_DEGREES

LONGEST_TEXT = 1000
LONGEST_LIST = MAX_DEGREES  # `config show` gives a Scala file as a list
AUDIBLE_HZ = (8, 20_000)

_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True)
_TRUTHS |= dict.fromkeys(("false", "no", "off", "0"), False)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_TIGHT_COMMA = re.compile(r"\d,\d")
_AROUND_NAME = " \"'\u2018\u2019\u201c\u201d"
_MINUSES = str.maketrans("\N{MINUS SIGN}\N{EN DASH}", "--")


def checked(name: Name, value: object) -> object:
    """Converts a value to its key's type, or raises. Text may stand for any type."""
    assert name.key
    key = name.key
    if tuple in key.kinds and isinstance(value, str):
        with suppress(ValueError):
            value = list(_numbers(_split(name, value)))
    if list in key.kinds and isinstance(value, str):
        value = _split_names(value)
    most = LONGEST_TEXT if isinstance(value, str) else LONGEST_LIST
    if isinstance(value, str | list) and len(value) > most:
        raise ThereminError(f"{name} is too long. It may have a length of {most}.")
    with suppress(ValueError, KeyError, OverflowError, RecursionError):
        return _text(value) if name.item else _converted(key, value)
    shown = "that"
    with suppress(ValueError, RecursionError):  # Python prints no endless number or nesting
        shown = brief(repr(value) if isinstance(value, str) else as_toml(value))
    meant = did_you_mean(value, key.choices) if isinstance(value, str) else ""
    if isinstance(value, str) and _TIGHT_COMMA.search(value):
        meant = "Write a decimal point as a dot, and thousands with nothing between."
    allowed = "text" if name.item else key.allowed
    raise ThereminError(f"{name} cannot be {shown}. It must be {allowed}. {meant}".strip())


def as_toml(value: object) -> str:
    if isinstance(value, str | bool):
        text = json.dumps(value, ensure_ascii=False)
        # A pasted no-break space would otherwise look like a plain one.
        return "".join(c if c.isprintable() else f"\\U{ord(c):08X}" for c in text)
    if isinstance(value, tuple | list):
        numbers = (as_toml(item).removesuffix(".0") for item in value)
        return f"[{', '.join(numbers)}]"
    if isinstance(value, dict):
        pairs = (f"{as_toml_key(name)} = {as_toml(item)}" for name, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    return str(value)


def as_toml_key(*parts: str) -> str:
    return ".".join(p if re.fullmatch(r"[\w-]+", p, re.ASCII) else as_toml(p) for p in parts)


def _converted(key: Key, value: object) -> object:
    if key.is_note:
        return _note(value)
    if bool in key.kinds:
        return _TRUTHS[str(value).strip().lower()]
    for choice in key.choices:
        if _squeezed(choice) == _squeezed("off" if value is False else str(value)):
            return choice
    if tuple in key.kinds:
        with suppress(ValueError):
            return _numbers(value)
    if list in key.kinds and isinstance(value, list | tuple):
        names = tuple(_text(item).strip() for item in value)
        if all(0 < len(name) <= LONGEST_NAME for name in names):
            return names
    if key.kinds & {int, float}:
        number = _number(value, key.unit)
        low, high = key.bounds.ge, key.bounds.le
        assert low is not None and high is not None
        if low <= number <= high and (float in key.kinds or number.is_integer()):
            return number if float in key.kinds else int(number)
    if str in key.kinds:
        return _text(value)
    raise ValueError(value)


def _text(value: object) -> str:
    if type(value) not in (str, int) or _CONTROL.search(str(value)):
        raise ValueError(value)
    return str(value)


def _squeezed(choice: str) -> str:
    return re.sub(r"[\s_-]+", " ", choice).strip().lower()


def _number(value: object, unit: str = "") -> float:
    if isinstance(value, str):
        value = value.translate(_MINUSES).strip().lower()
        value = value.removesuffix(unit.lower()).removesuffix("db" if "dB" in unit else "")
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError(value)
    if not math.isfinite(number := float(value)):
        raise ValueError(value)
    return number


def _split(name: Name, text: str) -> list[str]:
    """In `0,2,4` the commas part the numbers. In `0 2 3,5` the comma may be a decimal point."""
    inner = text.strip().removeprefix("[").removesuffix("]").strip()
    words = re.sub("[,;]", " ", inner).split()
    if _TIGHT_COMMA.search(inner) and re.search(r"[\s;]", inner) and _numbers(words):
        raise ThereminError(
            f"{name} cannot be {brief(text)!r}, where a comma may be a decimal point. "
            "Write a decimal point as a dot, and a space after each comma between numbers."
        )
    if not words:
        raise ValueError(text)
    return words


def _split_names(text: str) -> list[object]:
    """Commas part the names, since a name may hold spaces. Brackets and quotes are optional."""
    inner = text.strip().removeprefix("[").removesuffix("]")
    with suppress(ValueError, RecursionError):
        return tomllib.loads(f"names = [{inner}]")["names"]
    return [name for part in inner.split(",") if (name := part.strip(_AROUND_NAME))]


def _numbers(value: object) -> tuple[float, ...]:
    if not isinstance(value, list | tuple):
        raise ValueError(value)
    return tuple(map(_number, value))


def _note(value: object) -> str | float:
    if isinstance(value, str) and (name := "".join(value.split()).capitalize())[:1].isalpha():
        note_cents(name)
        return name
    if not AUDIBLE_HZ[0] <= (pitch_hz := _number(value, "Hz")) <= AUDIBLE_HZ[1]:
        raise ValueError(value)
    return pitch_hz
