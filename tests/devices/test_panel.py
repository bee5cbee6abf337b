"""The panel on gpiozero's mock pins, and on its lgpio pins over a stand-in for lgpio."""

import gc
import importlib
import re
import shutil
import sys
from contextlib import chdir
from pathlib import Path

import pytest

from appliance.commands import Calibrate, ChoosePreset, ChooseSong, Mute
from appliance.devices.panel import driver, gpio
from appliance.devices.panel.driver import open_panel
from appliance.devices.panel.led_patterns import BLINKS, LedSignal
from appliance.errors import ThereminError
from appliance.service.supervisor.switches import Switches
from appliance.settings import schema
from tests.support.paths import FAKES, REPOSITORY
from tests.support.processes import until

gpiozero = pytest.importorskip("gpiozero")
DEFAULTS = schema.Panel()
CALIBRATE, MUTE, PRESET, LED = 5, 6, 13, 26


@pytest.fixture(autouse=True)
def no_factory(monkeypatch):
    monkeypatch.delenv("GPIOZERO_PIN_FACTORY", raising=False)
    monkeypatch.setattr(gpiozero.Device, "pin_factory", None)


@pytest.fixture
def pin(no_factory):
    from gpiozero.pins.mock import MockFactory

    gpiozero.Device.pin_factory = MockFactory()
    return gpiozero.Device.pin_factory.pin


@pytest.fixture
def pi(tmp_path, monkeypatch):
    """Returns a function that gives a fake Pi 5 these chips, and returns its lgpio module."""
    for folder in ("site", "work", "dev"):
        (tmp_path / folder).mkdir()
    shutil.copy(FAKES / "lgpio.py", tmp_path / "site/lgpio.py")
    (tmp_path / "cpuinfo").write_text("CPU revision\t: 1\nRevision\t: c04170\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(gpio, "PROC", tmp_path)
    monkeypatch.setattr(gpio, "DEV", tmp_path / "dev")
    monkeypatch.setattr("gpiozero.pins.local.get_pi_revision", lambda: 0xC04170)

    def fit(labels):
        with chdir(tmp_path):
            lgpio = importlib.import_module("lgpio")
        lgpio.labels.update(labels)
        for chip in labels:
            (tmp_path / f"dev/gpiochip{chip}").touch()
        return lgpio

    yield fit
    for name in ("lgpio", "gpiozero.pins.lgpio"):
        sys.modules.pop(name, None)


def refusal():
    with pytest.raises(ThereminError) as caught, open_panel(DEFAULTS, print):
        pass
    return caught


def commands_of(edges, panel=DEFAULTS):
    switches = Switches()
    switches.bind(panel.bound())
    return [command for edge in edges for command in switches.follow(edge)]


def test_each_button_sends_its_command_once(pin):
    sent, panel = [], schema.Panel(actions=DEFAULTS.actions | {"GPIO17": "song 2"})
    with open_panel(panel, sent.append) as opened:
        assert opened.description.endswith("26 led, 17 switch")
        pin(CALIBRATE).drive_low()
        assert not commands_of(sent)
        pin(CALIBRATE).drive_high()
        for number in (MUTE, PRESET, 17):
            pin(number).drive_low()
            pin(number).drive_high()
    assert commands_of(sent, panel) == [Calibrate(), Mute(), ChoosePreset(), ChooseSong(2)]


def test_buttons_that_are_down_at_the_start_do_nothing(pin):
    buttons, sent = [pin(number) for number in (CALIBRATE, MUTE, PRESET)], []
    for button in buttons:
        button.pull = "up"
        button.drive_low()
        button._set_pull = lambda pull: None  # the mock's pull-up would beat a short circuit
    with open_panel(DEFAULTS, sent.append):
        assert not any(button.state for button in buttons)
        for button in buttons:
            button.drive_high()
        assert not any(edge.down for edge in sent)
        pin(MUTE).drive_low()
    assert commands_of(sent) == [Mute()]


def test_a_count_is_flashed_once_and_then_the_light_goes_on(pin, monkeypatch):
    monkeypatch.setattr(driver, "STEP_S", 0.001)
    steps = []
    with open_panel(DEFAULTS, print) as opened:
        opened.show(LedSignal.READY)
        pin(LED)._set_state = lambda lit: steps.append("#" if lit else ".")
        opened.flash("..##..#.")
        until(lambda: "..##..#." + "#" * 20 in "".join(steps))


def test_the_led_plays_a_pattern_through_however_often_it_is_shown(pin, monkeypatch):
    monkeypatch.setattr(driver, "STEP_S", 0.001)
    steps, write = [], pin(LED)._set_state
    with open_panel(DEFAULTS, print) as opened:

        def record(lit):
            write(lit)
            steps.append("#" if lit else ".")
            opened.show(LedSignal.SOUND_FAULT)

        pin(LED)._set_state = record
        until(lambda: 2 * BLINKS[LedSignal.SOUND_FAULT] in "".join(steps))
        pin(LED)._set_state = write
        opened.show(LedSignal.READY)
    assert not pin(LED).state


def test_every_light_has_a_documented_pattern_of_its_own():
    page = (REPOSITORY / "docs/box.md").read_text()
    assert set(re.findall(r"^\|.*`([#.]+)`", page, re.MULTILINE)) == set(BLINKS.values())
    for light in LedSignal:
        alike = [other for other in LedSignal if BLINKS[light] * 30 in BLINKS[other] * 2000]
        assert alike == [light]


def test_pins_can_be_moved_or_turned_off(monkeypatch):
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "mock")
    sent = []
    with open_panel(schema.Panel(True, 0, 17, 0, 0), sent.append) as opened:
        assert opened.description == "GPIO 17 mute"
        (used,) = gpiozero.Device.pin_factory.pins.values()
        used.drive_low()
    assert commands_of(sent) == [Mute()]
    with open_panel(schema.Panel(enabled=False), sent.append) as opened:
        assert opened.description == "off in the settings"


