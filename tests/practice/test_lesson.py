"""Exercises, their scores, and the hints that say why there is no sound."""

import itertools
import math

import pytest

from appliance import commands
from appliance.errors import ThereminError
from appliance.instrument.motion import PlayState
from appliance.practice.exercises import EXERCISES, bars_of, find_exercise
from appliance.practice.hints import Hints
from appliance.practice.lesson import HandSample, Lesson
from appliance.settings.file.presets import BUILT_IN
from appliance.settings.schema.actions import typed_command
from appliance.sound.accompaniment.mixer import Prompt
from appliance.sound.cues import Cue
from tools.bench.tones import settings_with


def taught(name, answer, **tuning):
    """`answer` turns a bar's notes into those that a hand plays, with a vibrato, at 60 fps."""
    settings = settings_with({f"tuning.{key}": value for key, value in tuning.items()})
    lesson, sounds, path = Lesson(find_exercise(name), settings, 100, 0), [], iter(())
    for tick in range(3000):
        times_s = [(6 * tick + frame) / 60 for frame in range(6)]
        samples = [
            HandSample(time_s, (cents or 0) + 20 * math.sin(38 * time_s), cents is not None)
            for time_s, cents in zip(
                times_s, itertools.chain(path, itertools.repeat(None)), strict=False
            )
        ]
        if sound := lesson.advance(times_s[-1], samples, settings):
            sounds.append(sound)
        if isinstance(sound, Prompt):
            notes = [(None, sum(s for _, s in sound.notes) + 0.5), *answer(sound.notes)]
            path = iter([cents for cents, length_s in notes for _ in range(round(60 * length_s))])
        if not lesson.running:
            return lesson.progress, [each for each in sounds if isinstance(each, Cue)], sounds
    raise AssertionError("the lesson never ended")


@pytest.mark.parametrize("name", EXERCISES)
def test_every_exercise_fits_every_preset_and_can_be_played_well(name):
    for preset in BUILT_IN.values():
        assert bars_of(EXERCISES[name], settings_with(preset).tuning)
    progress, cues, _ = taught(name, lambda notes: notes)
    assert (progress.step, len(progress.scores)) == ("finished", progress.bars)
    assert progress.points > 90
    assert set(cues) == {Cue.IN_TUNE}


@pytest.mark.parametrize(("off_cents", "cue", "points"), [(30, Cue.SHARP, 50), (-100, Cue.FLAT, 0)])
def test_the_hands_own_error_is_scored_whatever_the_correction(off_cents, cue, points):
    progress, cues, _ = taught(
        "A4:2 E5:2", lambda notes: [(cents + off_cents, s) for cents, s in notes], correction=1.0
    )
    assert [note.error_cents for note in progress.scores[0].notes] == pytest.approx(
        [off_cents] * 2, abs=1
    )
    assert (cues, progress.points) == ([cue], pytest.approx(points, abs=2))


def test_a_missing_note_is_named_and_playing_every_note_does_not_pay():
    progress, cues, _ = taught("C4 E4 G4", lambda notes: notes[::2])
    assert [note.error_cents is None for note in progress.scores[0].notes] == [False, True, False]
    assert (cues, progress.points) == ([Cue.REFUSED], pytest.approx(67, abs=2))
    progress, *_ = taught("A4:4", lambda _: [(cents, 0.5) for cents in range(-400, 500, 100)])
    assert progress.points < 40


def test_an_answer_that_never_ends_is_scored_and_none_at_all_ends_the_lesson():
    assert taught("A4", lambda _: [(0, 200)])[0].points == 100
    progress, _, sounds = taught("notes", lambda _: [])
    assert (progress.step, progress.points) == ("unanswered", None)
    assert sounds == [sounds[0]] * 3 + [Cue.RESET]


def test_notes_move_by_octaves_into_the_field():
    (bar,) = bars_of(find_exercise("a4, C#5:2"), settings_with(BUILT_IN["bass"]).tuning)
    assert bar == ((-2400, 1), (-2000, 2))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("twinkel", "Did you mean twinkle"),
        ("A4 H4", "'H4' is not a note"),
        ("A4:nan", "not a note"),
        ("A4:0", "not a note"),
        ("C2 C7", "do not fit"),
        ("A4 " * 17, "up to 16 notes"),
    ],
)
def test_a_bad_exercise_is_refused(text, reason):
    with pytest.raises(ThereminError, match=reason):
        bars_of(find_exercise(text), settings_with({}).tuning)


def hinted(*spans):
    """Each span is a state, its seconds, and optionally that it is too dark."""
    hints, ticks = (
        Hints(),
        [(state, bool(dark)) for state, s, *dark in spans for _ in range(round(10 * s))],
    )
    return [cue for n, tick in enumerate(ticks) if (cue := hints.cue(n / 10, *tick))]


def test_each_lasting_reason_for_silence_is_told_once():
    one, close, none = PlayState.PITCH_ONLY, PlayState.TOO_CLOSE, PlayState.NO_HANDS
    assert hinted((none, 5), (one, 1), (close, 1), (PlayState.PLAYING, 5)) == []
    assert hinted((one, 9), (close, 9), (one, 9)) == [Cue.ONE_HAND, Cue.TOO_CLOSE]
    assert hinted((one, 2), (none, 2), (one, 2)) == [Cue.ONE_HAND] * 2
    assert hinted((none, 9, "dark"), (one, 9, "dark")) == [Cue.TOO_DARK]
    assert hinted((PlayState.PLAYING, 1, "dark"), (close, 9), (one, 2)) == [Cue.ONE_HAND]


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("Loop  Undo", commands.Loop("undo")),
        ("drone bb2 Fifth", commands.Drone(None, "Bb2", True)),
        ("drone fifth", commands.Drone(None, None, True)),
        ("drone F#", commands.Drone(None, "F#3", False)),
        ("metronome 96.5", commands.Metronome(None, 96.5)),
        ("backing My Song.mp3", commands.PlayBacking(None, "My Song.mp3")),
        ("practice twinkle", commands.Practise(None, "twinkle")),
        ("drone H", "C1 to C7"),
        ("metronome nan", "30 to 300"),
        ("backing strat", "backing start"),
    ],
)
def test_pedals_and_gestures_can_spell_every_command(action, expected):
    if isinstance(expected, str):
        with pytest.raises(ThereminError, match=expected):
            typed_command(action)
    else:
        assert typed_command(action) == expected
