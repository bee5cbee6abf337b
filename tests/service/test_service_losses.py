"""The service loses no command, no take in silence, and nothing that explains a failure."""

import os
import signal

import pytest
import soundfile

from appliance.commands import Record
from appliance.service.control.client import connected
from appliance.service.control.protocol import Subsystem
from appliance.service.supervisor.record_process import Recorder
from appliance.sound.cues import Cue
from appliance.storage.atomic import write_durably
from tests.support.paths import FAKES
from tests.support.processes import alive, child_of, children, until

FAULTY = FAKES / "rig/faulty"


def planted(box, **variables):
    box.environment |= variables | {"PYTHONPATH": f"{FAULTY}:{box.environment['PYTHONPATH']}"}
    return box


def test_the_watchdog_is_fed_after_a_hung_child_is_no_longer_wanted(box):
    box.start().until_sounding()
    box.write_settings("[osc]\naddress = '127.0.0.1:9'\n")
    box.until(lambda status: "127.0.0.1" in status.outputs)
    os.kill(outputs := child_of(box.process, "outputs"), signal.SIGSTOP)
    box.write_settings()
    until(lambda: not alive(outputs))
    box.until(lambda status: status.outputs == "off")
    box.notices()
    until(lambda: "WATCHDOG=1" in box.notices())


def test_every_gesture_is_obeyed_however_close_they_come(box, tmp_path):
    box.write_settings(
        "[gestures]\nenabled = true\n[gestures.actions]\none = 'octave up'\nopen = 'mute on'\n"
    )
    planted(box, RIG_GESTURES=str(tmp_path / "made")).start().until_sounding()
    box.process.send_signal(signal.SIGSTOP)  # as when it waits for a slow SD card
    write_durably(tmp_path / "made", b"one one open one four")
    until(lambda: not (tmp_path / "made").exists())
    box.listener.recorded_after(0.5)
    box.process.send_signal(signal.SIGCONT)
    status = box.until(lambda status: status.gesture and status.gesture.name == "four")
    assert (status.octave_shift, status.muted) == (3, True)


def test_settings_larger_than_a_datagram_play_and_are_watched(box, theremin):
    box.start().until_sounding()
    actions = "".join(f"g{n} = 'osc /scene/{n} {'a' * 950}'\n" for n in range(240))
    box.write_settings(f"[presets.big]\n[gestures.actions]\n{actions}")
    box.until(lambda status: "big" in status.presets)
    assert theremin("snapshot", "a.png").status == 0
    box.until_sounding()
    assert box.status().last_fault is None


def test_a_take_that_fails_is_a_fault_until_one_succeeds(box):
    box.start().until_sounding()
    with connected() as client:
        client.ask(Record(True))
        os.kill(child_of(box.process, "recorder"), signal.SIGKILL)
        until(lambda: client.status().faults)
        assert "Killed" in box.until_fault(Subsystem.RECORDING)
        client.ask(Record(True))
        take = box.until(lambda status: not status.faults).recording
        client.ask(Record(False))
    until(lambda: f"Wrote {take}" in box.log)
    assert soundfile.read(take)[0].any()


def test_a_recorder_that_cannot_begin_is_refused_aloud_and_never_confirmed(tmp_path):
    recorder, cues = Recorder(tmp_path), []
    recorder.switch(True)  # no instrument is running
    until(lambda: cues.extend(recorder.tick(0)) or not recorder.take)
    assert cues == [Cue.REFUSED]
    assert "is not running" in recorder.problem


def test_a_crash_loop_leaves_one_whole_traceback_and_what_the_libraries_printed(box):
    planted(box, RIG_TROUBLE="exception").start()
    pids = set()
    until(lambda: pids.update(children(box.process)) or len(pids) > 5)
    assert "no such register" in box.until_fault(Subsystem.CAMERA)
    traceback = box.log.partition("Traceback (most recent call last):")[2]
    for step in ("in _main", "in watch", "in _deep_in_a_driver", "KeyError: 'no such register'"):
        assert step in traceback
    assert "vision: libfake: register aa is busy" in box.log
    assert box.log.count("Traceback") == 1
    assert len(box.log.splitlines()) < 200


@pytest.mark.parametrize(("trouble", "message"), [("segfault", "Segmentation"), ("hang", "froze")])
def test_a_failure_in_c_code_is_logged_with_its_caller(box, trouble, message):
    planted(box, RIG_TROUBLE=trouble).start()
    until(lambda: message in box.log and "in _deep_in_a_driver" in box.log)
    assert "Where the vision process stood" in box.log


def test_the_debug_switch_logs_every_step_without_a_limit(box):
    planted(box, RIG_TROUBLE="exception", THEREMIN_DEBUG="1").start()
    until(lambda: box.log.count("Traceback") > 1)
    assert "register zz is busy" in box.log
    assert f"Started the audio process, pid {child_of(box.process, 'audio')}" in box.log
