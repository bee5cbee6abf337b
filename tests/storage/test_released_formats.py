"""What each release stored opens whole. Add a folder for a new format, and edit no old one."""

import json
import shutil
import tomllib

import pytest
from msgspec import json as typed_json

from appliance.gestures.store import read_store
from appliance.service.supervisor.saved_state import SavedState
from appliance.settings.file.source import Source
from appliance.storage.paths import app_paths
from tests.support.drawn_gestures import photo, stand
from tests.support.paths import STORED


@pytest.fixture(params=sorted(STORED.iterdir()), ids=lambda p: p.name)
def release(request):
    for folder in (app_paths().config_folder, app_paths().state_folder):
        shutil.copytree(request.param, folder)
    return request.param


def leaves(tree, path=()):
    if not isinstance(tree, dict):
        return {(path, json.dumps(tree))}
    return {leaf for key, inner in tree.items() for leaf in leaves(inner, (*path, key))}


def read_back(value):
    return leaves(json.loads(typed_json.encode(value), parse_int=float))


def test_every_stored_value_is_read(release):
    saved = SavedState(app_paths())
    for name, value in {
        "calibration": saved.calibration.value,
        "choices": saved.choices.value,
        "last-good-settings": saved.last_good.value,
        "gestures": read_store(app_paths().gestures),
    }.items():
        stored = json.loads((release / f"{name}.json").read_text(), parse_int=float)
        assert not leaves(stored["content"]) - read_back(value), name


def test_every_setting_is_read(release):
    written, presets = tomllib.loads((release / "config.toml").read_text()), Source().load()
    for name, values in {**written.pop("presets"), "default": written}.items():
        assert not read_back(values) - read_back(presets[name]), name


def test_a_pose_that_was_taught_is_still_known(release, theremin, tmp_path):
    picture = photo(tmp_path / "pose.png", stand("shaka", 200 + 300j, 60, 0.2))
    assert theremin("gestures", "recognise", picture).out.split("\t")[1].strip() == "call me"
