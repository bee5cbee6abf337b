"""Whatever fails, the service goes quiet, says why, and plays on when it can."""

import os
import resource
import signal

import pytest

from appliance.service.control.protocol import Subsystem
from appliance.storage.paths import app_paths
from tests.support.processes import child_of, until


def test_a_camera_that_is_absent_at_boot_then_hangs_then_is_unplugged(box):
    box.camera(present=False)
    assert "camera" in box.start().until_fault(Subsystem.CAMERA)
    assert "READY=1" in box.notices()
    box.camera(present=True)
    note = box.until_sounding()
    for failure, mend in (
        ({"hung": True}, {"hung": False}),
        ({"hung": True, "present": False}, {"hung": False, "present": True}),
    ):
        box.camera(**failure)
        box.until_fault(Subsystem.CAMERA)
        box.until_silent()
        box.camera(**mend)
        assert box.until_sounding() == pytest.approx(note, abs=10)
    assert box.status().faults == ()
    assert box.status().last_fault.part == Subsystem.CAMERA


def test_a_card_that_is_absent_at_boot_then_is_unplugged(box):
    box.unplug_card()
    assert "pulse" in box.start().until_fault(Subsystem.SOUND)
    box.plug_card()
    box.until_sounding()
    box.unplug_card()
    box.until_fault(Subsystem.SOUND)
    box.until_silent()
    box.plug_card()
    box.until_sounding()


def test_children_that_are_killed_or_frozen_are_replaced(box):
    box.start().until_sounding()
    for name, part in ("vision", Subsystem.CAMERA), ("audio", Subsystem.SOUND):
        for number, how in (signal.SIGKILL, "stopped (Killed)"), (signal.SIGSTOP, "froze"):
            os.kill(pid := child_of(box.process, name), number)
            until(lambda: f"{part.value}: The {name} process {how}" in box.log)  # noqa: B023
            box.until_sounding()
            assert child_of(box.process, name) != pid


def test_the_watchdog_is_not_fed_while_a_loop_stands_still(box):
    box.start().until_sounding()
    until(lambda: "WATCHDOG=1" in box.notices())
    os.kill(child_of(box.process, "vision"), signal.SIGSTOP)
    box.until(lambda status: status.heard.message == "waiting for the camera")
    assert box.listener.level() == 0
    box.notices()
    until(lambda: "WATCHDOG=1" in box.notices())
    assert "froze" in box.status().last_fault.message


def test_a_full_disk_and_no_gpio_do_not_stop_play(box, theremin):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))

    box.environment["GPIOZERO_PIN_FACTORY"] = "rpigpio"  # not installed
    box.start(preexec_fn=fill_disk).until_sounding()
    assert "buttons" in box.until_fault(Subsystem.PANEL)
    assert "Cannot write" in theremin("mute").out
    box.until_silent()
    assert "Cannot write" in box.until_fault(Subsystem.STORAGE)
    assert not list(app_paths().state_folder.glob("*.*"))

    resource.prlimit(box.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    box.until(lambda status: Subsystem.STORAGE not in [fault.part for fault in status.faults])
    box.pull_the_plug()
    assert box.start().status().muted


def test_a_damaged_calibration_is_named_and_kept_and_the_default_field_plays(box):
    app_paths().calibration.write_text('{"format": 1, "content": {"vi')
    box.start().until_sounding()
    assert f"{app_paths().calibration} is damaged" in box.until_fault(Subsystem.CALIBRATION)
    assert app_paths().calibration.read_text().endswith('{"vi')
