"""The MIDI file, as FluidSynth plays it, against our own WAV. `pytest -s` prints the errors."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

import mido
import numpy as np
import pytest
import soundfile

from appliance.demo.scene import Placing
from appliance.errors import ThereminError
from appliance.media.export import Outputs, write_take
from appliance.pipeline import offline
from appliance.settings.schema import Settings
from appliance.settings.schema.outputs import Midi
from appliance.vision.frame import Frame
from tests.fakes.sequencer import Synth
from tests.support.audio_analysis import WavAnalysis
from tests.support.sine_soundfont import sine_soundfont
from tests.support.stage import Hand, picture
from tests.support.videos import filmed, write_video
from tools.bench.tones import rises

FPS, LENGTH_S, GLIDE_S, SWELL_S = 60, 4.0, (0.8, 2.8), (3.0, 3.9)
GENERAL_MIDI = "/usr/share/sounds/sf2/TimGM6mb.sf2"
WINDOW_S = 0.04
TIMES_S = np.arange(0.6, 3.8, 0.005)


@cache
def events(delay_s):
    """Filmed hands glide up two octaves, and then the volume falls."""

    def frame(time_s):
        place = float(np.interp(time_s, GLIDE_S, (0.46, 0.87)))
        size = float(np.interp(time_s, SWELL_S, (0.19, 0.25)))
        return Frame(time_s, picture([Hand(0.17, size), Hand(place, 0.19)])), 1 / FPS

    frames = (frame(number / FPS) for number in range(round(LENGTH_S * FPS)))
    blank = np.zeros((1, 1, 3), np.uint8)
    return [
        it._replace(frame=Frame(it.frame.time_s, blank)) if isinstance(it, offline.Moment) else it
        for it in offline.play_frames(frames, Settings(), delay_s)
    ]


def write(folder, delay_s=0.0, **midi):
    outputs = Outputs(wav=folder / "ours.wav", midi=folder / "ours.mid")
    write_take(events(delay_s), outputs, Settings(midi=Midi(**midi)), delay_s=delay_s)
    return outputs


def rendered(outputs, soundfont=None):
    if not shutil.which("fluidsynth") or (soundfont and not Path(soundfont).exists()):
        pytest.skip("needs fluidsynth and timgm6mb-soundfont")
    folder = outputs.midi.parent
    if soundfont is None:
        soundfont = folder / "sine.sf2"
        soundfont.write_bytes(sine_soundfont())
    wav = folder / "theirs.wav"
    dry = ["-R", "0", "-C", "0", "-r", "48000", "-O", "float"]
    subprocess.run(["fluidsynth", "-niq", *dry, "-F", wav, soundfont, outputs.midi], check=True)
    samples, rate_hz = soundfile.read(wav)
    soundfile.write(wav, samples[:, 0], rate_hz, "FLOAT")
    return WavAnalysis(outputs.wav), WavAnalysis(wav)


def cents(heard, times_s):
    """From the phase, which is known at each rising zero crossing."""
    rises_s = rises(heard.samples) / heard.rate_hz
    start, end = (np.interp(times_s + it, rises_s, np.arange(len(rises_s))) for it in (0, WINDOW_S))
    return 1200 * np.log2((end - start) / WINDOW_S / 440)


def pitch_errors(outputs, soundfont=None):
    ours, theirs = (cents(heard, TIMES_S) for heard in rendered(outputs, soundfont))
    errors = np.abs(theirs - ours)
    print(f"FluidSynth: median {np.median(errors):.1f}, worst {errors.max():.1f} cents")
    assert np.ptp(ours) > 2400
    return errors


def test_fluidsynth_follows_our_pitch_through_two_octaves(tmp_path):
    assert pitch_errors(write(tmp_path)).max() < 5


def test_a_general_midi_ocarina_plays_the_glide(tmp_path):
    assert np.median(pitch_errors(write(tmp_path, program=80), GENERAL_MIDI)) < 5


@pytest.mark.parametrize(("delay_s", "bend_range"), [(0.0, 24), (0.1, 2), (0.1, 12)])
def test_the_file_holds_our_pitch_at_the_wav_s_time(tmp_path, delay_s, bend_range):
    outputs = write(tmp_path, delay_s, bend_range=bend_range)
    synth, time_s, held = Synth(), 0, np.zeros(round(LENGTH_S * 10_000))
    for message in mido.MidiFile(outputs.midi):
        time_s += message.time
        if not message.is_meta:
            synth.hear(message)
            held[round(time_s * 10_000) :] = 100 * (synth.pitches().get(1, 0) - 69)
    filed = [held[round(it * 10_000) : round((it + WINDOW_S) * 10_000)].mean() for it in TIMES_S]
    worst = np.abs(filed - cents(WavAnalysis(outputs.wav), TIMES_S)).max()
    print(f"The file itself, range {bend_range}, delay {delay_s}: worst {worst:.1f} cents")
    assert worst < 3


def test_fluidsynth_follows_our_amplitude(tmp_path):
    ours, theirs = rendered(write(tmp_path))
    times_s = np.arange(0.6, 3.9, 0.1)
    ours_db, theirs_db = (
        20 * np.log10([heard.peak(it, it + 0.02) for it in times_s]) for heard in (ours, theirs)
    )
    print(f"{np.ptp(ours_db):.1f} dB followed within {np.ptp(theirs_db - ours_db):.2f} dB")
    assert np.ptp(ours_db) > 12
    assert np.ptp(theirs_db - ours_db) < 1


def test_the_file_lasts_as_long_as_the_wav_and_ends_its_note(tmp_path):
    file, synth = mido.MidiFile(write(tmp_path, 0.1, channel=4).midi), Synth()
    for message in file:
        if not message.is_meta:
            synth.hear(message)
    assert file.length == pytest.approx(LENGTH_S, abs=0.001)
    assert {message.channel for message in synth.messages} == {3}
    assert "note_on" in {message.type for message in synth.messages}
    assert not synth.notes


def test_the_same_video_gives_the_same_file(tmp_path):
    first = write(tmp_path).midi.read_bytes()
    assert write(tmp_path).midi.read_bytes() == first


def test_a_failed_take_leaves_no_file(tmp_path):
    def broken():
        yield from events(0.0)[:100]
        raise ThereminError("The video is damaged.")

    with pytest.raises(ThereminError):
        write_take(broken(), Outputs(midi=tmp_path / "a.mid"), Settings())
    assert not list(tmp_path.iterdir())


def test_the_command_writes_midi_beside_a_preview_and_an_overlay(theremin, tmp_path):
    clip = write_video(tmp_path / "a.mp4", filmed(lambda _: Placing(0.75, 0.19), 0.5))
    files = ("--midi", "a.mid", "--wav", "a.wav", "--overlay", "b.mp4")
    status, _, err = theremin("play", clip, *files, "--set", "tuning.preview=true")
    assert (status, err) == (0, "")
    assert soundfile.info("a.wav").channels == 2
    assert [it.note for it in mido.MidiFile("a.mid") if it.type.startswith("note")] == [69, 69]
