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
    ONE_HAND = "one hand"
    TOO_MANY_HANDS = "too many hands"
    TOO_CLOSE = "too close"
    TOO_DARK = "too dark"
    IN_TUNE = "in tune"
    SHARP = "sharp"
    FLAT = "flat"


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
    Cue.ONE_HAND: _run("D5", 0, 0.4),
    Cue.TOO_MANY_HANDS: _run("F5 F5 F5", 0.2, 0.12),
    Cue.TOO_CLOSE: [Tone("G4", start_s, 0.16, -0.5) for start_s in (0, 0.22)],
    Cue.TOO_DARK: _run("Bb4 F#4 Eb4", 0.25, 0.3),
    Cue.IN_TUNE: _run("G6 C7", 0.07, 0.35),
    Cue.SHARP: [Tone("F#6", 0, 0.25, 0.2)],
    Cue.FLAT: [Tone("B5", 0, 0.25, -0.25)],
}
# These come unasked, to say why there is no sound, so they are 4 dB quieter.
HINTS, HINT_LEVEL = (Cue.ONE_HAND, Cue.TOO_MANY_HANDS, Cue.TOO_CLOSE, Cue.TOO_DARK), 0.63


class Cues:
    """Plays cues one at a time and in order, so that they can be told apart."""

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

    def take(self, count: int) -> tuple[Samples, float | Samples] | None:
        """The cue's next samples, and the share of the mix that is theirs. None between cues."""
        share = self._share
        if not (share.target or share.value) or not len(self._left):
            if self._waiting:
                self._left = self._sounds[self._waiting.popleft()]
                share.set_target(SHARE)
            elif share.value:
                share.set_target(0)
            else:
                return None
        cue = np.zeros(count)
        part, self._left = self._left[:count], self._left[count:]
        cue[: len(part)] = part
        return cue, share.take(count)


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
        sounds[cue] = sound / np.abs(sound).max() * (HINT_LEVEL if cue in HINTS else 1)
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
