"""Only a deliberate act makes the box louder, and settings that have played come back."""

import json

import numpy as np
import pytest

from appliance.service.control.protocol import Subsystem
from appliance.settings.editing.backups import MAX_COPIES, SettingsHistory
from appliance.settings.file.source import Source
from appliance.storage.paths import app_paths
from tests.support.audio_analysis import CEILING
from tests.support.box import SETTINGS
from tests.support.paths import STORED
from tests.support.processes import THEREMIN
from tools.bench.clocked_device import RATE_HZ

QUIET = 10 ** (-40 / 20)
OWN = "ceiling_db = -40\n[presets.mine]\ntuning.octave = 1\n"
PLAYED = f"# Mine\n{SETTINGS}{OWN}[presets.night]\nsound.ceiling_db = -50\n"


@pytest.fixture
def config():
    """A file that has played."""
    app_paths().config_folder.mkdir()
    app_paths().config.write_text(PLAYED)
    SettingsHistory(app_paths().config).keep(PLAYED)
    return app_paths().config


def ceiling_db(preset=None):
    return Source(preset=preset).settings().sound.ceiling_db


def test_no_loss_of_the_file_is_heard_and_one_command_brings_it_back(box, theremin):
    box.write_settings(OWN)
    config, whole = app_paths().config, SETTINGS + OWN
    box.start().until_sounding(QUIET)
    for remnant, message in (
        ("\n", "is empty"),
        ("[sound]\n", "stops before its first setting"),
        (SETTINGS, "no longer sets sound.ceiling_db"),
        (f"{SETTINGS}ceiling_db = -4", "in the middle of a line"),
    ):
        config.write_text(remnant)
        box.until(lambda status, told=message: any(told in f.message for f in status.faults))
        box.until_sounding(QUIET)
    config.unlink()
    box.pull_the_plug()
    box.until_silent()
    box.start().until_sounding(QUIET)
    assert "mine" in box.status().presets
    assert "is gone" in box.until_fault(Subsystem.SETTINGS)

    assert theremin("config", "restore").status == 0
    assert config.read_text() == whole
    box.until(lambda status: not status.faults)
    assert np.abs(box.listener.recorded()).max() < 1.05 * QUIET

    # A deliberate rise is slow, even if the card is opened again for it.
    theremin("config", "set", "sound.ceiling_db=-12", "sound.period_frames=1024")
    box.until_sounding()
    heard = np.abs(box.listener.recorded())
    assert np.argmax(heard > 0.9 * CEILING) - np.argmax(heard > 1.1 * QUIET) > RATE_HZ


def test_settings_that_an_earlier_release_played_are_protected_too(box, theremin):
    stored = json.loads((STORED / "0.2.0/last-good-settings.json").read_text())
    stored["content"]["presets"]["default"]["sound"] |= {"ceiling_db": -40, "device": "pulse"}
    (app_paths().state_folder / "last-good-settings.json").write_text(json.dumps(stored))
    app_paths().config.unlink()
    assert "is gone" in box.start().until_fault(Subsystem.SETTINGS)
    assert theremin("config", "restore").status == 0
    assert ceiling_db() == -40


@pytest.mark.parametrize(
    "damaged", ['{"format": 1, "content": {"mu', '{"format": 1, "content": {}}']
)
def test_damaged_choices_do_not_unmute(box, theremin, damaged):
    (app_paths().state_folder / "choices.json").write_text(damaged)
    box.start().until(lambda status: status.sound and status.heard.volume > 0.9)
    assert box.status().muted
    assert not box.listener.recorded_after(0.5).any()
    assert "theremin unmute" in box.until_fault(Subsystem.STORAGE)
    theremin("unmute")
    box.until_sounding()


def test_a_preset_on_the_command_line_lasts_for_that_run(box, theremin):
    command = [THEREMIN, "play"]
    for options, preset in ((["--preset", "arcade"], "arcade"), ([], "default")):
        box.process = box.listener.start([*command, *options], box.environment)
        assert box.until(lambda status: True).preset == preset
        box.process.terminate()
        box.process.wait()
    assert "played" in theremin("config", "history").out


def test_a_file_that_is_cut_anywhere_is_refused_or_no_louder(theremin, config):
    (app_paths().state_folder / "choices.json").write_text(
        '{"format": 1, "content": {"muted": false, "preset": "night"}}'
    )
    accepted = []
    for length in range(len(PLAYED) + 1):
        config.write_text(PLAYED[:length])
        if theremin("config", "check").status == 0:
            accepted.append((ceiling_db(), ceiling_db("night")))
    assert accepted == [(-40, -50)] * 2  # with its last line ending, and without


@pytest.mark.parametrize("remnant", [None, "", "\r\n", "# Mine\n", "\0" * 99, PLAYED[:-2]])
def test_set_goes_on_from_what_played_when_the_file_is_lost(theremin, config, remnant):
    config.unlink()
    if remnant is not None:
        config.write_text(remnant)
    assert "what played last" in theremin("config", "set", "midi.enabled", "true").err
    assert config.read_text() == PLAYED + "\n[midi]\nenabled = true\n"


def test_a_level_that_is_missing_must_be_stated_before_anything_else_changes(
    theremin, refusal, config
):
    config.write_text(SETTINGS)
    for message in ("check", "set tuning.octave 1", "reset sound.device"):
        assert "would rise from -40 to -12 dB" in refusal("config", *message.split())
    assert "would rise" in refusal("play")
    assert theremin("config", "set", "sound.ceiling_db", "-30").status == 0
    assert theremin("config", "check").status == 0


@pytest.mark.parametrize("key", [[], ["sound"], ["sound.ceiling_db"]])
def test_reset_is_deliberate_and_says_that_it_is_louder(theremin, config, key):
    assert "sound.ceiling_db rises to -12 dB" in theremin("config", "reset", *key).out
    assert (theremin("config", "check").status, ceiling_db()) == (0, -12)
    theremin("config", "restore")
    assert config.read_text() == PLAYED


def test_any_version_comes_back_by_its_number(theremin, refusal, config):
    assert "the only settings" in refusal("config", "restore")
    for number in range(MAX_COPIES + 1):
        config.write_text(text := f"{PLAYED}# {number}\n")
        SettingsHistory(config).keep(text)
    assert len(theremin("config", "history").out.splitlines()) == MAX_COPIES
    assert "config.toml.1.bak" in theremin("config", "restore", MAX_COPIES).out
    assert config.read_text() == f"{PLAYED}# 1\n"
    assert "no version 101" in refusal("config", "restore", 101)
    assert "has played yet" in refusal("config", "restore", "--config", "other.toml")


def test_a_preset_that_is_not_chosen_may_be_removed(theremin, config):
    config.write_text(SETTINGS + "ceiling_db = -40\n")
    assert theremin("config", "check").status == 0
