"""A gig on the live path, heard at the sound card. Only the kernel's sequencer is a stand-in."""

import subprocess
from pathlib import Path

import av
import pytest

from appliance.errors import ThereminError
from appliance.service.control.protocol import Subsystem
from appliance.service.supervisor import shutdown
from appliance.settings.file.source import Source
from appliance.storage.paths import app_paths
from appliance.storage.takes import list_takes
from tests.support.audio_analysis import CEILING
from tests.support.paths import FAKES, REPOSITORY
from tests.support.processes import THEREMIN, TIMEOUT_S, until

SET = """
[stage]
set_list = ["opener", "lost", "ballad", "encore"]
film_takes = true
[midi_in]
device = "footctrl"
[midi_in.actions]
"cc 80" = "next song"
"cc 80 hold" = "previous song"
"note 36" = "record"
"note 40" = "loop"
"note 41" = "loop stop"
"note 41 hold" = "loop clear"
"note 42" = "drone D3 fifth"
"note 43" = "metronome 96"
"note 44" = "practice"
[presets.opener]
tuning.octave = 1
[presets.ballad]
tuning.octave = -1
sound.ceiling_db = -18
[presets.encore]
tuning.octave = 2
"""
PRESS, HOLD, RELEASE = "b0507f b05000", "b0507f", "b05000"


@pytest.fixture
def pedals(box, tmp_path_factory):
    pytest.importorskip("alsa_midi")
    from tests.fakes.pedal_board import PedalBoard

    board = PedalBoard(tmp_path_factory.mktemp("pedals") / "cable")
    box.environment["PYTHONPATH"] += f":{FAKES / 'rig/pedals'}"
    box.environment["RIG_PEDALS"] = str(board.cable)
    box.write_settings(SET)
    box.start().until(lambda status: status.midi_in == "FootCtrl MIDI 1")
    return board


def test_a_three_song_set_is_played_and_recorded_by_midi_alone(box, pedals, theremin):
    def hears(song, octaves, level=CEILING):
        box.until(lambda status: status.song == song)
        box.until_sounding(level)
        until(lambda: abs(box.pitch_cents(level) - plain_cents - 1200 * octaves) < 15)

    plain_cents = box.until_sounding()
    assert "Song 2 of stage.set_list is skipped" in box.until_fault(Subsystem.SET_LIST)
    pedals.send("902440 802400")
    until(lambda: any(take.length_s and take.video for take in list_takes(app_paths().takes)))
    pedals.send("b00000 c000")
    hears(1, 1)
    pedals.send(PRESS)
    hears(3, -1, CEILING / 2)
    pedals.send(PRESS)
    hears(4, 2)
    pedals.send(HOLD)
    hears(3, -1, CEILING / 2)
    assert "being recorded" in theremin("takes", "delete", "last").err
    pedals.send(f"{RELEASE} 902440 802400")
    until(lambda: "frames, " in box.log)

    (take,) = list_takes(app_paths().takes)
    assert theremin("takes", "export", "last", "gig.mp4").status == 0
    with av.open("gig.mp4") as film:
        assert (film.streams.video[0].width, len(film.streams.audio)) == (640, 1)
        assert film.duration / av.time_base == pytest.approx(take.length_s, abs=0.1)
    assert theremin("takes", "delete", take.name).out == f"Deleted {take.name}.\n"
    assert not list(app_paths().takes.iterdir())

    pedals.send("902840")
    box.until(lambda status: status.practice.loop == "recording" and status.practice.loop_s > 0.5)
    pedals.send("802800 902840 802800")
    box.until(lambda status: status.practice.loop == "playing")
    box.camera(hands=())
    box.until(lambda status: not status.heard.hands)
    assert abs(box.listener.recorded_after(0.8)[-24_000:]).max() > CEILING / 8  # the loop alone
    pedals.send("902940")
    box.until(lambda status: status.practice.loop == "empty")
    box.until_silent()
    pedals.send("802900 902a40 902b40 902c40")
    along = box.until(lambda status: status.practice.lesson).practice
    assert (along.drone, along.fifth, along.metronome, along.bpm) == ("D3", True, True, 96)


def test_pedals_are_learnt_and_no_flood_or_lost_cable_stops_the_sound(box, pedals, theremin):
    def learn(digits, *words):
        command = [THEREMIN, "midi", "learn", *words]
        process = box.listener.start(command, stderr=subprocess.PIPE, text=True)
        assert "Press the pedal" in process.stderr.readline()
        pedals.send(digits)
        assert process.wait(TIMEOUT_S) == 0

    box.until_sounding()
    learn(f"b00001 {PRESS}", "octave", "up")
    learn("b0517f b05100", "shutdown", "--hold")
    assert box.status().song is None  # the pedal's old action was not carried out
    actions = Source().settings().midi_in.actions
    assert (actions["cc 80"], actions["cc 81 hold"]) == ("octave up", "shutdown")
    assert theremin("preset", "save", "marker").status == 0
    box.until(lambda status: "marker" in status.presets)
    pedals.send(PRESS)
    box.until(lambda status: status.octave_shift == 1)
    assert theremin("preset", "save", "high", "one").status == 0
    assert Source().load()["high one"].tuning.octave == 1

    def flooded(status):
        pedals.send("b00701 f8 e00040" * 2000)
        return any("too fast" in fault.message for fault in status.faults)

    box.until(flooded)
    box.until_sounding()
    box.until(lambda status: len(status.faults) == 1)
    pedals.send("b0517f")  # the cable comes out before this release
    pedals.unplug()
    assert "No MIDI device is named 'footctrl'" in box.until_fault(Subsystem.MIDI_IN)
    assert "Plug it in" in theremin("midi", "learn", "mute").err
    lost_s = box.status().uptime_s
    box.until_sounding()
    pedals.plug()
    box.until(lambda status: status.midi_in == "FootCtrl MIDI 1" and status.uptime_s > lost_s + 3)
    pedals.send("c002")
    box.until(lambda status: status.preset == "ballad")
    assert "Only the box shuts down" not in box.log
    assert "Only the box shuts down" in theremin("action", "shutdown").err

    recorder = box.listener.start([THEREMIN, "record", "mine.wav"])
    box.until(lambda status: str(status.recording).endswith("mine.wav") and list_takes(Path()))
    assert "mine.wav" in theremin("record", "--stop").out
    assert recorder.wait(TIMEOUT_S) == 0
    assert "Nothing is being recorded" in theremin("record", "--stop").err


def test_a_shutdown_that_nothing_takes_up_is_withdrawn(monkeypatch):
    path = app_paths().shutdown_request
    unit = (REPOSITORY / "systemd/theremin-shutdown.path").read_text()
    assert f"\nPathExists={shutdown.BOX.shutdown_request}\n" in unit
    path.parent.mkdir(parents=True)
    with pytest.raises(ThereminError, match="left on"):
        shutdown.ShutdownRequest(app_paths()).make()
    assert not path.exists()

    monkeypatch.setattr(shutdown, "BOX", app_paths())
    request = shutdown.ShutdownRequest(app_paths())
    request.make()
    assert not request.tick(1) and path.exists()
    assert request.tick(shutdown.PATIENCE_S) and not path.exists()
    assert "theremin-shutdown.path" in request.problem
