"""Command lines as people mistype them."""

import subprocess
import sys
from pathlib import Path

import pytest

from appliance.storage.paths import app_paths


@pytest.mark.parametrize(
    ("words", "listed"), [((), "demo"), (("config",), "sample"), (("gestures",), "teach")]
)
def test_a_group_alone_lists_its_commands(theremin, words, listed):
    status, out, err = theremin(*words)
    assert (status, err) == (0, "")
    assert f"\n  {listed} " in out


@pytest.mark.parametrize(("typed", "meant"), [("stauts", "status"), ("Presets", "preset")])
def test_a_misspelt_command_is_told_its_name(refusal, typed, meant):
    assert f"Did you mean {meant}?" in refusal(typed)


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("midi.device UM-ONE --preset cello", "No such option '--preset'"),
        ("midi.device UM-ONE midi.enabled true", "KEY=VALUE KEY=VALUE"),
        ("midi.device=UM-ONE midi.enabled true", "KEY=VALUE KEY=VALUE"),
        ("midi.device UM-ONE midi.enabled=true", "KEY=VALUE KEY=VALUE"),
    ],
)
def test_the_rest_of_a_command_line_is_not_taken_for_text(refusal, words, hint):
    assert hint in refusal("config", "set", *words.split())
    assert not app_paths().config.exists()


def test_a_text_needs_no_quotes(theremin):
    theremin("config", "set", "midi.device", "Midi", "Through")
    assert theremin("config", "get", "midi.device").out == "Midi Through\n"


def test_changing_one_key_of_a_built_in_preset_keeps_its_others(theremin):
    before = theremin("config", "show", "--preset", "first-steps").out
    theremin("config", "set", "presets.First-Steps.tuning.correction", "0.5")
    theremin("config", "set", "presets.first-steps.voice.name", "saw")
    wanted = before.replace("correction = 0.8", "correction = 0.5").replace("triangle", "saw")
    assert theremin("config", "show", "--preset", "first-steps").out == wanted != before
    theremin("config", "reset", "presets.first-steps")
    assert theremin("config", "show", "--preset", "first-steps").out == before


def test_a_picture_is_not_taken_for_a_forgotten_name(refusal):
    for name in ("a.jpg", "b.jpg"):
        Path(name).write_bytes(b"any")
    assert "NAME before it" in refusal("gestures", "teach", "a.jpg", "b.jpg")


def test_gestures_can_be_exported_while_the_settings_are_broken(refusal):
    app_paths().config_folder.mkdir()
    app_paths().config.write_text("[tuning")
    assert "holds no gestures" in refusal("gestures", "export", "mine.json")


def test_output_sent_to_a_full_disk_is_refused_in_a_line():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "appliance", "config", "sample"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "disk is full" in done.stderr
