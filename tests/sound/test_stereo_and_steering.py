"""Stereo echoes, what the volume hand steers sideways, and the fine trim."""

import numpy as np
import pytest

from appliance.instrument.readout import readout
from appliance.service.ipc.channel import Channel
from appliance.service.workers.sound_tap import SoundTap
from tests.support.audio_analysis import CEILING, click_db
from tools.bench.tones import (
    Stage,
    absent,
    holding,
    moving,
    pitch_track,
    settings_with,
    spectrum,
    steady,
)

WET = {"effects.delay": 1.0, "effects.delay_ms": 100.0, "effects.feedback": 0.9}
WET |= {"effects.reverb": 1.0, "effects.reverb_s": 12.0}
INNER, OUTER = 0.7, 1.5


def test_echoes_go_left_and_right_in_turn():
    stage = Stage(
        {"effects.delay": 0.5, "effects.delay_ms": 300.0, "effects.width": 1.0}, stereo=True
    )
    sound = np.concatenate((stage.play(holding(), 0.2), stage.play(absent, 1)))
    note, *echoes = np.abs(sound).reshape(4, -1, 2).max(axis=1)
    assert note[0] == note[1] > 0
    assert [tuple(echo > 1e-6) for echo in echoes] == [(True, False), (False, True), (True, False)]


def test_the_reverb_is_wide_even_and_as_loud_as_in_mono():
    def tail(**options):
        stage = Stage({"effects.reverb": 0.5, "effects.width": 1.0}, **options)
        stage.play(moving(lambda time_s: 4000 * time_s - 1200, 0.5), 0.6)
        return stage.play(absent, 0.6)[4800:]

    left, right = tail(stereo=True).T
    assert abs(np.corrcoef(left, right)[0, 1]) < 0.3
    assert [left.std(), right.std()] == pytest.approx([tail().std()] * 2, rel=0.2)


def test_stereo_keeps_the_ceiling_and_gives_way_to_the_earpiece_without_a_click():
    stage = Stage(WET, stereo=True)
    parts = [stage.play(holding(), 0.8)]
    for change in ({"tuning.preview": True}, {"effects.width": 1.0}, {"effects.width": 0.0}):
        stage.renderer.configure(settings_with(WET | change))
        parts.append(stage.play(holding(), 0.2))
    assert 0.9 * CEILING < np.abs(np.concatenate(parts)).max() <= CEILING * (1 + 1e-6)
    assert click_db(np.concatenate(parts)) < -66
    assert not parts[1][4800:, 1].any()
    assert np.array_equal(*parts[3][4800:].T)


def test_a_take_holds_the_middle_and_the_side_of_both_loudspeakers():
    tap = SoundTap(channel := Channel(), 48000)
    for block in ([0.5], [[0.5, 0.25]], [0.25]):
        tap.add(np.float32(block), 0)
    tap.flush()
    chunk = channel.newest()
    channel.close()
    assert np.frombuffer(chunk.samples, np.float32).tolist() == [0.5, 0.375, 0.25]
    assert np.frombuffer(chunk.side, np.float32).tolist() == [0, 0.125, 0]


def steered(changes, aside_sizes, place=-1200):
    stage = Stage(changes)
    stage.renderer.steer(aside_sizes)
    stage.play(holding(place), 0.35)
    return stage, stage.play(holding(place), 0.25)


@pytest.mark.parametrize(("voice", "what"), [("saw", "brightness"), ("vocal", "vowel")])
def test_the_hands_sideways_place_runs_through_a_settings_whole_range(voice, what):
    for aside_sizes, value in ((-3, 0.0), (1.1, 0.5), (1.3, 0.75), (9, 1.0)):
        _, sound = steered({"voice.name": voice, "voice.sideways": what}, aside_sizes)
        _, fixed = steered({"voice.name": voice, f"voice.{what}": value}, OUTER)
        assert sound == pytest.approx(fixed, abs=1e-5)


def test_each_vowel_has_its_formants():
    def strongest_hz(vowel, above_hz):
        changes = {"voice.name": "vocal", "voice.brightness": 1.0, "voice.vowel": vowel}
        hz, power = spectrum(steady(changes, -2400), 48000)
        return hz[(power * (hz > above_hz)).argmax()]

    assert [strongest_hz(v, 200) for v in (0, 0.5, 1)] == pytest.approx([330, 750, 300], abs=60)
    assert [strongest_hz(v, 1000) for v in (0.5, 0.75, 1)] == pytest.approx(
        [1180, 1850, 2300], abs=80
    )


@pytest.mark.parametrize("what", ["delay", "reverb"])
def test_the_hand_steers_how_much_an_effect_is_given(what):
    changes = {f"effects.{what}": 0.5, "voice.sideways": what}
    none, half, full = (
        steered(changes, aside)[0].play(absent, 0.4)[4800:].std() for aside in (INNER, 1.1, OUTER)
    )
    assert none == 0 < half < 0.9 * full


def test_a_hand_that_jumps_sideways_makes_no_click():
    stage = Stage({"voice.name": "vocal", "voice.brightness": 0.0, "voice.sideways": "vowel"})
    parts = []
    for aside_sizes in (INNER, OUTER, float("nan"), None, 1.2, float("inf")) * 3:
        stage.renderer.steer(aside_sizes)
        parts.append(stage.play(holding(-1200), 0.05))
    assert click_db(np.concatenate(parts)) < -66


def test_the_trim_moves_the_hands_pitch_and_not_the_scale():
    trimmed = {"tuning.trim_cents": -17.5}
    assert pitch_track(steady(trimmed, 300)).mean() == pytest.approx(282.5, abs=0.1)
    stepped = trimmed | {"tuning.correction": 1.0}
    assert pitch_track(steady(stepped, 300)).mean() == pytest.approx(300, abs=0.1)


def test_the_tuner_gives_the_hands_own_pitch_beside_the_corrected_one():
    shown = readout(
        holding(130)(0), settings_with({"tuning.correction": 1.0, "tuning.scale": "major"})
    )
    assert (shown.message, shown.hand_note) == ("B4 +0", "Bb4 +30")
    assert shown.hand_off_cents == pytest.approx(-70)
    assert readout(holding(130)(0), settings_with({})).hand_note is None
