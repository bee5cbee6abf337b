"""The running service, as its owner meets it: the settings file, commands, and restarts."""

import socket
import stat
from contextlib import ExitStack, suppress

import numpy as np
import pytest
from msgspec import msgpack

from appliance.commands import CancelCalibration
from appliance.errors import ThereminError
from appliance.service.control.client import connected
from appliance.service.control.protocol import MAX_CLIENTS, Subsystem, Watch
from appliance.storage.paths import app_paths
from tests.support.audio_analysis import CEILING
from tests.support.box import SETTINGS
from tests.support.processes import child_of, until

QUIET = "ceiling_db = -24\n[tuning]\noctave = -1\n"


def test_an_edit_is_heard_and_a_bad_edit_is_not_even_after_a_reboot(box):
    note = box.start().until_sounding()
    children = [child_of(box.process, name) for name in ("vision", "audio")]
    began = len(box.listener.recorded())
    with app_paths().config.open("a") as file:  # in place, as nano saves
        file.write(QUIET)
    assert box.until_sounding(CEILING / 4) == pytest.approx(note - 1200, abs=10)
    assert [child_of(box.process, name) for name in ("vision", "audio")] == children
    if not box.status().figures.underruns:
        assert np.abs(np.diff(box.listener.recorded()[began:], 2)).max() < 0.02 * CEILING

    box.write_settings(QUIET + "lowset = 'C3'\n")
    message = box.until_fault(Subsystem.SETTINGS)
    assert all(part in message for part in ("line 7", "lowset", "tuning.lowest"))
    assert box.until_sounding(CEILING / 4) == pytest.approx(note - 1200, abs=10)

    box.pull_the_plug()
    app_paths().config.write_text("")  # as a power cut leaves a file that was not yet synced
    box.until_silent()
    assert box.start().until_sounding(CEILING / 4) == pytest.approx(note - 1200, abs=10)
    assert "is empty" in box.until_fault(Subsystem.SETTINGS)
    box.write_settings("ceiling_db = -12\n")
    assert box.until_sounding() == pytest.approx(note, abs=10)


def test_an_edit_that_names_an_absent_device_leaves_the_old_one_playing(box):
    box.start().until_sounding()
    box.write_settings("[camera]\ndevice = '/dev/video77'\n")
    assert "/dev/video77" in box.until_fault(Subsystem.SETTINGS)
    box.until_sounding()
    app_paths().config.write_text(SETTINGS.replace("pulse", "hw:31"))
    box.until(
        lambda status: any(
            "hw:31" in f.message for f in status.faults if f.part == Subsystem.SETTINGS
        )
    )
    box.until_sounding()
    box.pull_the_plug()
    box.until_silent()
    box.start().until_sounding()


def test_it_chimes_once_and_mute_and_preset_outlast_a_power_cut(box, theremin, refusal):
    box.camera(hands=())
    box.chimed.unlink()
    box.start().until(lambda status: status.state == "ready")
    until(lambda: box.listener.recorded().any())
    assert np.abs(box.listener.recorded_after(1.5)).max() < 0.6 * CEILING

    assert theremin("preset", "Bass").out == "Preset bass.\n"
    assert "bass" in refusal("preset", "no such")
    assert "sudo systemctl stop theremin" in refusal("play")
    box.pull_the_plug()
    began = len(box.listener.recorded_after(0.3))
    box.start().until(lambda status: status.state == "ready")
    assert not box.listener.recorded_after(2.5)[began:].any()

    assert theremin("mute").out == "Muted.\n"
    box.pull_the_plug()
    assert "is not running" in refusal("unmute")
    box.camera(hands=[(0.2, 0.17), (0.62, 0.2)])
    box.start().until(lambda status: status.heard.volume > 0.9)
    assert not box.listener.recorded_after(0.5)[began:].any()
    assert "* bass" in theremin("preset").out
    theremin("unmute")
    until(lambda: box.listener.level() > 0.3 * CEILING)


def test_slow_dead_and_garbled_clients_disturb_nothing(box):
    note = box.start().until_sounding()
    assert stat.S_IMODE(app_paths().socket.stat().st_mode) == 0o600
    rng = np.random.default_rng(0)
    packets = [rng.bytes(size) for size in (1, 9, 300, 100_000)] + [b"\x91" * 16000, b""]
    packets += [msgpack.encode({"type": "Watch", "views_hz": rate}) for rate in (np.nan, 1e-320)]
    packets += [msgpack.encode({"type": "ShiftOctave", "by": 2**63})]
    packets += [msgpack.encode(Watch(np.inf, sound=True))] * (2 * MAX_CLIENTS)
    with ExitStack() as stack:
        for packet in packets:
            client = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
            client.connect(str(app_paths().socket))
            with suppress(ConnectionError):
                client.send(packet)
        box.listener.recorded_after(1)
        assert box.until_sounding() == pytest.approx(note, abs=5)
        assert box.status().last_fault is None
    with connected() as client, pytest.raises(ThereminError, match="Slow down"):
        for _ in range(100_000):
            client.ask(CancelCalibration())
