"""Read a Scala `.scl` file into the settings, so that no loop has to open it.

The format: https://www.huygens-fokker.org/scala/scl_format.html
"""

import codecs
import math
import os
import re
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path

from msgspec.structs import replace

from appliance.errors import ThereminError
from appliance.settings.schema import Settings
from appliance.settings.schema.music import LONGEST_PERIOD, MAX_DEGREES, SHORTEST_PERIOD

LARGEST_FILE_BYTES = 256_000
# The format takes 400 for 400/1. Above the period, or above 32/1, that is not what was meant.
HIGHEST_BARE_SEMITONES = 60
_COUNT = re.compile(r"\d{1,9}(?![\d.]|,\d|\s*/)")

# A pitch is read whole or not at all, never from its first digits alone.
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


def with_scala_read(settings: Settings, folder: Path) -> Settings:
    """Replaces a Scala file's name by its degrees. A relative path starts from `folder`."""
    if not settings.tuning.names_scala_file():
        return settings
    *pitches, period = _semitones(folder / os.path.expanduser(str(settings.tuning.scale)))
    # The format lets pitches come in any order, and lie outside the period.
    degrees = tuple(sorted({0.0, *(pitch % period for pitch in pitches)}))
    return replace(settings, tuning=replace(settings.tuning, scale=degrees, scale_period=period))


def _semitones(path: Path) -> list[float]:
    """The file's pitches. The last is the interval at which they repeat."""

    def mistake(number: int, message: str) -> ThereminError:
        return ThereminError(f"{path}, line {number}: {message}.")

    # Not splitlines(), which also breaks at characters that editors do not.
    texts = [text.strip() for text in re.split(r"\r\n?|\n", _read(path).rstrip())]
    uncommented = [line for line in enumerate(texts, 1) if not line[1].startswith("!")]
    # The first is the description, which may be empty.
    lines = [line for line in uncommented[1:] if line[1]] or [(len(texts), "")]
    number, text = lines[0]
    if not (match := _COUNT.match(text)) or not 0 < (count := int(match[0])) <= MAX_DEGREES:
        raise mistake(
            number,
            f"{text[:40]!r} is not a count of notes from 1 to {MAX_DEGREES}. "
            "Write a line of description, then the count",
        )
    # Words may follow the last pitch. Another pitch would be lost, and with it the true period.
    beyond = takewhile(lambda line: semitones_of(line[1]) is not None, lines[count + 1 :])
    if (found := len(lines[1 : count + 1]) + len(list(beyond))) != count:
        raise mistake(number, f"it counts {count} notes, and {found} follow. Correct it")
    pitches = []
    for number, text in lines[1 : count + 1]:
        if (pitch := semitones_of(text)) is None:
            raise mistake(
                number,
                f"{text[:40]!r} is not a pitch. Write a ratio such as 3/2, or cents such as 701.96",
            )
        pitches.append(pitch)
    for (number, text), pitch in zip(lines[1:], pitches, strict=False):
        if is_bare_number(text) and pitch > min(pitches[-1], HIGHEST_BARE_SEMITONES) > 0:
            raise mistake(
                number,
                f"{text[:40]!r} would be a ratio, of {pitch / 12:.1f} octaves. "
                "Write cents with a point, as 400.0, or a ratio with a stroke, as 5/1",
            )
    if not SHORTEST_PERIOD <= pitches[-1] <= LONGEST_PERIOD:
        raise mistake(
            number,
            "the scale repeats at its last pitch, which must be from "
            f"{100 * SHORTEST_PERIOD:g} to {100 * LONGEST_PERIOD:g} cents. An octave is 2/1",
        )
    return pitches


def _read(path: Path) -> str:
    hint = "Set tuning.scale to a Scala file."
    try:
        # O_NONBLOCK keeps a named pipe from blocking for ever.
        with open(path, "rb", opener=lambda p, flags: os.open(p, flags | os.O_NONBLOCK)) as file:
            content = file.read(LARGEST_FILE_BYTES + 1) or b""
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise ThereminError(f"Cannot read the scale {path}: {cause}. {hint}") from error
    if len(content) > LARGEST_FILE_BYTES:
        raise ThereminError(f"{path} is over {LARGEST_FILE_BYTES // 1000} kB. {hint}")
    # A description may be in Latin-1 or any other code page, but it is not used.
    utf_16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if utf_16 else "utf-8-sig", "replace")


def semitones_of(text: str) -> float | None:
    """The pitch that a line begins with, or None if that is missing or ambiguous."""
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
