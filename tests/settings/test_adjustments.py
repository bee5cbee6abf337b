"""Unsaved changes to the sound: what may be adjusted, and how the file wins."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.errors import ThereminError
from appliance.settings.file.adjustments import Adjustments
from appliance.settings.file.keys import KEYS
from appliance.settings.file.source import Source
from appliance.settings.schema import Settings


def saved(text):
    return Source().parse(text).presets["default"]


def test_an_adjustment_gives_what_the_file_would():
    adjustments = Adjustments(Settings())
    adjustments.add({"voice.name": "SAW", "tuning.lowest": "c6", "tuning.highest": "c7"})
    assert adjustments.settings == saved('voice.name="saw"\n[tuning]\nlowest="C6"\nhighest="C7"')


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"sound.ceiling_db": 0}, "only with"),
        ({"tuning.preview_db": 0}, "only with"),
        ({"osc.address": "localhost:9000"}, "only with"),
        ({"tuning.scale": "mine.SCL"}, "A file"),
        ({"voice.name": "saw", "effects.reverb": 2}, "from 0 to 1"),
        ({"voice.name": "saw", "tuning.lowest": "C7"}, "must be above"),
    ],
)
def test_a_refusal_changes_nothing(values, cause):
    adjustments = Adjustments(Settings())
    with pytest.raises(ThereminError, match=cause):
        adjustments.add(values)
    assert (adjustments.settings, adjustments.values) == (Settings(), {})


@given(st.sampled_from(list(KEYS)), st.booleans() | st.integers() | st.floats() | st.text())
def test_nothing_reaches_a_level_a_device_or_an_address(name, value):
    adjustments, plain = Adjustments(Settings()), Settings()
    try:
        adjustments.add({name: value})
    except ThereminError:
        assert not adjustments.values
    for section in "sound", "camera", "vision", "midi", "osc", "panel", "remote":
        assert getattr(adjustments.settings, section) == getattr(plain, section)


def test_the_file_wins_where_it_changes_and_where_it_contradicts():
    adjustments = Adjustments(Settings())
    adjustments.add({"effects.reverb": 0.5, "tuning.lowest": "C5"})
    adjustments.follow(saved("effects.reverb = 0.2"))
    assert adjustments.settings == saved('effects.reverb = 0.2\ntuning.lowest = "C5"')
    adjustments.follow(lower := saved('tuning.highest = "C4"'))
    assert adjustments.settings == lower
