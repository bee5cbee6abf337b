"""The looper, drone, metronome and backing track, and who hears them."""

from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.commands import Loop, LoopMove
from appliance.errors import ThereminError
from appliance.sound.accompaniment import looper
from appliance.sound.accompaniment.loop_state import LoopMode, LoopState
from appliance.sound.accompaniment.mixer import Beat, Prompt, StartTrack
from appliance.sound.cues import Cue
from tests.support.audio_analysis import CEILING, click_db
from tools.bench.practice import join_click_db, looped
from tools.bench.tones import Stage, absent, holding, settings_with, spectrum

RATE_HZ = 48000
PREVIEW = {"tuning.preview": True}
# Half a second at full scale: 300 Hz on the left and 500 Hz on the right.
TRACK = np.int16(32767 * np.sin(np.outer(np.arange(24000), (300, 500)) * (2 * np.pi / RATE_HZ)))
WHOLE_TRACK = StartTrack(len(TRACK), RATE_HZ)


def pitches_hz(sound):
    """The tones within 20 dB of the strongest, to the nearest 10 Hz."""
    hz, power = spectrum(sound, RATE_HZ)
    peaks = (
        (power[1:-1] > power[:-2]) & (power[1:-1] > power[2:]) & (power[1:-1] > power.max() / 100)
    )
    return set(np.round(hz[1:-1][peaks], -1).tolist())


def onsets_s(sound):
    loud = np.flatnonzero(np.abs(sound) > 1e-4 * CEILING)
    return loud[np.diff(loud, prepend=-9999) > 2400] / RATE_HZ


def with_loop(length_s=0.5, **options):
    """A stage whose loop of A4 is playing, with the hands gone."""
    stage = Stage({}, **options)
    stage.play(holding(), 0.35)
    for part_s in (length_s, 0.05):
        stage.arrange(Loop())
        stage.play(holding(), part_s)
    stage.play(absent, 0.05)
    return stage


def overdub(stage, place, length_s=0.5):
    stage.play(holding(place), 0.35)
    for part_s in (length_s, 0.05):
        stage.arrange(Loop("overdub"))
        stage.play(holding(place), part_s)


def heard_after(stage, *moves):
    stage.arrange(*map(Loop, moves))
    stage.play(absent, 0.15)
    return stage.play(absent, 0.5)


@pytest.mark.parametrize("case", [(0, 0.3), (-1130, 0.417), (777, 0.35), (400, 0.31, -700)])
def test_a_loop_is_joined_without_a_click(case):
    assert join_click_db(looped(*case)) < -60


@pytest.mark.parametrize("place", [-1130, -40, 333])
def test_a_note_held_across_the_join_does_not_dip(place):
    peaks = np.abs(looped(place, 0.3)).reshape(-1, 240).max(axis=1)
    assert peaks.min() > 0.95 * peaks.max() == pytest.approx(0.95 * CEILING / 2, rel=0.01)


@pytest.mark.parametrize("block", [64, 1000])
def test_a_loop_and_its_overdub_come_back_where_they_were_played(block):
    stage, parts = Stage({}, block=block), []
    for move, place, start_s in (("record", 0, 0.1), ("overdub", 1200, 0.5), ("play", None, 0.1)):
        stage.arrange(Loop(move))
        for script, length_s in (
            (absent, start_s),
            (holding(place or 0), 0.2),
            (absent, 0.8 - start_s),
        ):
            parts.append(stage.play(absent if place is None else script, length_s))
    first, second, third = np.concatenate(parts).reshape(3, -1)
    late_s = stage.along.along.loop_s - 1  # moves act on the next piece
    assert abs(late_s) < 0.006
    assert onsets_s(second)[0] == pytest.approx(onsets_s(first)[0] + late_s, abs=2e-4)
    assert onsets_s(third) == pytest.approx(onsets_s(second) + late_s, abs=2e-4)
    assert len(onsets_s(third)) == 2


def test_undo_takes_out_only_the_last_overdub_and_a_second_brings_it_back():
    stage = with_loop()
    overdub(stage, 1200)
    overdub(stage, -1200, 0.3)  # it covers only part of the one before
    assert pitches_hz(heard_after(stage)) >= {220, 440, 880}
    undone = heard_after(stage, "undo")
    assert {hz for hz in pitches_hz(undone) if not 860 < hz < 900} == {440}
    spectra = np.abs(np.fft.rfft(undone.reshape(-1, 1200) * np.hanning(1200)))
    assert np.percentile(spectra[:, 22] / spectra[:, 11], 20) > 0.9  # 880 Hz is whole
    assert 220 in pitches_hz(heard_after(stage, "undo"))
    heard_after(stage, "undo")
    overdub(stage, 702, 0.3)
    assert not any(hz < 400 for hz in pitches_hz(heard_after(stage)))