@pytest.mark.parametrize(("number", "owner"), [(5, "panel.calibrate_pin"), (1, "a HAT")])
def test_a_pin_that_is_taken_is_refused(number, owner):
    with pytest.raises(ValueError, match=f"^panel.led_pin cannot be {number}, which {owner}"):
        schema.Panel(led_pin=number)


def test_another_machine_needs_no_library(tmp_path, monkeypatch):
    (tmp_path / "cpuinfo").write_text("CPU revision\t: 1\n")
    monkeypatch.setattr(gpio, "PROC", tmp_path)
    monkeypatch.setitem(sys.modules, "gpiozero", None)
    with open_panel(DEFAULTS, print) as opened:
        opened.show(LedSignal.READY)
        assert "not a Raspberry Pi" in opened.description


@pytest.mark.parametrize(
    ("revision", "labels", "header"),
    [
        (0xC04170, {0: "gpio-brcmstb@107d508500", 15: "pinctrl-rp1"}, 15),
        (0xC03114, {0: "gpio-sim.0-node0"}, 0),
    ],
)
def test_the_header_is_found_and_can_be_opened_again(pi, monkeypatch, revision, labels, header):
    monkeypatch.setattr("gpiozero.pins.local.get_pi_revision", lambda: revision)
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "lgpio")
    lgpio, sent = pi(labels), []
    for _ in range(2):
        with open_panel(DEFAULTS, sent.append):
            gc.collect()
            lgpio.drive(header, MUTE, 0)
            lgpio.drive(header, MUTE, 1)
    assert commands_of(sent) == [Mute(), Mute()]
    assert not lgpio.handles


def test_a_busy_pin_is_named_and_can_be_tried_again(pi):
    lgpio = pi({0: "pinctrl-rp1"})
    lgpio.busy.add(PRESET)
    caught = refusal()
    assert caught.match("GPIO 13: GPIO busy. .* panel.preset_pin")
    assert not lgpio.handles
    lgpio.busy.clear()
    with open_panel(DEFAULTS, print) as opened:
        assert opened.description == "GPIO 5 calibrate, 6 mute, 13 preset, 26 led"


def test_no_access_names_the_group_and_leaves_no_pipe(pi, tmp_path):
    assert refusal().match("can not open gpiochip. .* gpio group")
    assert Path.cwd() == tmp_path / "work"
    assert not list(Path.cwd().iterdir())


def test_a_missing_library_is_named(pi, monkeypatch):
    monkeypatch.setitem(sys.modules, "lgpio", None)
    assert refusal().match("need lgpio. .*python3-lgpio")
