"""An action, as the settings spell it, becomes a command. Gestures, buttons and MIDI share these.

A command becomes an action by a row in PHRASES, or by a case in `command_of` if it takes a value.
"""

import functools
import re
from contextlib import suppress
from typing import get_args

from appliance import commands
from appliance.errors import SettingError, ThereminError
from appliance.settings.schema.practice import FASTEST_BPM, SLOWEST_BPM, drone_note

TRIM_CENTS = 5.0
PHRASES: dict[str, commands.Command | None] = {
    "mute": commands.Mute(),
    "mute on": commands.Mute(True),
    "mute off": commands.Mute(False),
    "next preset": commands.ChoosePreset(),
    "previous preset": commands.PreviousPreset(),
    "next song": commands.ChoosePreset(),
    "previous song": commands.PreviousPreset(),
    "announce": commands.AnnounceSong(),
    "octave up": commands.ShiftOctave(1),
    "octave down": commands.ShiftOctave(-1),
    "calibrate": commands.Calibrate(),
    "reset calibration": commands.ResetCalibration(undo=None),
    "record": commands.Record(),
    "record start": commands.Record(True),
    "record stop": commands.Record(False),
    "pair phone": commands.PairPhone(),
    "trim up": commands.Trim(TRIM_CENTS),
    "trim down": commands.Trim(-TRIM_CENTS),
    "loop": commands.Loop(),
    **{f"loop {move}": commands.Loop(move) for move in get_args(commands.LoopMove)[1:]},
    "drone": commands.Drone(),
    "drone on": commands.Drone(True),
    "drone off": commands.Drone(False),
    "metronome": commands.Metronome(),
    "metronome on": commands.Metronome(True),
    "metronome off": commands.Metronome(False),
    "tap tempo": commands.TapTempo(),
    "backing": commands.PlayBacking(),
    "backing start": commands.PlayBacking(True),
    "backing stop": commands.PlayBacking(False),
    "practice": commands.Practise(),
    "practice stop": commands.Practise(False),
    "shutdown": commands.ShutDown(),
    "none": None,
}
ACTIONS = ", ".join(
    [
        *PHRASES,
        "preset NAME",
        "song NUMBER",
        "drone NOTE",
        "drone NOTE fifth",
        "metronome BPM",
        "backing FILE",
        "practice EXERCISE",
        "midi HEX BYTES",
        "osc /PATH ARGUMENTS",
    ]
)
_WORD = re.compile(r"""(?:[^\s"']|"[^"]*"|'[^']*')+""")
# Status bytes that take two data bytes, one and none, and system exclusive.
_MIDI = re.compile(
    rb"([\x80-\xbf\xe0-\xef\xf2][\0-\x7f]{2}|[\xc0-\xdf\xf1\xf3][\0-\x7f]"
    rb"|[\xf6\xf8\xfa-\xfc\xfe\xff]|\xf0[\0-\x7f]*\xf7)+"
)


@functools.lru_cache(maxsize=4096)  # every preset checks every action
def command_of(action: str) -> commands.Command | None:
    """Raises ValueError, whose text says what the action must be."""
    if (phrase := " ".join(action.lower().split())) in PHRASES:
        return PHRASES[phrase]
    match action.strip().split(maxsplit=1):
        case [verb, name] if verb.lower() == "preset":
            return commands.ChoosePreset(name)
        case [verb, digits] if verb.lower() == "song" and re.fullmatch("[1-9][0-9]{0,3}", digits):
            return commands.ChooseSong(int(digits))
        case [verb, words] if verb.lower() == "drone":
            return _drone(words)
        case [verb, digits] if verb.lower() == "metronome":
            return _metronome(digits)
        case [verb, file] if verb.lower() == "backing" and "." in file:  # and not a mistyped word
            return commands.PlayBacking(file=file)
        case [verb, name] if verb.lower() == "practice":
            return commands.Practise(exercise=name)
        case [verb, digits] if verb.lower() == "midi":
            return _midi(digits)
        case [verb, words] if verb.lower() == "osc":
            return _osc(words)
    raise ValueError(f"one of: {ACTIONS}")


def checked_command(key: str, action: str) -> commands.Command | None:
    """For a section's own check of the setting `key`."""
    try:
        return command_of(action)
    except ValueError as error:
        raise SettingError(f"{key} cannot be {action[:40]!r}. It must be {error}", key) from None


def typed_command(action: str) -> commands.Command | None:
    """For an action on a command line."""
    try:
        return command_of(action)
    except ValueError as error:
        raise ThereminError(f"{action[:40]!r} is not an action. It must be {error}.") from None


def _drone(words: str) -> commands.Drone:
    note, fifth, rest = words.lower().partition("fifth")
    return commands.Drone(note=drone_note(note + rest) if note + rest else None, fifth=bool(fifth))


def _metronome(digits: str) -> commands.Metronome:
    with suppress(ValueError):
        if SLOWEST_BPM <= float(digits) <= FASTEST_BPM:
            return commands.Metronome(bpm=float(digits))
    raise ValueError(f"a tempo from {SLOWEST_BPM} to {FASTEST_BPM}, such as 'metronome 96'")


def _midi(digits: str) -> commands.SendMidi:
    with suppress(ValueError):
        message = bytes.fromhex(digits.lower().replace("0x", "").replace(",", " "))
        if _MIDI.fullmatch(message):
            return commands.SendMidi(message)
    raise ValueError("whole MIDI messages in hex, such as 'midi b0 50 7f'")


def _osc(words: str) -> commands.SendOsc:
    path, *typed = _WORD.findall(words) or [""]
    if not path.startswith("/") or _WORD.sub("", words).strip():  # as by a quote left open
        raise ValueError("an OSC path and any numbers or words, such as 'osc /scene 2'")
    return commands.SendOsc(path, tuple(map(_argument, typed)))


def _argument(word: str) -> int | float | str:
    if re.fullmatch(r"[-+]?[0-9]+", word):
        return int(word)
    if re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", word):
        return float(word)
    return re.sub(r"""(["'])(.*?)\1""", r"\2", word)
