"""MIDI bytes to commands, through the reader and the switches that buttons use too."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance import commands
from appliance.commands import ChoosePreset, ChooseSong, Mute, PreviousPreset, SwitchEdge
from appliance.midi_osc.pedal_reader import EDGES_PER_S, PROGRAMS_PER_S, PedalReader
from appliance.service.supervisor.switches import Switches
from appliance.settings.file.source import Source
from appliance.settings.schema.actions import PHRASES
from appliance.settings.schema.midi_in import MidiIn
from appliance.settings.schema.panel import Panel

ACTIONS = {
    "CC80": "mute",
    "note 60": "next song",
    "note 60 hold": "previous song",
    "cc 81": "mute on",
    "cc 81 release": "mute off",
    "cc 82 hold": "shutdown",
    "program 9": "mute",
}
PEDALS = MidiIn(actions=ACTIONS)


def played(timed, settings=PEDALS):
    """`timed` holds a message in hex for each time. An empty one lets time pass."""
    reader, switches, done = PedalReader(), Switches(), []
    switches.bind(settings.bound())
    reader.channel, reader.wanted = settings.channel, frozenset(switches.bindings)
    for time_s, digits in timed.items():
        for edge in reader.read(bytes.fromhex(digits), time_s):
            done += switches.follow(edge)
        done += switches.held(time_s)
    return done


@pytest.mark.parametrize(
    ("timed", "expected"),
    [
        ({0: "b0507f"}, [Mute()]),
        ({0: "b0507f", 1: "b05000", 2: "b5507f"}, [Mute()] * 2),
        ({0: "b0507f", 1: "b0507f"}, [Mute()] * 2),  # a switch that sends no release
        ({n / 50: f"b050{n:02x}" for n in range(128)}, [Mute()]),  # a rocker
        ({0: "903c40", 0.9: "903c00"}, [ChoosePreset()]),
        ({0: "903c40", 1.1: "", 5: "", 6: "803c40"}, [PreviousPreset()]),
        ({0: "903c40", 1.1: "803c40"}, [PreviousPreset()]),
        ({0: "b0517f", 9: "b05100"}, [Mute(True), Mute(False)]),
        ({0: "b0527f", 2.9: "", 2.95: "b05200", 9: ""}, []),
        ({0: "b0527f", 3: ""}, [commands.ShutDown()]),
        ({0: "b00000", 0.1: "c002", 1: "c008"}, [ChooseSong(3), Mute()]),
        ({0: "f8", 1: "e00040", 2: "903d40", 3: "f07e7f0901f7", 4: "d050", 5: "f25000"}, []),
    ],
)
def test_each_kind_of_pedal_gives_its_commands(timed, expected):
    assert played(timed) == expected


def test_other_channels_and_unbound_programs_can_be_ignored():
    settings = MidiIn(channel=2, programs=False, actions=ACTIONS)
    assert played({0: "b0507f", 1: "c100", 2: "c108"}, settings) == [Mute()]


@pytest.mark.parametrize(
    ("held_s", "expected"),
    [
        (2.9, [commands.Calibrate()]),
        (3.1, []),
        (9.9, []),
        (10.1, [commands.ResetCalibration(undo=None)]),
    ],
)
def test_the_calibrate_button_resets_only_after_a_long_hold(held_s, expected):
    switches = Switches()
    switches.bind(Panel().bound())
    assert not switches.follow(SwitchEdge("calibrate", True, 0))
    assert switches.warning(held_s) == (held_s > 3)
    while_down = switches.held(held_s)
    assert while_down == expected * (held_s > 10)
    assert while_down + switches.follow(SwitchEdge("calibrate", False, held_s)) == expected


@pytest.mark.parametrize("action", sorted(PHRASES.keys() - {"none"}))
def test_every_action_can_be_bound_to_a_pedal_a_button_and_a_gesture(action):
    keys = "midi_in.actions.cc 9", "panel.actions.gpio 17 hold", "gestures.actions.one"
    settings = Source(None, tuple(f"{key}={action}" for key in keys)).settings()
    assert played({0: "b0097f"}, settings.midi_in) == [PHRASES[action]]
    assert list(settings.panel.bound()["gpio 17"].values()) == [PHRASES[action]]
    assert settings.gestures.bound()["one"] == PHRASES[action]


def test_a_flood_gives_few_commands_and_ends_on_its_last_program():
    flood = {n / 2000: ("b0507f", f"c0{n % 7:02x}", "b05000")[n % 3] for n in range(20_000)}
    done = played(flood | {10: "c063", 10.3: ""})
    assert len(done) < 10 * (EDGES_PER_S + PROGRAMS_PER_S) + 50
    assert done[-1] == ChooseSong(100)


@given(st.lists(st.binary(max_size=4)))
def test_any_bytes_are_read_without_an_error_and_never_shut_down_at_once(messages):
    timed = {n / 1000: message.hex() for n, message in enumerate(messages)}
    assert commands.ShutDown() not in played(timed)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("midi_in.actions.cc 128=mute", "cc 0 to 127"),
        ("midi_in.actions.pedal=mute", "cannot bind 'pedal'"),
        ("midi_in.actions.program 1 hold=mute", "single message"),
        ("midi_in.actions.cc 1=mutt", "mute on"),
        ("midi_in.actions.cc 1=preset celo", "Did you mean cello?"),
        ("panel.actions.gpio 26=mute", "which panel.led_pin uses"),
        ("panel.actions.led=mute", "calibrate, mute, preset, gpio 2 to 27"),
    ],
)
def test_a_wrong_binding_is_explained(refusal, assignment, message):
    assert message in refusal("config", "check", "--set", assignment)
