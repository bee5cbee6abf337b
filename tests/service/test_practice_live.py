"""Practising on the running service, as heard from its sound card."""

import numpy as np
import pytest
import soundfile

from appliance.commands import Adjust, TapTempo
from appliance.service.control.client import connected
from appliance.service.control.protocol import Subsystem
from appliance.storage.paths import app_paths
from tests.support.box import NOTE
from tests.support.processes import until


def until_heard(box, pitch_hz):
    def strongest_hz():
        sound = box.listener.recorded()[-12000:]
        return np.abs(np.fft.rfft(sound * np.hanning(len(sound)))).argmax() * 4

    until(lambda: box.listener.level() > 0.01 and abs(strongest_hz() - pitch_hz) < 6)


def test_an_evening_of_practice(box, theremin, refusal, tmp_path):
    track = np.sin(np.arange(44100 * 20) * (2 * np.pi * 1000 / 44100))
    soundfile.write("track.flac", np.outer(track, (1, 0.5)), 44100)
    (tmp_path / "notes.mp3").write_text("no sound")
    box.write_settings('[presets.song]\nbacking.file = "song.wav"\n')
    pitch_cents = box.start().until_sounding()

    assert "no backing track" in refusal("backing")
    assert "No such file" in refusal("backing", "absent.wav")
    assert "not a sound file" in refusal("backing", "notes.mp3")
    assert "no loop yet" in refusal("loop", "undo")
    assert "30 to 300" in refusal("metronome", "nan")
    assert "C1 to C7" in refusal("drone", "H")
    theremin("preset", "song")
    box.until(lambda status: any("song.wav" in fault.message for fault in status.faults))
    assert "No such file" in box.until_fault(Subsystem.BACKING)
    box.until_sounding()
    soundfile.write(app_paths().config_folder / "song.wav", track[:44100], 44100)
    mended = box.until(lambda status: status.practice.backing == "stopped")
    assert mended.practice.backing_length_s == pytest.approx(1, abs=0.001)

    with connected() as client:  # the hand cannot move, so the field does
        client.ask(Adjust({"tuning.trim_cents": 100 * round(pitch_cents / 100) - pitch_cents}))
    note = box.until(lambda status: abs(status.heard.off_cents or 99) < 4).heard.message.split()[0]
    theremin("metronome", "300")  # an exercise takes its tempo
    theremin("metronome", "off")
    status, out, err = theremin("practice", f"{note}:0.5")
    assert status == 0, err
    assert int(out.split("Score: ")[1].split()[0]) > 90

    assert theremin("loop").out == "The loop is recording.\n"
    box.until(lambda status: status.practice.loop_s > 0.5)
    theremin("action", "loop")
    box.camera(hands=())
    box.until(lambda status: status.state == "ready")
    box.listener.recorded_after(0.3)
    until_heard(box, 440 * 2 ** (round(pitch_cents / 100) / 12))
    theremin("loop", "clear")
    box.until_silent()

    assert theremin("backing", "track.flac").out == f"Playing {tmp_path / 'track.flac'}.\n"
    until_heard(box, 1000)
    assert "backing" in theremin("status").out
    for name, option, shape in (("mono.wav", (), (9600,)), ("both.wav", ("--stereo",), (9600, 2))):
        theremin("record", name, "--seconds", 0.2, *option)
        assert (take := soundfile.read(name)[0]).shape == shape
    assert take[:, 0].std() == pytest.approx(2 * take[:, 1].std(), rel=0.01)
    assert theremin("action", "backing").out == "The backing track is stopped.\n"
    assert theremin("drone", "a", "--fifth").out == "Drone on A3 and its fifth.\n"
    until_heard(box, 220)
    theremin("action", "drone A fifth")
    box.until_silent()

    with connected() as client:
        assert client.ask(TapTempo()) == "Tap again."
        until(lambda: client.ask(TapTempo()).startswith("Metronome at"), 0.3)
    until(lambda: box.listener.level() > 0.05)
    assert theremin("action", "trim up").out.startswith("Trim")
    theremin("action", "metronome 30")
    box.camera(hands=NOTE[1:])
    until_heard(box, 587)  # the hint for one hand
