"""Reads a blend of wavetables at the oscillator's phase, and cross-fades every change of it."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from appliance.settings.schema import music
from appliance.sound.ramp import RAMP_S, Samples
from appliance.sound.voices import wavetables
from appliance.sound.voices.oscillator import OscillatorBlock
from appliance.sound.voices.wavetables import BRIGHTNESSES, CYCLE

# The blend is chosen this often. Even the fastest glide then leaves no cycle far above its pitch.
PIECE_S = 0.003
QUIET_BRIGHTNESS = 0.4  # the share of its brightness that the classic voice keeps near silence
COLOUR_S = 0.03  # the lag of brightness and vowel, which hides the steps between frames
_PURE = {wavetables.SINE_ROW: 1.0}


class WavetableVoice:
    """Holds the present blend of wavetables, which follows voice, colour and pitch."""

    def __init__(self, settings: music.Voice, rate_hz: int) -> None:
        self._rate_hz, self._piece = rate_hz, round(PIECE_S * rate_hz)
        self._samples = wavetables.cycles(rate_hz).ravel()
        self._shares: dict[str, float] = {settings.name: 1.0}
        self._brightness, self._vowel = settings.brightness, settings.vowel
        self._blend = _PURE  # the weight of each row, as the last sample had it
        self.configure(settings)

    def configure(self, settings: music.Voice) -> None:
        self._wanted: str = settings.name
        # What brightness and vowel move toward. A hand may change these at any time.
        self.colour = {"brightness": settings.brightness, "vowel": settings.vowel}

    def wave(self, tone: OscillatorBlock) -> Samples:
        if self._blend == _PURE and self._wanted == "sine":
            self._shares = {self._wanted: 1.0}
            return np.sin(tone.phases_rad)
        places = tone.phases_rad * (CYCLE / math.tau)
        count, steps, pieces = len(places), len(tone.volumes) - 1, []
        if count <= self._piece:
            return self._slide(places, tone.pitches_cents[-1], tone.volumes[-1])
        for start in range(0, count, self._piece):
            piece = places[start : start + self._piece]
            step = math.ceil(steps * (start + len(piece)) / count)
            pieces.append(self._slide(piece, tone.pitches_cents[step], tone.volumes[step]))
        return np.concatenate(pieces)

    def _change_voice(self, count: int) -> None:
        others = {key: share for key, share in self._shares.items() if key != self._wanted}
        step, rest = count / self._rate_hz / RAMP_S, sum(others.values())
        self._shares = {key: s * (1 - step / rest) for key, s in others.items() if rest > step}
        self._shares[self._wanted] = 1 - sum(self._shares.values())

    def _blend_for(self, pitch_cents: float, volume: float) -> dict[int, float]:
        pitch, up = divmod(
            max(pitch_cents - wavetables.FIRST_CENTS, 0) / wavetables.SPACING_CENTS, 1
        )
        blend: dict[int, float] = {}
        for name, share in self._shares.items():
            if name == "sine":
                blend[wavetables.SINE_ROW] = share
                continue
            brightness = self._brightness
            if name == "classic":
                brightness *= QUIET_BRIGHTNESS + (1 - QUIET_BRIGHTNESS) * abs(volume) ** 0.5
            tier = min(int(brightness * (BRIGHTNESSES - 1)), BRIGHTNESSES - 2)
            bright = share * (brightness * (BRIGHTNESSES - 1) - tier)
            vowels = wavetables.FIRST_ROWS[name]
            vowel, onward = divmod(self._vowel * (len(vowels) - 1), 1)
            for first, part in zip(vowels[int(vowel) :], (1 - onward, onward), strict=False):
                if part:
                    row = first + int(pitch) * BRIGHTNESSES + tier
                    for at, weight in ((row, (share - bright) * part), (row + 1, bright * part)):
                        blend[at], blend[at + BRIGHTNESSES] = weight * (1 - up), weight * up
        return blend

    def _slide(self, places: Samples, pitch_cents: float, volume: float) -> Samples:
        """The wave at these places in the cycle, from the last blend to the one for this note."""
        count, whole = len(places), np.floor(places)
        if len(self._shares) > 1 or self._wanted not in self._shares:
            self._change_voice(count)
        most = count / self._rate_hz / COLOUR_S
        self._brightness = _toward(self._brightness, self.colour["brightness"], most)
        self._vowel = _toward(self._vowel, self.colour["vowel"], most)
        old, new = self._blend, self._blend_for(pitch_cents, volume)
        self._blend, rows = new, tuple(old | new)
        weights = np.array([blend.get(row, 0.0) for blend in (old, new) for row in rows])
        at = _starts(rows) + (whole.astype(np.intp) & (CYCLE - 1))
        # For the old blend and the new: the table samples before each place, then those after it.
        both = weights.reshape(2, -1).dot(self._samples.take(at).reshape(len(rows), -1))
        first = both[0]
        around = first + (both[1] - first) * _rising_twice(count)
        before = around[:count]
        return before + (around[count:] - before) * (places - whole)


def _toward(value: float, target: float, share: float) -> float:
    """The lag alone would never arrive, and a blend of two vowels costs twice as much as one."""
    return target if abs(target - value) < 1e-3 else value + share * (target - value)


@functools.lru_cache(maxsize=16)
def _starts(rows: tuple[int, ...]) -> NDArray[np.intp]:
    """Where each row begins, and one sample further."""
    return np.array([[row * (CYCLE + 1) + further] for row in rows for further in (0, 1)])


@functools.lru_cache(maxsize=16)
def _rising_twice(count: int) -> Samples:
    return np.tile(np.linspace(1 / count, 1, count), 2)
