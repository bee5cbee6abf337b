"""Each voice's wavetables: one cycle for every whole tone, at three degrees of brightness.

A cycle holds only the harmonics that fit under the top of hearing, so none can alias. None peaks
over 1, so no blend of them does.
"""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from appliance.sound.ramp import Samples
from appliance.sound.voices.oscillator import HIGHEST_CENTS

CYCLE = 2048  # samples; reading between them adds noise that grows with the harmonics' number
HARMONICS = 128
FIRST_CENTS, SPACING_CENTS = -4600.0, 200.0  # from B0; lower notes use its cycle
PITCHES = int((HIGHEST_CENTS - FIRST_CENTS) / SPACING_CENTS) + 2
BRIGHTNESSES = 3
# Overtones sound louder than their power says, so a rich voice has 3 dB less than the sine.
MAX_RMS = 0.5

_NUMBERS = np.arange(1.0, HARMONICS + 1)
_ODD = _NUMBERS % 2
# Each formant's hertz, width in hertz and strength. One that was narrower than the cycles' spacing
# would split in two between them. The vowels run from the darkest to the brightest.
_Formants = tuple[tuple[int, int, float], ...]
_VOWELS: dict[str, _Formants] = {
    "oo": ((330, 110, 1.0), (750, 150, 0.35), (2600, 420, 0.05), (3500, 540, 0.03)),
    "oh": ((480, 130, 1.0), (850, 160, 0.6), (2750, 440, 0.14), (3600, 550, 0.08)),
    "ah": ((750, 170, 1.0), (1180, 190, 0.7), (2850, 450, 0.35), (3700, 560, 0.18)),
    "eh": ((520, 140, 1.0), (1850, 290, 0.55), (2700, 430, 0.35), (3700, 560, 0.18)),
    "ee": ((300, 110, 1.0), (2300, 360, 0.45), (3000, 470, 0.35), (3800, 580, 0.18)),
}


def _by_brightness(dark: float, middle: float, bright: float) -> Samples:
    return np.array((dark, middle, bright)).reshape(BRIGHTNESSES, 1)


def _softened(strengths: Samples) -> Samples:
    """Low-passes a wave's harmonics for the two darker tables. The brightest is unfiltered."""
    return strengths / (1 + (_NUMBERS / _by_brightness(1.5, 6, np.inf)) ** 2)


def _classic(pitch_hz: Samples) -> Samples:
    """Two radio oscillators pull at each other the more, the closer they are tuned. Low notes are
    therefore lopsided and reedy, and high ones nearly pure. A cabinet adds a broad resonance."""
    pull = _by_brightness(0.3, 0.72, 0.95) / (1 + (pitch_hz / 1100) ** 1.2)
    cabinet = 1 + 1.2 / (1 + (np.log2(_NUMBERS * pitch_hz / 900) / 0.6) ** 2)
    return pull ** (_NUMBERS - 1) / _NUMBERS**0.8 * cabinet


def _vocal(formants: _Formants, pitch_hz: Samples) -> Samples:
    hz = _NUMBERS * pitch_hz
    throat = sum(gain / (1 + (2 * (hz - at) / width) ** 2) ** 0.75 for at, width, gain in formants)
    chest = 0.3 / (1 + (hz / 450) ** 4)
    breath = 1 / (1 + (hz / _by_brightness(700, 1900, 6000)) ** 2) / (1 + (hz / 5000) ** 6)
    # Under C2 the upper formants lie on harmonics too fine to be read cleanly from a cycle.
    breath /= 1 + (_NUMBERS / 52) ** 16
    # Harmonics in step would make one tall spike, and the voice would have to be quiet.
    return (throat + chest) * breath * np.exp(1j * np.pi * (_NUMBERS - 1) ** 2 / 9)


# Each maps pitches in hertz to complex amplitudes, indexed by pitch, brightness and harmonic.
_RECIPES: dict[str, Callable[[Samples], Samples]] = {
    "classic": _classic,
    **{vowel: functools.partial(_vocal, formants) for vowel, formants in _VOWELS.items()},
    "triangle": lambda _: _softened(np.sin(_NUMBERS * np.pi / 2) / _NUMBERS**2),
    "saw": lambda _: _softened(1 / _NUMBERS),
    "square": lambda _: _softened(_ODD / _NUMBERS),
}
SINE_ROW = 0
_ROWS = {name: 1 + index * PITCHES * BRIGHTNESSES for index, name in enumerate(_RECIPES)}
# Where each voice's cycles begin, for each of its vowels. Only `vocal` has more than one.
FIRST_ROWS = {name: [row] for name, row in _ROWS.items() if name not in _VOWELS}
FIRST_ROWS["vocal"] = [_ROWS[vowel] for vowel in _VOWELS]


@functools.lru_cache(maxsize=2)
def cycles(rate_hz: int) -> NDArray[np.float32]:
    """The sine, then a row for each voice, pitch and brightness. Each repeats its first sample."""
    pitch_hz = 440 * np.exp2((FIRST_CENTS + SPACING_CENTS * np.arange(PITCHES)) / 1200)
    pitch_hz = pitch_hz.reshape(PITCHES, 1, 1)
    # A cycle is still heard up to the next one's pitch. The edge is soft, since a hard one rings.
    top = np.minimum(
        min(20_000, 0.45 * rate_hz) / (pitch_hz * 2 ** (SPACING_CENTS / 1200)), HARMONICS
    )
    kept = np.clip((1 - _NUMBERS / top) / 0.2, 0, 1)
    kept[..., 0] = 1
    rows = np.empty((1 + len(_RECIPES) * PITCHES * BRIGHTNESSES, CYCLE + 1), np.float32)
    rows[SINE_ROW, :CYCLE] = np.sin(np.arange(CYCLE) * (2 * np.pi / CYCLE))
    for name, recipe in _RECIPES.items():
        harmonics = (recipe(pitch_hz) * kept).reshape(-1, HARMONICS)
        waves = np.fft.irfft(np.pad(-0.5j * CYCLE * harmonics, ((0, 0), (1, 0))), CYCLE)
        rms = np.linalg.norm(harmonics, axis=1) / 2**0.5
        peaks = np.maximum(waves.max(axis=1), -waves.min(axis=1))
        waves /= np.maximum(peaks, rms / MAX_RMS)[:, None]
        rows[_ROWS[name] :][: len(waves), :CYCLE] = waves
    rows[:, CYCLE] = rows[:, 0]
    return rows
