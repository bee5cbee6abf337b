"""Echoes, the ceiling, changes in mid-note, the preview and the cues."""

import itertools

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from appliance.devices.audio.pcm_format import encode
from appliance.instrument.motion import Kinematics, Motion, PlayState
from appliance.media.wav import wav_writer
from appliance.sound.cues import Cue
from appliance.sound.effects.reverb import Reverb
from appliance.sound.voices.wavetables import FIRST_ROWS
from tests.support.audio_analysis import CEILING, click_db
from tools.bench.tones import Stage, absent, holding, moving, pitch_track, settings_with, stray_db

WET = {"effects.delay": 1.0, "effects.delay_ms": 100.0, "effects.feedback": 0.9}
WET |= {"effects.reverb": 1.0, "effects.reverb_s": 12.0}
PREVIEW = {"tuning.preview": True}
SHARE = st.sampled_from([0.0, 1.0]) | st.floats(0, 1)
CHANGES = st.fixed_dictionaries(
    {
        "voice.name": st.sampled_from(["sine", *FIRST_ROWS]),
        "voice.brightness": SHARE,
        "tuning.correction": SHARE,
        "tuning.octave": st.integers(-3, 3),
        "tuning.preview": st.booleans(),
        "tuning.preview_db": st.just(0.0),
        "effects.delay": SHARE,
        "effects.delay_ms": st.sampled_from([40.0, 50.0, 1500.0]),
        "effects.feedback": st.just(0.9),
        "effects.reverb": SHARE,
        "effects.reverb_s": st.floats(0.3, 12),
    }
)


def dead(_time_s):
    return None


def pitch_only(time_s):
    return Motion(time_s, 1 / 120, PlayState.PITCH_ONLY, Kinematics(700), lead_s=0.02)


def test_echoes_come_on_time_and_fall_by_the_feedback():
    stage = Stage({"effects.delay": 0.5, "effects.delay_ms": 500.0, "effects.feedback": 0.4})
    stage.play(absent, 0.1)
    sound = np.concatenate((stage.play(holding(), 0.4), stage.play(absent, 1.1)))
    note, first, second = sound.reshape(3, -1)
    assert np.abs(first - 0.5 * note).max() < 1e-6
    assert np.abs(second).max() == pytest.approx(0.2 * np.abs(note).max(), rel=0.01)


def test_the_reverb_is_dense_and_lasts_as_long_as_it_is_set_to():
    reverb, pieces = Reverb(1.5, 48000, 256), np.eye(1, 256 * 375).reshape(-1, 256)
    response = np.concatenate([reverb.tails(piece)[0] for piece in pieces]).astype(float)
    # In Gaussian noise, 31.7% of the samples lie beyond one deviation. Single echoes give fewer.
    windows = response[4800:48000].reshape(-1, 960)
    assert (np.abs(windows) > windows.std(axis=1, keepdims=True)).mean(axis=1).min() > 0.25
    low = signal.sosfilt(signal.butter(4, 1000, fs=48000, output="sos"), response)
    left_db = 10 * np.log10(np.cumsum(low[::-1] ** 2)[::-1] / np.sum(low**2))
    fall_30_db = np.argmax(left_db < -35) - np.argmax(left_db < -5)
    assert 2 * fall_30_db / 48000 == pytest.approx(1.5, rel=0.1)


def test_the_limiter_holds_a_resonating_delay_under_the_ceiling_without_distortion():
    sound = Stage(WET | {"effects.reverb": 0.0}).play(holding(), 2.5)  # 44 cycles to an echo
    assert 0.95 * CEILING < np.abs(sound).max() <= CEILING * (1 + 1e-6)
    assert stray_db(sound[-9600:], 440, 48000, harmonics=1) < -60


