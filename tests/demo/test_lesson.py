"""The first lesson's tune, the preset that it recommends and the demo agree."""

import re

from appliance.demo.melody import NOTES
from appliance.instrument.tuning import Scale
from appliance.notes import note_cents
from appliance.settings.file.source import Source
from tests.support.paths import REPOSITORY

LESSON = (REPOSITORY / "docs/playing.md").read_text(encoding="utf-8")
TUNE_CENTS = [
    note_cents(f"{letter}4")
    for letter in re.findall("[A-G]", re.search(r"moves by steps: ([A-G ,]+)", LESSON)[1])
]


def test_the_demo_plays_the_lessons_tune():
    assert [note.cents for note in NOTES] == TUNE_CENTS


def test_the_recommended_preset_has_every_note_of_the_tune():
    tuning = Source(preset=re.search(r"`theremin preset ([\w-]+)`", LESSON)[1]).settings().tuning
    scale = Scale(tuning)
    assert [scale.note_cents(scale.nearest(cents)) for cents in TUNE_CENTS] == TUNE_CENTS
    assert note_cents(tuning.lowest) <= min(TUNE_CENTS)
    assert note_cents(tuning.highest) >= max(TUNE_CENTS)
