"""A sound card's own level and mute switch, through `amixer`.

pyalsaaudio's mixer is not used: for a control without a decibel scale it returns uninitialised
memory, and it can crash if the card is pulled between two calls.
"""

import math
import re
import subprocess
from typing import NamedTuple

from msgspec import Struct

from appliance.errors import ThereminError

# The sound passes through each of the first, and then leaves by any of the second.
IN_SERIES = "Master", "Digital", "PCM", "DAC"
OUTPUTS = "Headphone", "Headset", "Speaker", "Lineout", "Line Out"
FRESH_DB = -20.0  # what `alsactl init` gives a card that has no saved state
# A card takes its nearest step, and a USB card's steps may be this wide.
STEP_DB = 1.5
SILENT_DB = -100.0  # amixer's own figure for a level that mutes is -99999.99
TIMEOUT_S = 2
_MONITOR = re.compile("Mic|Line|Aux|Sidetone|Monitor|Input")  # these play the card's own inputs
_CONTROL = re.compile(r"^Simple mixer control '([^']*)',0\n((?:  .*\n)*)", re.MULTILINE)
# Such as "  Front Left: Playback 20 [54%] [-20.00dB] [on] Capture 3 [9%] [1.50dB] [off]".
_PLAYBACK = re.compile(r"^  (?:Mono|Front Left|Front Right):(.*?)(?:Capture.*)?$", re.MULTILINE)


class MixerControl(Struct, frozen=True):
    name: str
    level_db: float | None  # of its louder channel; None if it has no decibel scale
    muted: bool
    lowest: bool

    def is_near(self, level_db: float) -> bool:
        return math.isclose(self.level_db or 0, level_db, abs_tol=STEP_DB)


class MixerReading(Struct, frozen=True):
    """What a card's controls together do to the sound."""

    level_db: float | None
    muted: bool

    def __str__(self) -> str:
        level = "no level control" if self.level_db is None else f"{self.level_db:.3g} dB"
        return f"{level}, {'muted' if self.muted else 'not muted'}"


class Mixer(NamedTuple):
    """The controls between a card's samples and its sockets, as they were when it was read."""

    card_number: int
    controls: tuple[MixerControl, ...]

    @property
    def reading(self) -> MixerReading:
        series = [control for control in self.controls if control.name not in OUTPUTS]
        outputs = [control for control in self.controls if control.name in OUTPUTS]
        if outputs:
            series.append(max(outputs, key=lambda each: (not each.muted, each.level_db or 0)))
        levels_db = [control.level_db for control in series if control.level_db is not None]
        level_db = max(sum(levels_db), SILENT_DB) if levels_db else None
        return MixerReading(level_db, level_db == SILENT_DB or any(each.muted for each in series))

    @property
    def looks_fresh(self) -> bool:
        """Whether it is as a driver or `alsactl init` leaves a card: muted, or at -20 dB."""
        usual = all(
            each.is_near(0) or each.is_near(FRESH_DB) or (each.muted and each.lowest)
            for each in self.controls
        )
        return usual and (self.reading.muted or any(c.is_near(FRESH_DB) for c in self.controls))

    def set(self, level_db: float) -> "Mixer":
        """Unmutes the card at this level, or its nearest step, and reads it again."""
        scaled = [control.name for control in self.controls if control.level_db is not None]
        lowered = [name for name in scaled if name not in OUTPUTS][:1] or scaled
        # The order keeps it from being louder on the way than at either end.
        commands = [f"'{name}' playback {level_db:.2f}dB" for name in lowered]
        commands += [f"'{name}' playback 0dB" for name in scaled if name not in lowered]
        commands += [f"'{each.name}' playback unmute" for each in self.controls if each.muted]
        _amixer(self.card_number, "--stdin", "".join(f"sset {each}\n" for each in commands))
        return read_mixer(self.card_number)


def read_mixer(card_number: int) -> Mixer:
    listed = _CONTROL.findall(_amixer(card_number, "scontents"))
    controls = [control for each in listed if (control := _playback_control(*each))]
    known = [control for control in controls if control.name in (*IN_SERIES, *OUTPUTS)]
    # A USB card may name its one level after itself.
    others = [control for control in controls if not _MONITOR.search(control.name)]
    return Mixer(card_number, tuple(known or (others if len(others) == 1 else ())))


def _playback_control(name: str, listing: str) -> MixerControl | None:
    playback = " ".join(_PLAYBACK.findall(listing))
    levels_db = [float(level) for level in re.findall(r"\[(-?[\d.]+)dB\]", playback)]
    switches = set(re.findall(r"\[(on|off)\]", playback))
    if not (levels_db or (switches and name in (*IN_SERIES, *OUTPUTS))):
        return None
    return MixerControl(name, max(levels_db, default=None), switches == {"off"}, "[0%]" in playback)


def _amixer(card_number: int, action: str, commands: str = "") -> str:
    command = ["amixer", "-D", f"hw:{card_number}", action]
    try:
        done = subprocess.run(
            command, input=commands.encode(), capture_output=True, timeout=TIMEOUT_S, check=True
        )
    except FileNotFoundError:
        raise ThereminError("amixer is missing. Run `sudo apt install alsa-utils`.") from None
    except (OSError, subprocess.SubprocessError) as error:
        raise ThereminError(f"`{' '.join(command)}` fails. Plug the card in again.") from error
    return done.stdout.decode(errors="replace")