@settings(max_examples=25)
@given(
    st.lists(st.tuples(CHANGES, st.sampled_from([None, *Cue])), min_size=1, max_size=4),
    st.sampled_from([(8000, 4096), (8000, 7), (44100, 97), (48000, 1000), (192000, 4096)]),
)
def test_no_combination_passes_the_ceiling(parts, card):
    stage, script = Stage(WET, *card), moving(lambda time_s: 9000 * time_s % 4000 - 2000)
    blocks = stage.blocks(holding(), 0.35)
    for changes, cue in parts:
        stage.renderer.configure(settings_with(changes))
        if cue:
            stage.renderer.cue(cue)
        blocks += stage.blocks(script, 0.12)
    assert 0.1 * CEILING < np.abs(np.concatenate(blocks, axis=None)).max() <= CEILING * (1 + 1e-6)


@pytest.mark.parametrize("block", [64, 1000])
def test_no_change_of_settings_clicks_on_either_channel_or_in_an_echo(block):
    dark = {"tuning.octave": -2, "voice.brightness": 0.0}  # so that any hiss is a click
    changes = [
        dark | {"voice.name": "classic"},
        dark | WET | {"voice.name": "vocal", "tuning.correction": 1.0},
        WET | PREVIEW | {"effects.delay_ms": 63.0, "effects.reverb_s": 0.3},
        WET | {"effects.delay": 0.0, "effects.feedback": 0.0, "sound.ceiling_db": -40.0},
        dark | PREVIEW | {"voice.name": "triangle", "voice.volume_curve": 4.0},
        WET,
    ]
    stage = Stage({}, block=block)
    blocks = stage.blocks(holding(30, 0.9), 0.35)
    for length_s, change in itertools.product((0.15, 0.011), changes):
        stage.renderer.configure(settings_with(change))
        blocks += stage.blocks(holding(30, 0.9), length_s)
    for muted in (True, False):
        stage.renderer.mute(muted)
        blocks += stage.blocks(holding(30, 0.9), 0.2)
    frames = np.frombuffer(b"".join(encode(b, "FLOAT_LE", 2) for b in blocks), "<f4")
    assert click_db(frames.reshape(-1, 2)) < -66


@pytest.mark.parametrize(("key", "channel"), [("sound.ceiling_db", 0), ("tuning.preview_db", 1)])
def test_a_level_rises_evenly_over_seconds_and_falls_at_once(key, channel):
    def peaks_db(level_db, tenths):
        stage.renderer.configure(settings_with(PREVIEW | {key: level_db}))
        parts = (stage.play(holding(0, 1 - channel), 0.1)[:, channel] for _ in range(tenths))
        return np.array([20 * np.log10(np.abs(part).max()) for part in parts])

    stage = Stage(PREVIEW | {key: -40.0})
    quiet_db = peaks_db(-40.0, 5)[-1]
    rising_db = peaks_db(-12.0, 22) - quiet_db
    assert np.diff(rising_db, prepend=0).max() < 2
    assert rising_db[-1] == pytest.approx(28, abs=0.1)
    assert peaks_db(-40.0, 2)[-1] == pytest.approx(quiet_db, abs=0.1)


def test_a_single_sample_at_a_time_gives_the_same_sound():
    single, whole = (Stage(WET, 8000, block) for block in (1, 64))
    levels = [stage.play(holding(), 0.5)[-800:].std() for stage in (single, whole)]
    assert levels[0] == pytest.approx(levels[1], rel=0.02)


def test_echoes_ring_on_when_the_hands_leave_and_end_in_true_silence():
    stage = Stage(WET | {"effects.feedback": 0.2, "effects.reverb_s": 0.6})
    stage.play(holding(), 0.5)
    tail = stage.play(absent, 2.2)
    assert np.abs(tail[9600:]).max() > 0.01 * CEILING
    end = np.flatnonzero(tail)[-1]
    assert end < 2 * 48000
    assert np.abs(tail[end - 480 :]).max() < 1e-5