def test_stop_keeps_the_loop_and_clear_forgets_it():
    stage = with_loop()
    assert not heard_after(stage, "stop").any()
    assert pitches_hz(heard_after(stage, "play")) == {440}
    assert not heard_after(stage, "clear").any()
    assert not heard_after(stage, "record", "play").any()
    heard_after(stage, "clear")
    stage.play(absent, 1.5)
    assert np.abs(stage.play(holding(), 0.4)).max() == pytest.approx(CEILING, rel=1e-3)


def test_a_loop_closes_by_itself_at_its_longest(monkeypatch):
    monkeypatch.setattr(looper, "LONGEST_S", 0.6)
    stage = Stage({})
    stage.arrange(Loop())
    stage.play(holding(), 0.9)
    assert stage.along.along.loop.mode is LoopMode.PLAYING
    assert stage.along.along.loop_s == pytest.approx(0.595, abs=0.0051)
    assert 440 in pitches_hz(heard_after(stage))


@pytest.mark.parametrize("length_s", [0.68, 0.84])
def test_with_the_metronome_a_loop_is_whole_beats_long(length_s):
    stage = Stage({})
    stage.arrange(Loop(), bpm=240)
    stage.play(holding(), length_s)
    heard_after(stage, "play")
    assert stage.along.along.loop_s == 0.75


def test_an_underrun_leaves_no_step_in_the_loop():
    stage = Stage({})
    stage.arrange(Loop())
    stage.play(holding(), 0.3506)
    stage.renderer.restart()
    stage.play(holding(), 0.1)
    sound = heard_after(stage, "play")
    assert np.abs(np.diff(sound)).max() < 1.1 * CEILING / 2 * (2 * np.pi * 440 / RATE_HZ)


@pytest.mark.parametrize(
    ("state", "move", "reason"),
    [
        (LoopState(), "overdub", "no loop yet"),
        (LoopState(LoopMode.PLAYING), "record", "clear it first"),
        (LoopState(LoopMode.PLAYING), "undo", "no overdub"),
    ],
)
def test_a_move_that_would_lose_the_loop_or_has_none_is_refused(state, move, reason):
    with pytest.raises(ThereminError, match=reason):
        state.after(move)


STEPS = st.tuples(
    st.lists(
        st.sampled_from([*map(Loop, get_args(LoopMove)), WHOLE_TRACK, StartTrack(0)]), max_size=3
    ),
    st.sampled_from([None, (-1200, False), (-900, True)]),
    st.sampled_from(["nothing", "mute", "unmute", "preview", "no preview"]),
    st.sampled_from([0.004, 0.02, 0.3]),
)


@settings(max_examples=30)
@given(st.lists(STEPS, min_size=3, max_size=9), st.sampled_from([97, 1000]))
def test_no_order_of_commands_clicks_or_passes_the_ceiling(steps, block):
    loud = {"backing.level_db": 12.0, "backing.repeat": True, "looper.level_db": 6.0}
    stage = Stage(loud, block=block, stereo=True, track=TRACK)
    stage.arrange(Loop())
    parts = [stage.play(holding(), 0.35)]
    for events, drone, switch, length_s in steps:
        stage.arrange(*events, drone=drone)
        if "mute" in switch:
            stage.renderer.mute(switch == "mute")
        elif "preview" in switch:
            stage.renderer.configure(settings_with(loud | {"tuning.preview": switch == "preview"}))
        parts.append(stage.play(holding(), length_s))
    sound = np.concatenate(parts)
    assert np.abs(sound).max() <= CEILING * (1 + 1e-6)
    assert click_db(sound) < -66


def test_many_loud_overdubs_with_all_the_rest_stay_under_the_ceiling():
    stage = with_loop(0.25, stereo=True, track=TRACK)
    stage.arrange(Loop("overdub"), WHOLE_TRACK, Prompt(((0, 2),)), bpm=300, exercising=True)
    stage.arrange(drone=(0, True))
    stage.renderer.cue(Cue.READY)
    assert 0.4 * CEILING < np.abs(stage.play(holding(), 2)).max() <= CEILING


