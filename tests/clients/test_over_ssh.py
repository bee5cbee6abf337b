"""`status`, `snapshot` and `doctor`, and all the clients against the real service."""

import grp
import json
import os
import re
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
import soundfile
from msgspec.structs import replace

from appliance.clients.doctor import host, probes
from appliance.clients.doctor.findings import Severity
from appliance.devices import board
from appliance.devices.audio.mixer import MixerReading
from appliance.media.annotate import PITCH_BGR
from appliance.service.control.protocol import Fault, Figures, Gesture, Subsystem
from appliance.service.supervisor.mixer_manager import MUTED
from appliance.storage.paths import BOX, app_paths
from tests.fakes.control_socket import PLAYING, scripted, status, view
from tests.support.audio_capture import cents_of_cycles
from tests.support.paths import REPOSITORY
from tests.support.videos import noise, write_video

UNPLUGGED = Fault(Subsystem.CAMERA, "The camera has gone.\nPlug it in.", time.time() - 600)
LATER = status(uptime_s=103.0)


@pytest.fixture(autouse=True)
def a_cool_pi_with_no_devices(tmp_path_factory, monkeypatch):
    """Returns a function that sets the throttling bits which the firmware reports."""
    folder = tmp_path_factory.mktemp("pi")
    (folder / "temp").write_text("51540\n")
    monkeypatch.setattr(board, "THERMAL", folder / "temp")
    monkeypatch.setattr(host, "DEV", folder)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")

    def report(bits):
        (folder / "vcgencmd").write_text(f"#!/bin/sh\necho throttled={bits:#x}\n")
        (folder / "vcgencmd").chmod(0o755)

    report(0)
    return report


def problems(out):
    return {line[8:22].strip(): line[22:] for line in out.splitlines() if line[:7] == "PROBLEM"}


def test_the_clients_agree_with_what_the_real_service_plays(box, theremin):
    cents = box.start().until_sounding()
    told = json.loads(theremin("status", "--json").out)
    assert 1200 * np.log2(told["heard"]["pitch_hz"] / 440) == pytest.approx(cents, abs=15)

    assert theremin("snapshot", "a.png").status == 0
    assert (cv2.imread("a.png") == PITCH_BGR).all(axis=2).sum() > 300

    assert theremin("record", "a.wav", "--video", "a.mkv", "--seconds", 1.5).status == 0
    box.process.terminate()
    assert theremin("play", "a.mkv", "--wav", "replayed.wav").status == 0
    for name in ("a.wav", "replayed.wav"):
        heard = cents_of_cycles(soundfile.read(name)[0], 0.05)
        assert np.median(heard) == pytest.approx(cents, abs=15)


@pytest.mark.parametrize("words", ["status", "monitor", "snapshot a.png", "record a.wav"])
def test_with_nothing_running_a_client_says_how_to_start(refusal, words):
    assert "is not running. Start `theremin play`" in refusal(*words.split())


def test_status_gives_faults_and_the_boards_health(theremin, a_cool_pi_with_no_devices):
    a_cool_pi_with_no_devices(0x50001)
    with scripted(status(state="fault", camera=None, faults=(UNPLUGGED,), last_fault=UNPLUGGED)):
        out = theremin("status").out
    assert re.search(r"camera, \d+ min ago: The camera has gone. Plug it in.", out)
    assert "52 C, under-voltage now, throttled earlier" in out


def test_the_json_has_the_documented_fields(theremin):
    status_code, out, _ = theremin("status", "--json")
    assert (status_code, json.loads(out)["running"]) == (1, False)
    gesture = Gesture(1, "fist", b"outline")
    with scripted(status(gesture=gesture, figures=Figures(fps=float("nan")))):
        told = json.loads(theremin("status", "--json").out)
    assert (told["running"], told["temperature_c"], told["figures"]["fps"]) == (True, 51.54, None)
    assert "example" not in told["gesture"]
    manual = (REPOSITORY / "docs/ssh.md").read_text(encoding="utf-8")
    fields = [*told, *told["heard"], *told["figures"], *told["gesture"], *told["throttling"]]
    assert [field for field in fields if f"`{field}`" not in manual] == []


def test_set_says_when_the_playing_preset_hides_the_change(theremin):
    with scripted(status(preset="bass")):
        assert "presets.bass.tuning.lowest" in theremin("config", "set", "tuning.lowest", "C3").err
        assert theremin("config", "set", "sound.ceiling_db", "-20").err == ""


def test_a_snapshot_without_a_camera_gives_its_fault(refusal):
    with scripted(status(camera=None, faults=(UNPLUGGED,))):
        assert "Plug it in" in refusal("snapshot", "a.png")
    with scripted(PLAYING, status(uptime_s=200.0)):
        assert "sends no picture" in refusal("snapshot", "a.png")
        assert "in .png" in refusal("snapshot", "a.jpg")


