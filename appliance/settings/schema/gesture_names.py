"""The rules for gesture names. Letter case is kept, but ignored in comparisons."""

import unicodedata
from collections.abc import Collection

UNKNOWN = "unknown"
LONGEST_NAME = 40
NAME_RULE = f"1 to {LONGEST_NAME} printable characters, and not {UNKNOWN!r}"
BUILT_IN = {
    **dict.fromkeys(("fist", "one", "two", "three", "four", "open", "horns"), "pose"),
    **dict.fromkeys(("circle", "wave", "push"), "movement"),
}


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().casefold())


def built_ins(taught: Collection[str], in_use: Collection[str]) -> dict[str, str]:
    """The active built-in gestures: all until one is taught, then those in use and not replaced."""
    own = set(map(folded, taught))
    return {n: kind for n, kind in BUILT_IN.items() if n not in own and (n in in_use or not own)}


def is_name(name: str) -> bool:
    return len(name) <= LONGEST_NAME and name.isprintable() and folded(name) not in ("", UNKNOWN)