@pytest.mark.parametrize(
    ("fifth", "expected"), [(False, {220, 440, 660, 880}), (True, {220, 330, 440, 660, 880, 990})]
)
def test_the_drone_holds_its_note_and_a_pure_fifth(fifth, expected):
    stage = Stage({})
    stage.arrange(drone=(-1200, fifth))
    assert pitches_hz(stage.play(absent, 1)[4800:]) - {1320} == expected
    stage.arrange(drone=None)
    assert not stage.play(absent, 0.2)[2400:].any()


def test_the_metronome_keeps_time_marks_the_bar_and_follows_a_tap():
    stage = Stage({}, block=97)
    stage.arrange(bpm=200, beats=3)
    sound = stage.play(absent, 2)
    beats_s = onsets_s(sound)
    assert np.diff(beats_s) == pytest.approx([0.3] * 6, abs=1e-4)
    clicks = [sound[round(s * RATE_HZ) :][:2000] for s in beats_s]
    higher = [np.abs(np.fft.rfft(click)).argmax() * 24 > 1400 for click in clicks]
    assert higher == [True, False, False, True, False, False, True]
    assert np.abs(clicks[0]).max() == pytest.approx(np.abs(clicks[3]).max(), rel=0.01)
    stage.arrange(Beat(1), bpm=150)
    assert onsets_s(stage.play(absent, 0.6)) == pytest.approx([0.003, 0.403], abs=0.004)


def test_a_backing_track_keeps_its_sides_and_ends_or_repeats():
    stage = Stage({}, stereo=True, track=TRACK)
    stage.arrange(WHOLE_TRACK)
    left, right = stage.play(absent, 0.45)[2400:].T
    assert (pitches_hz(left), pitches_hz(right)) == ({300}, {500})
    assert np.abs(left).max() == pytest.approx(CEILING / 2, rel=0.01)
    assert not stage.play(absent, 0.2)[4800:].any()
    assert stage.along.along.track_s is None
    stage.renderer.configure(settings_with(PREVIEW | {"backing.repeat": True}))
    stage.arrange(WHOLE_TRACK)
    house, earpiece = stage.play(absent, 1.2)[-24000:].T
    assert pitches_hz(house) == {300, 500}
    assert not earpiece.any()


def test_the_note_comes_back_slowly_when_the_track_ends():
    stage = Stage({}, track=np.zeros_like(TRACK))
    stage.arrange(WHOLE_TRACK)
    peaks = np.abs(stage.play(holding(), 2.8)[19200:]).reshape(-1, 4800).max(axis=1) / CEILING
    assert peaks[[0, -1]] == pytest.approx([0.5, 1], rel=0.01)
    assert np.diff(20 * np.log10(peaks)).max() < 0.5


def test_cues_the_metronome_and_an_exercise_go_only_to_the_earpiece():
    for start in (
        lambda stage: stage.renderer.cue(Cue.CONFIRMED),
        lambda stage: stage.arrange(bpm=120),
        lambda stage: stage.arrange(Prompt(((300, 0.3),)), exercising=True),
    ):
        start(stage := Stage(PREVIEW, stereo=True))
        house, earpiece = stage.play(holding(), 0.6).T
        alone = Stage(PREVIEW).play(holding(), 0.6).T
        assert house == pytest.approx(alone[0], abs=1e-7)  # not even ducked
        preview_level = CEILING * 10 ** (-18 / 20)
        assert 0.2 * preview_level < np.abs(earpiece - alone[1]).max()
        assert np.abs(earpiece).max() <= preview_level * (1 + 1e-6)


@pytest.mark.parametrize("earpiece", [False, True])
def test_mute_silences_all_that_the_audience_hears_and_nothing_in_the_earpiece(earpiece):
    stage = with_loop(stereo=True, track=TRACK)
    stage.renderer.configure(settings_with({"tuning.preview": earpiece}))
    stage.arrange(WHOLE_TRACK, drone=(0, True), bpm=300)
    stage.play(holding(1200), 0.1)
    stage.renderer.mute(True)
    house, second = stage.play(holding(1200), 0.5)[2880:].T
    assert not house.any()
    assert second.any() == earpiece
    if earpiece:
        assert 880 in pitches_hz(second)
        assert np.abs(second).max() > 1.5 * np.median(np.abs(second).reshape(-1, 480).max(axis=1))
