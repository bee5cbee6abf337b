"""The field's notes, and their correction toward a scale."""

import math

import msgspec
import numpy as np
import pytest

from appliance.instrument.controls import Controls
from appliance.instrument.motion import Kinematics, Motion, PlayState
from appliance.instrument.note_choice import NoteChooser
from appliance.instrument.readout import edge_names, readout
from appliance.settings.schema.scales import SCALES
from tools.bench.tones import holding, moving, pitch_track, settings_with, steady, vibrato_kept

HARD = {"tuning.correction": 1.0}


def tuned(**keys):
    return {f"tuning.{key}": value for key, value in keys.items()}


def followed(changes, place, length_s, step_s=0.001):
    """The pitch at the end of each step, with a motion at its start."""
    settings, chooser = settings_with(changes), NoteChooser()
    controls, script, pitches = Controls(settings), moving(place), []
    for now_s in np.arange(round(length_s / step_s)) * step_s:
        controls.accept(chooser.with_target(script(now_s), settings.tuning), now_s)
        pitches.append(controls.at(now_s, now_s, [step_s]).pitches_cents[-1])
    return np.array(pitches)


@pytest.mark.parametrize(
    ("changes", "place", "cents"),
    [
        (tuned(lowest="C1", highest="C8"), -1200, -4500),
        (tuned(lowest="C1", highest="C8"), 1200, 3900),
        (tuned(lowest="C1", highest="C8"), 1500, 3900),
        (tuned(lowest=110.0, highest="A4"), 0, -1200),
        (tuned(octave=-2), 1800, -600),
        (tuned(reference_hz=415.0), 0, 1200 * math.log2(415 / 440)),
        (tuned(linearity=1.0), 0, 360),
        (tuned(linearity=1.0), 1300, 1240),
        (tuned(linearity=-1.0), -1200, -1200),
        (HARD, 49, 0),
        (HARD, 51, 100),
        (tuned(correction=0.5), 40, 20),
        (HARD | tuned(scale="major", key="Eb"), 30, 100),
        (HARD | tuned(scale="Minor Pentatonic", key="a"), 170, 300),
        (HARD | tuned(reference_hz=432.0), 330, 300 + 1200 * math.log2(432 / 440)),
        (HARD | tuned(scale=[7, 3.5, 12], key="A"), -800, -850),
        (HARD | tuned(scale=[0], scale_period=7.0, octave=1), -200, 1000),
        (HARD | tuned(scale=[1], lowest="C7", highest="C8"), 1200, 2800),
    ],
)
def test_the_note_is_heard_and_read_out_where_the_settings_put_it(changes, place, cents):
    assert pitch_track(steady(changes, place)).mean() == pytest.approx(cents, abs=0.1)
    read_hz = readout(holding(place)(0), settings_with(changes)).pitch_hz
    assert 1200 * math.log2(read_hz / 440) == pytest.approx(cents, abs=1e-6)


def test_every_named_scale_sounds_its_own_notes_and_no_other():
    assert len(set(SCALES.values())) == len(SCALES) >= 22
    for name, degrees in SCALES.items():
        settings = settings_with(HARD | tuned(scale=name, key="A"))
        heard_hz = {readout(holding(p)(0), settings).pitch_hz for p in range(0, 1200, 20)} - {880}
        assert sorted(heard_hz) == pytest.approx([440 * 2 ** (d / 12) for d in degrees]), name


@pytest.mark.parametrize(("depth_cents", "rate_hz"), [(10, 8), (30, 6), (60, 5)])
def test_half_correction_keeps_a_vibrato(depth_cents, rate_hz):
    assert 0.9 < vibrato_kept(0.5, depth_cents, rate_hz) < 1.05


def test_half_correction_moves_a_vibratos_centre():
    pitches = followed(tuned(correction=0.5), lambda t: 30 + 50 * math.sin(math.tau * 6 * t), 1.5)
    assert pitches[-500:].mean() == pytest.approx(15, abs=1)


def test_a_leap_that_lands_in_tune_is_left_in_tune():
    pitches = followed(tuned(correction=0.6), lambda t: 250 + 250 * math.tanh((t - 0.3) / 0.03), 1)
    assert np.abs(pitches[400:] - 500).max() < 5


@pytest.mark.parametrize(("depth_cents", "rate_hz"), [(2, 31), (12, 1), (45, 6)])
def test_hard_correction_does_not_chatter_at_a_boundary(depth_cents, rate_hz):
    pitches = followed(HARD, lambda t: 50 + depth_cents * math.sin(math.tau * rate_hz * t), 2)
    assert np.ptp(pitches[300:]) < 1


def test_correction_depends_on_time_and_not_on_the_block():
    def place(t):
        return 200 * math.tanh((t - 0.5) / 0.1) + 20 + 25 * math.sin(36 * t)

    fine, coarse = (followed(tuned(correction=0.5), place, 1.2, s) for s in (0.0005, 0.004))
    assert np.abs(fine[7::8] - coarse).max() < 3


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (tuned(lowest="C0", highest="C#7"), "at most 7 octaves"),
        (tuned(lowest="A5"), "must be above tuning.lowest"),
        (tuned(lowest="H2"), "tuning.lowest .* from C0 to C8"),
        (tuned(highest=math.nan), "tuning.highest"),
        (tuned(lowest=0.0), "tuning.lowest"),
        (tuned(key="C4"), "tuning.key .* without its octave"),
        (tuned(scale="mayor"), "one of chromatic, major, .*fifths"),
        (tuned(scale=[]), "tuning.scale must list"),
        (tuned(scale=[0, 200, 400]), "semitones, each from 0 to"),
        (tuned(scale=[0, math.nan]), "tuning.scale must list"),
    ],
)
def test_a_tuning_that_cannot_be_played_is_refused(changes, message):
    with pytest.raises(msgspec.ValidationError, match=message):
        settings_with(changes)


def test_the_readout_has_a_message_for_every_state_and_names_for_the_edges():
    settings = settings_with(tuned(lowest="Bb2", highest="F#5", octave=1, preview=True))
    assert edge_names(settings) == ("Bb3", "F#6")
    read = {
        s: readout(Motion(0, 0, s, Kinematics(-1200), Kinematics(1)), settings) for s in PlayState
    }
    assert read[PlayState.PLAYING].message == "Bb3 +0"
    assert all("hand" in read[s].message for s in PlayState if s != PlayState.PLAYING)
    assert read[PlayState.PITCH_ONLY][:2] == (read[PlayState.PLAYING].pitch_hz, 0)
