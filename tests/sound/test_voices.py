"""The voices, by their spectra."""

import numpy as np
import pytest

from appliance.settings.file.presets import BUILT_IN
from appliance.sound.voices.wavetables import FIRST_ROWS
from tools.bench import tones
from tools.bench.voices import PHRASE


def harmonics(changes, pitch_cents, height=1.0):
    """Each one's hertz, and its amplitude beside the first's."""
    stage = tones.Stage(tones.WIDE | changes)
    sound = stage.play(tones.holding(tones.wide_place(pitch_cents), height), 0.6)[-12000:]
    pitch_hz, power = 440 * 2 ** (pitch_cents / 1200), tones.spectrum(sound, 48000)[1]
    hz = np.arange(pitch_hz, 12000, pitch_hz)
    strengths = np.sqrt([power[at - 5 : at + 6].sum() for at in np.rint(hz / 4).astype(int)])
    return hz, strengths / strengths[0]


def test_the_sine_is_in_tune_and_pure():
    sine = tones.steady({}, 300)
    assert tones.pitch_track(sine).mean() == pytest.approx(300, abs=0.1)
    assert tones.stray_db(sine, 440 * 2**0.25, 48000, harmonics=1) < -90


def test_the_measure_hears_the_aliasing_of_a_naive_saw():
    assert tones.stray_db(np.arange(24000) * 4186 / 44100 % 1 - 0.5, 4186, 44100) > -20


@pytest.mark.parametrize("name", FIRST_ROWS)
def test_no_voice_aliases_up_to_c8(name):
    voice = {"voice.name": name, "voice.brightness": 1.0}
    for pitch_cents, rate_hz in [(3900, 44100), (3790, 48000), (-3350, 44100), (1190, 8000)]:
        assert tones.held_stray_db(voice, pitch_cents, rate_hz) < -70
    assert tones.gliding_stray_db(voice, 44100) < -70


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("saw", [1, 1 / 2, 1 / 3, 1 / 4, 1 / 5]),
        ("square", [1, 0, 1 / 3, 0, 1 / 5]),
        ("triangle", [1, 0, 1 / 9, 0, 1 / 25]),
    ],
)
def test_at_full_brightness_a_wave_is_the_textbooks(name, expected):
    _, strengths = harmonics({"voice.name": name, "voice.brightness": 1.0}, 0)
    assert strengths[:5] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", FIRST_ROWS)
def test_brightness_raises_the_overtones(name):
    voices = ({"voice.name": name, "voice.brightness": b} for b in (0.0, 0.4, 1.0))
    dark, middle, bright = (harmonics(voice, -1200)[1][4] for voice in voices)
    assert 1.3 * dark < middle < bright / 1.3


def test_the_classic_voice_is_richer_when_low_and_when_loud():
    def richness(pitch_cents, height):
        return np.linalg.norm(harmonics({"voice.name": "classic"}, pitch_cents, height)[1][1:])

    assert richness(-1200, 1) > 1.3 * richness(-1200, 0.2)
    assert richness(-1200, 1) > 2 * richness(1500, 1)


@pytest.mark.parametrize("pitch_cents", [-3100, -2650, -2100, -1400])
def test_the_vocal_formants_stay_put(pitch_cents):
    hz, strengths = harmonics({"voice.name": "vocal"}, pitch_cents)
    assert hz[strengths.argmax()] == pytest.approx(750, abs=0.6 * hz[0])
    assert hz[(strengths * (hz > 2200)).argmax()] == pytest.approx(2850, rel=0.06)


def test_the_volume_curve_is_a_power_of_height():
    sound = tones.Stage({"voice.volume_curve": 1.0}).play(tones.holding(height=0.5), 0.4)
    assert sound.max() == pytest.approx(10 ** (-12 / 20) / 2, rel=1e-3)


def test_no_preset_is_much_louder_or_softer_than_the_sine():
    sine_db = tones.loudness_db(tones.Stage({}).play(PHRASE, 2))
    assert len(BUILT_IN) >= 8
    for name, preset in BUILT_IN.items():
        assert -12 < tones.loudness_db(tones.Stage(preset).play(PHRASE, 2)) - sine_db < 1, name
