"""The tones that guide a player who has no screen. Each has a rhythm and a contour of its own."""

import functools
import math
from collections import deque
from enum import Enum
from typing import NamedTuple

import numpy as np

from appliance.notes import hertz, note_cents
from appliance.sound.ramp import RAMP_S, Ramp, Samples

SHARE = 0.35  # of the ceiling, so 9 dB under it; the music is ducked by the same share
MAX_WAITING = 2
ATTACK_S = 0.008


class Cue(Enum):
    READY = "ready"
    HANDS_AWAY = "hands away"
    LOW_POSE = "low pose"
    HIGH_POSE = "high pose"
    CALIBRATED = "calibrated"
    REFUSED = "refused"
    RESET = "reset"
    ARMED = "armed"
    CONFIRMED = "confirmed"


class Tone(NamedTuple):
    note: str
    start_s: float
    length_s: float
    fall: float = 0.0  # the share of its frequency that it has lost by the end


def _run(notes: str, apart_s: float, length_s: float) -> list[Tone]:
    return [Tone(note, n * apart_s, length_s) for n, note in enumerate(notes.split())]


# No tone starts under 260 Hz, which a small loudspeaker cannot play.
TONES = {
    Cue.READY: _run("C5 G5 E6", 0, 0.9),
    Cue.HANDS_AWAY: [Tone("A5", 0, 0.55, 0.6)],
    Cue.LOW_POSE: _run("E4 E4", 0.25, 0.2),
    Cue.HIGH_POSE: _run("E6 E6 E6", 0.14, 0.11),
    Cue.CALIBRATED: _run("C5 E5 G5 C6", 0.11, 0.3),
    Cue.REFUSED: _run("C4 D4 F#4", 0, 0.3) + [Tone(n, 0.32, 0.45) for n in ("C4", "C#4", "F#4")],
    Cue.RESET: _run("C6 G5 E5 C5", 0.2, 0.25),
    Cue.ARMED: _run("A5", 0, 0.08),
    Cue.CONFIRMED: _run("A5 D6", 0.09, 0.08),
}


class Cues:
    """Mixes cues over the music, one at a time and in order, so that they can be told apart."""

    def __init__(self, rate_hz: int) -> None:
        self._sounds = _sounds(rate_hz)
        self._waiting: deque[Cue] = deque(maxlen=MAX_WAITING)
        self._left = np.zeros(0)  # of the one that is playing
        self._share = Ramp(0, rate_hz)

    def start(self, cue: Cue) -> None:
        self._waiting.append(cue)

    def fade_out(self) -> None:
        self._waiting.clear()
        self._share.set_target(0)

    def cut(self) -> None:
        """Call this after an underrun, so that the rest of a cue fades in from silence."""
        target = self._share.target
        self._share.jump(0)
        self._share.set_target(target)

    def over(self, music: Samples) -> Samples:
        share = self._share
        if not (share.target or share.value) or not len(self._left):
            if self._waiting:
                self._left = self._sounds[self._waiting.popleft()]
                share.set_target(SHARE)
            elif share.value:
                share.set_target(0)
            else:
                return music
        count, cue = len(music), np.zeros(len(music))
        part, self._left = self._left[:count], self._left[count:]
        cue[: len(part)] = part
        return music + (cue - music) * share.take(count)


@functools.lru_cache(maxsize=2)
def _sounds(rate_hz: int) -> dict[Cue, Samples]:
    sounds = {}
    for cue, tones in TONES.items():
        # A cue starts once the music has been ducked, and ends with a short rest.
        end_s = RAMP_S + max(tone.start_s + tone.length_s for tone in tones)
        sound = np.zeros(round((end_s + 0.1) * rate_hz))
        for tone in tones:
            samples = _struck(tone, rate_hz)
            sound[round((RAMP_S + tone.start_s) * rate_hz) :][: len(samples)] += samples
        sounds[cue] = sound / np.abs(sound).max()
    return sounds


def _struck(tone: Tone, rate_hz: int) -> Samples:
    along = np.linspace(0, 1, round(tone.length_s * rate_hz))
    squared = along * along
    turns = (along - tone.fall / 2 * squared) * (tone.length_s * hertz(note_cents(tone.note)))
    # Single precision is several times as fast, and enough once the whole turns are gone.
    samples = np.sin((turns - np.floor(turns)).astype(np.float32) * math.tau) * (1 - squared) ** 2
    attack = round(ATTACK_S * rate_hz)
    samples[:attack] *= np.sin(np.linspace(0, math.pi / 2, attack)) ** 2
    return samples