def test_doctor_passes_a_healthy_instrument(theremin):
    with scripted(PLAYING, view(0), LATER):
        status_code, out, _ = theremin("doctor")
    assert (status_code, problems(out)) == (0, {})
    assert "level 128 of 255" in out


def test_doctor_gives_each_hint_and_nothing_private(theremin, a_cool_pi_with_no_devices):
    a_cool_pi_with_no_devices(0x10000)
    app_paths().config_folder.mkdir()
    app_paths().config.write_text(
        "osc.address = 'anna.local:9000'\nvision.model = '/home/anna/m.x'"
    )
    app_paths().calibration.parent.mkdir()
    app_paths().calibration.write_text("{")
    faults = (Fault(Subsystem.OUTPUTS, "Cannot find anna.local. Check its name.", 0),)
    figures = Figures(fps=12, dropped_per_s=100, underruns=3)
    dark = view(0, np.full((480, 640, 3), 6, np.uint8))
    with scripted(PLAYING, dark, status(uptime_s=103.0, figures=figures, faults=faults)):
        status_code, out, _ = theremin("doctor")
    hints = {
        "frame rate": "close other programs",
        "light": "aim a lamp",
        "underruns": "raise sound.period_frames",
        "outputs": "Cannot find HOST.",
        "runtime": "Cannot read the model '~/m.x'",
        "stored state": "Calibrate again",
        "power, heat": "power supply",
    }
    assert status_code == 1
    assert problems(out).keys() == hints.keys()
    assert all(hints[subject] in text for subject, text in problems(out).items())
    assert "anna" not in out


def test_doctor_opens_the_devices_itself_despite_a_bad_file(theremin):
    Path("bad.toml").write_text("[camera]\nmiror = true")
    write_video("dim.mp4", noise(6) // 32, 10)
    devices = "--set", "camera.device=dim.mp4", "--set", "sound.device=absent"
    found = problems(theremin("doctor", "--config", "bad.toml", *devices).out)
    assert found.keys() == {"frame rate", "light", "sound", "settings"}
    assert "line 2" in found["settings"]


def test_doctor_names_the_group_that_the_service_lacks(monkeypatch):
    node = host.DEV / "video0"
    node.touch()
    node.chmod(0o660)
    if os.getuid() == 0:
        os.chown(node, 0, grp.getgrnam("video").gr_gid)
    monkeypatch.setattr(host, "app_paths", lambda: BOX)
    monkeypatch.setattr(host, "NAME", "nobody")
    assert f"sudo usermod -aG {node.group()} nobody" in host.permissions().message
    node.chmod(0o666)
    assert host.permissions().message == "1 of 1 device files may be opened"


def test_doctor_gives_up_on_a_device_that_hangs(theremin, monkeypatch):
    os.mkfifo("model")
    monkeypatch.setattr(probes, "TIMEOUT_S", 1)
    with scripted(PLAYING, view(0), LATER):
        assert "hung" in problems(theremin("doctor", "--set", "vision.model=model").out)["runtime"]


def test_status_and_doctor_give_the_cards_own_level(theremin):
    with scripted(
        quiet := status(mixer=MixerReading(-20, False)), view(0), replace(quiet, uptime_s=103.0)
    ):
        assert "-20 dB, not muted" in theremin("status").out
        assert json.loads(theremin("status", "--json").out)["mixer"]["level_db"] == -20
        assert re.search("note +mixer +-20 dB.*sound.card_level_db", theremin("doctor").out)
    faults = (Fault(Subsystem.SOUND, MUTED, 0),)
    with scripted(
        PLAYING, view(0), status(uptime_s=103.0, mixer=MixerReading(0, True), faults=faults)
    ):
        assert problems(theremin("doctor").out).keys() == {"mixer"}


def test_doctor_notes_a_slow_governor_only_under_the_service(monkeypatch, tmp_path):
    monkeypatch.setattr(board, "CPUFREQ", tmp_path)
    assert host.governor(service_runs=True).severity == Severity.OK
    (tmp_path / "policy0").mkdir()
    for name, severity in ("performance", Severity.OK), ("ondemand", Severity.NOTE):
        (tmp_path / "policy0/scaling_governor").write_text(f"{name}\n")
        assert host.governor(service_runs=True).severity == severity
        assert host.governor(service_runs=False) == (Severity.OK, "CPU governor", name)


def test_doctor_notes_a_board_that_is_short_of_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(board, "MEMINFO", tmp_path / "meminfo")
    board.MEMINFO.write_text("MemTotal:  427000 kB\nMemAvailable:  20000 kB\nCmaTotal: 262144 kB\n")
    assert host.memory().message.startswith("Only 20 of 437 MB available, and 268 MB reserved")