@pytest.mark.parametrize(("ending", "within_s"), [("stale", 0.15), ("hush", 0.06), ("mute", 0.06)])
@pytest.mark.parametrize("height", [1.0, 0.15])
def test_everything_fades_and_no_old_echo_comes_back(ending, within_s, height):
    stage = Stage(WET | PREVIEW)
    before = stage.play(holding(height=height), 0.5)
    if ending == "hush":
        stage.renderer.cue(Cue.READY)
        before = np.concatenate((before, stage.play(holding(height=height), 0.1)))
        stage.renderer.fade_out()
    stage.renderer.mute(ending == "mute")
    after = stage.play(holding(height=height) if ending == "mute" else dead, 0.2)
    silenced = slice(1 if ending == "mute" else 2)  # mute leaves the earpiece its preview
    assert not after[round(within_s * 48000) :, silenced].any()
    assert click_db(np.concatenate((before, after))) < -66
    stage.renderer.mute(False)
    assert not stage.play(absent, 0.3)[:, silenced].any()


def test_after_an_underrun_the_note_its_echoes_and_a_cue_rise_from_silence():
    stage = Stage(WET | PREVIEW)
    stage.renderer.cue(Cue.READY)
    stage.play(holding(), 0.4)
    stage.renderer.restart()
    assert click_db(stage.play(holding(), 0.3)) < -66


@pytest.mark.parametrize("script", [holding(700, -0.2), pitch_only])
def test_the_preview_gives_the_pitch_to_the_second_channel_alone(script):
    stage = Stage(PREVIEW | WET | {"voice.name": "saw"})
    main, preview = stage.play(script, 0.3).T
    assert not main.any()
    assert pitch_track(preview[4800:]).mean() == pytest.approx(700, abs=0.1)
    assert preview.max() == pytest.approx(CEILING * 10 ** (-18 / 20), rel=0.01)
    assert not stage.play(holding(), 0.3)[-4800:, 1].any()
    assert not stage.play(absent, 0.1)[:, 1].any()


def test_the_preview_leaves_the_main_sound_as_it_was():
    def played(changes):
        stage = Stage(changes)
        return np.concatenate([stage.play(script, 0.35) for script in (holding(), pitch_only)])

    assert np.abs(played(PREVIEW)[:, 0] - played({})).max() < 1e-6


def test_a_card_and_a_wav_keep_the_preview_on_the_second_channel(tmp_path):
    block = np.array([[0.5, 0.25], [-0.5, -0.25]], np.float32)
    for channels, frame in ((1, [0.5]), (2, [0.5, 0.25]), (4, [0.5, 0.25, 0.5, 0.5])):
        written = np.frombuffer(encode(block, "S16_LE", channels), "<i2") / 32767
        assert written == pytest.approx([*frame, *-np.array(frame)], abs=1e-4)
    mono = block[:, 0]
    for blocks, expected in (
        ((block, mono), np.concatenate((block, np.c_[mono, mono]))),
        ((mono, block), np.tile(mono, 2)),
    ):
        with wav_writer(tmp_path / "a.wav", 8000) as write:
            for samples in blocks:
                write(samples)
        assert soundfile.read(tmp_path / "a.wav")[0] == pytest.approx(expected, abs=1e-6)


def cued(*cues):
    stage = Stage({})
    stage.renderer.mute(True)
    for cue in cues:
        stage.renderer.cue(cue)
    return stage.play(dead, 1.2)


def test_cues_are_short_soft_and_unlike_each_other_even_while_muted():
    pictures = []
    for cue in Cue:
        sound = cued(cue)
        assert 0.2 * CEILING < np.abs(sound).max() < 0.4 * CEILING
        assert click_db(sound) < -80
        assert not sound[48000:].any()
        picture = signal.spectrogram(sound, nperseg=2048, mode="magnitude")[2].ravel()
        pictures.append(picture / np.linalg.norm(picture))
    assert max(a @ b for a, b in itertools.combinations(pictures, 2)) < 0.75


def test_cues_that_come_together_are_both_heard():
    both = np.sum(cued(Cue.ARMED, Cue.LOW_POSE) ** 2)
    assert both == pytest.approx(np.sum(cued(Cue.ARMED) ** 2) + np.sum(cued(Cue.LOW_POSE) ** 2))
