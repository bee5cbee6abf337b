"""One pitch of a Scala file. It is read whole or not at all, never from its first digits alone."""

import math
import re
from collections.abc import Callable

_WHOLE = r"(\d{1,200})"
_DECIMAL = r"[-+]?(?:\d{1,9}\.\d*|\.\d+)"
_CENTS = r"(?:\s*(?:cents?|cts?)\b|\s*\N{CENT SIGN}|c\b)"
_FORMS: dict[str, Callable[..., float]] = {
    rf"({_DECIMAL}|[-+]?\d{{1,9}}){_CENTS}": lambda cents: cents / 100,
    rf"({_DECIMAL})": lambda cents: cents / 100,
    # Steps of an equal division of the octave, as 7\12 and as 2^(7/12).
    r"([-+]?\d{1,9})\s*\\\s*(\d{1,9})": lambda steps, division: 12 * steps / division,
    r"(\d{1,9})\s*(?:\^|\*\*)\s*\(\s*([-+]?\d{1,9})\s*/\s*(\d{1,9})\s*\)": (
        lambda base, steps, division: 12 * math.log2(base) * steps / division
    ),
    rf"\+?{_WHOLE}\s*/\s*{_WHOLE}": lambda over, under: 12 * math.log2(over / under),
    rf"\+?{_WHOLE}": lambda harmonic: 12 * math.log2(harmonic),
}
# The format lets any text follow a value. Text that would change the value's meaning may not.
_MORE_OF_THE_VALUE = re.compile(
    r"""[^\s!#;(]*\d                                      # 701,9 and 4.0e2
    | [.'%]
    | \s*[/\\^*<\N{DIVISION SIGN}\N{MULTIPLICATION SIGN}](?!/)   # 3/2/1, but not a // comment
    | \s*[-+:x]\s*[\d(]
    | \s*\(?(?:[km]?hz|hertz|cents?|semi-?tones?|st|steps?|[et]?edo?|tet|et|commas?|savarts?
        |milli\w+|of|oct)(?![a-z])
    """,
    re.IGNORECASE | re.VERBOSE,
)
_BARE_NUMBER = re.compile(rf"\+?\d++(?!\.|\s*[/\\^*]|{_CENTS})", re.IGNORECASE)


def semitones_of(text: str) -> float | None:
    """None if the line does not plainly begin with one pitch."""
    for form, semitones in _FORMS.items():
        if match := re.match(form, text, re.IGNORECASE):
            rest = text[match.end() :]
            # A number may follow a ratio or cents as a remark, but "1 200.0" is one value.
            parted = is_bare_number(text) and re.match(r"\s*[.,]?\s*\d", rest)
            if parted or _MORE_OF_THE_VALUE.match(rest):
                return None
            try:
                return semitones(*map(float, match.groups()))
            except (ValueError, ZeroDivisionError):
                return None
    return None


def is_bare_number(text: str) -> bool:
    return bool(_BARE_NUMBER.match(text))
