"""The set list's order, its count, and saving a sound as a preset."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.commands import AnnounceSong, ChoosePreset, ChooseSong, PreviousPreset, ShiftOctave
from appliance.errors import ThereminError
from appliance.service.supervisor.command_handler import CommandHandler
from appliance.service.supervisor.record_process import Recorder
from appliance.service.supervisor.saved_state import SavedState
from appliance.service.supervisor.set_list import SetList
from appliance.service.supervisor.settings_reload import SettingsReloader
from appliance.settings.editing.own_presets import save_preset
from appliance.settings.file.source import Source
from appliance.sound.cues import Cue
from appliance.storage.atomic import write_durably
from appliance.storage.paths import app_paths

NEXT, BACK = ChoosePreset(), PreviousPreset()


class Player:
    """The supervisor's handler on a real settings file and real stored state."""

    def __init__(self, text=None):
        if text is not None:
            write_durably(app_paths().config, text.encode())
        self.saved = SavedState(app_paths())
        self.reloader = SettingsReloader(Source(), self.saved, as_service=True)
        recorder = Recorder(app_paths().takes)
        self.handler = CommandHandler(self.saved, self.reloader, recorder, None, None, None)

    def go(self, *commands):
        for command in commands:
            self.handler.apply(command)
        return self.handler.song, self.handler.preset

    def reload(self):
        for _ in range(3):
            self.reloader.tick(self.handler.preset)

    def tones(self):
        return [cue for cue, _ in (self.handler.count.tick() for _ in range(100)) if cue]


def test_a_preset_may_come_twice_and_the_place_outlasts_a_restart():
    player = Player("stage.set_list = ['Cello', 'lead', 'cello', 'bass']")
    assert player.go() == (None, "default")
    assert [player.go(NEXT) for _ in range(3)] == [(1, "cello"), (2, "lead"), (3, "cello")]
    player.saved.save()
    player = Player()
    assert [player.go(step) for step in (NEXT, NEXT, BACK)] == [
        (4, "bass"),
        (1, "cello"),
        (4, "bass"),
    ]


def test_the_set_goes_on_after_a_preset_outside_it_and_after_a_new_order():
    player = Player("stage.set_list = ['cello', 'lead', 'bass']")
    assert player.go(ChooseSong(2), ChoosePreset("saucer")) == (None, "saucer")
    assert player.go(BACK) == (2, "lead")
    assert player.go(ChoosePreset("saucer"), NEXT) == (3, "bass")
    write_durably(app_paths().config, b"stage.set_list = ['bass', 'cello', 'lead']")
    player.reload()
    assert [player.go(), player.go(NEXT)] == [(1, "bass"), (2, "cello")]


def test_an_unknown_preset_is_named_and_skipped_and_keeps_its_number(theremin):
    player = Player("stage.set_list = ['lead', 'celo', 'bass']")
    assert player.go(NEXT, NEXT) == (3, "bass")
    for number, message in (2, "Song 2 .* Did you mean cello"), (4, "has 1 to 3"), (0, "no song 0"):
        with pytest.raises(ThereminError, match=message):
            player.go(ChooseSong(number))
    assert player.go() == (3, "bass")
    assert "Song 2 of stage.set_list is skipped" in theremin("config", "check").out
    assert "2  celo (no such preset)" in theremin("preset").out
    assert "no preset 'a b'" in theremin("config", "set", "stage.set_list", "a", "b").err
    with pytest.raises(ThereminError, match="No song can be played"):
        Player().go(NEXT)


PRESETS = Source().parse("").presets


@given(st.lists(st.sampled_from(["cello", "lead", "gone"]), min_size=1, max_size=8))
def test_next_visits_every_playable_song_in_order_and_previous_undoes_it(names):
    songs = SetList({**PRESETS, "default": Source(None, (f"stage.set_list={names}",)).settings()})
    preset, last = "default", 0
    for wanted in (number for number, name in enumerate(names, 1) if name != "gone"):
        assert songs.beside(preset, last, 1) == wanted
        preset = songs.preset_of(wanted)
        assert not last or songs.beside(preset, wanted, -1) == last
        last = wanted


@pytest.mark.parametrize(
    "typed",
    ["cello, My Song", "[cello, My Song,]", '[\n"cello", # slow\n" My Song"]', "'cello,My Song'"],
)
def test_the_list_is_read_as_people_type_it(typed):
    presets = Source().parse(f"[stage]\nset_list = {typed}\n").presets
    assert presets["default"].stage.set_list == ("cello", "My Song")


@pytest.mark.parametrize(
    "line", ["stage.set_list = [['a']]", "stage.set_list = ['']", "presets.a.stage.set_list = []"]
)
def test_a_bad_list_is_refused_with_its_line(line):
    with pytest.raises(ThereminError, match=r"line 1: .*stage\.set_list"):
        Source().parse(line)


@pytest.mark.parametrize(
    ("text", "aloud"),
    [("", False), ("tuning.preview = true", True), ("stage.announce = 'always'", True)],
)
def test_the_number_is_counted_out_but_not_to_the_audience(text, aloud):
    player, seven = Player(text), [Cue.HANDS_AWAY, Cue.ARMED, Cue.ARMED]
    player.go(ChooseSong(3), ChooseSong(7))
    assert player.handler.count.tick()[1].replace(".", " ").split() == ["#" * 7, "##", "##"]
    assert player.tones() == seven * aloud
    player.go(AnnounceSong())
    assert player.tones() == seven


def test_a_saved_sound_outlasts_changes_to_the_rest_and_is_not_shifted_twice(theremin):
    player = Player("# mine\n[effects]\ndelay = 0.3\n")
    player.go(ChoosePreset("cello"), ShiftOctave(1))
    sound = player.handler.settings
    save_preset(Source(), "Song 1", sound)
    theremin("config", "set", "effects.delay=0", "tuning.correction=1")
    assert Source().load()["Song 1"] == sound
    for name, message in ("song 1", "--force"), ("cello", "--force"), ("default", "another name"):
        with pytest.raises(ThereminError, match=message):
            save_preset(Source(), name, sound)

    player.reload()
    player.go(ChoosePreset("Song 1"), ShiftOctave(1))
    assert "old file" in save_preset(Source(), "Song 1", player.handler.settings, force=True)[0]
    player.reload()
    assert player.handler.settings.tuning.octave == 2
    assert app_paths().config.read_text().startswith("# mine\n")
