"""The card's own level: what is read, when it is set, and that an owner's is left alone."""

import os
from contextlib import closing, contextmanager

import pytest

from appliance.devices.audio import card_level, mixer, sound_cards
from appliance.devices.audio.mixer import MixerReading, read_mixer
from appliance.devices.audio.sound_mode import SoundMode
from appliance.service.ipc.messages import AudioReport
from appliance.service.supervisor.mixer_manager import EVERY_S, MixerManager
from appliance.service.supervisor.saved_state import SavedState
from appliance.settings.schema.sound import Sound
from appliance.storage.paths import app_paths
from tests.fakes.amixer import FakeMixerCard
from tests.support.processes import until

FRESH, SET_UP = {"Speaker": (-20, True)}, {"Speaker": (-6, True)}
OPEN = AudioReport(None, SoundMode("plughw:CARD=Device", 48000, 2, "S16_LE", 64, 192, 1), True)


@pytest.fixture
def card(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(sound_cards, "ASOUND", tmp_path)
    monkeypatch.setattr(card_level, "DEV_SND", tmp_path)
    monkeypatch.setattr(card_level, "BOOT_ID", tmp_path / "boot_id")
    monkeypatch.setattr(card_level, "SETTLING_S", 0)
    made = FakeMixerCard(tmp_path)
    made.power_on(**FRESH)
    return made


@contextmanager
def service(level_db="auto", on_box=True):
    """From the opening of the card. Gives the manager, and a function that waits on it."""
    saved, sound = SavedState(app_paths()), Sound(card_level_db=level_db)
    with closing(MixerManager(saved, on_box)) as manager:

        def wait(condition):
            until(lambda: manager.tick(EVERY_S, OPEN, sound) or condition(), 0.005)

        wait(lambda: manager.reading or manager.problem)
        yield manager, wait
    saved.save(at_once=True)


def after_a_start(card, *arguments, **options):
    with service(*arguments, **options):
        return card.controls


@pytest.mark.parametrize(
    ("found", "given"),
    [
        (FRESH, SET_UP),
        ({"PCM": (-60, False)}, {"PCM": (-6, True)}),
        ({"PCM": (-20, True), "Speaker": (-21, True)}, {"PCM": (-6, True), "Speaker": (0, True)}),
        (
            {"Headphone": (0, False), "Lineout": (0, False)},
            {"Headphone": (-6, True), "Lineout": (-6, True)},
        ),
        ({"PCM": (None, False)}, {"PCM": (None, True)}),
    ],
)
def test_a_fresh_card_is_set_up_and_again_after_a_power_cut(card, found, given):
    for _ in range(2):
        card.power_on(**found)
        assert after_a_start(card) == given


@pytest.mark.parametrize("own", [(-35, True), (-35, False), (0, True), (-60, True)])
def test_a_card_that_was_set_before_the_install_is_left_alone(card, own):
    card.turn(Speaker=own)
    assert after_a_start(card) == {"Speaker": own}
    card.power_on(**FRESH)
    assert after_a_start(card) == FRESH


def test_an_owner_may_choose_the_very_level_of_a_fresh_card(card):
    with service() as (manager, wait):
        card.turn(**FRESH)
        wait(lambda: manager.reading == MixerReading(-20, muted=False))
    card.power_on(**FRESH)
    assert after_a_start(card) == FRESH


def test_also_while_the_service_is_stopped(card):
    assert after_a_start(card) == SET_UP
    card.turn(**FRESH)
    assert after_a_start(card) == FRESH


def test_an_upgrade_leaves_the_card_to_which_the_amplifier_was_set(card):
    saved = SavedState(app_paths())
    saved.choose(sound_card="Device")
    saved.save()
    assert after_a_start(card) == FRESH


def test_a_desktop_and_keep_are_only_read(card):
    assert after_a_start(card, on_box=False) == after_a_start(card, "keep") == FRESH


@pytest.mark.parametrize("on_box", [True, False])
def test_a_number_is_applied_at_each_opening_and_not_between(card, on_box):
    card.turn(Speaker=(0, False))
    with service(-30.0, on_box) as (manager, wait):
        assert card.controls == {"Speaker": (-30, True)}
        assert not manager.holds_back(Sound(card_level_db=-30.0))
        assert manager.holds_back(Sound(card_level_db=-40.0))
        card.turn(Speaker=(-30, False))
        wait(lambda: manager.reading.muted)
        assert "alsamixer" in manager.problem
        manager.tick(0.1, None, Sound(card_level_db=-30.0))  # it is unplugged
        assert manager.holds_back(Sound(card_level_db=-30.0))
        wait(lambda: manager.reading)
        assert (card.controls, manager.problem) == ({"Speaker": (-30, True)}, None)
    card.power_on(**FRESH)
    assert after_a_start(card, on_box=False) == FRESH


def test_a_number_that_cannot_be_applied_keeps_the_card_silent(card, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with service(-30.0) as (manager, _):
        assert "apt install alsa-utils" in manager.problem
        assert manager.holds_back(Sound(card_level_db=-30.0))


@pytest.mark.parametrize(
    ("listing", "words"),
    [
        ("'PCM',0\n  Mono: Playback -2000 [77%] [-20.00dB] [on]\n", "-20 dB, not muted"),
        ("'PCM',0\n  Mono: Playback -10239 [0%] [-99999.99dB] [on]\n", "-100 dB, muted"),
        ("'Master',0\n  Front Left: 0 [33%] [-30.00dB] Capture [off]\n", "-30 dB, not muted"),
        ("'Digital',0\n  Front Left: Capture 60 [50%] [9.00dB]\n", "no level control, not muted"),
        ("'Acme DAC ',0\n  Mono: Playback 9 [9%] [-9.00dB] [off]\n", "-9 dB, muted"),
        ("'Mic',0\n  Mono: Playback 0 [0%] [-23.00dB] [off]\n", "no level control, not muted"),
        (
            "'Headphone',0\n  Mono: Playback 9 [9%] [-3.50dB] [on]\n"
            "Simple mixer control 'Speaker',0\n  Mono: Playback 9 [9%] [0.00dB] [off]\n",
            "-3.5 dB, not muted",
        ),
    ],
)
def test_only_what_the_sound_passes_through_is_counted(monkeypatch, listing, words):
    monkeypatch.setattr(mixer, "_amixer", lambda *_: f"Simple mixer control {listing}")
    assert str(read_mixer(0).reading) == words
