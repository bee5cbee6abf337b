"""Live MIDI, from orders and motions to what a synthesizer plays, on a clock of our own."""

import math
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from appliance.commands import SendMidi
from appliance.instrument.motion import Kinematics, Motion, PlayState
from appliance.service.ipc.messages import OutputsOrders, Tracked
from appliance.service.workers.outputs import OutputGroup
from appliance.settings.schema import Settings
from appliance.settings.schema.outputs import Midi
from tests.fakes.sequencer import Sequencer, Synth

FRAME_S = 0.01


class MidiRig:
    """Drives the MIDI output with orders and motions, on a simulated clock."""

    def __init__(self, **midi):
        self.now_s, self.report = 0.0, None
        self._steps = 0
        self.group = OutputGroup(self._orders(**midi), self.now_s)

    @staticmethod
    def _orders(muted=False, preset="a", **midi):
        midi = Midi(**{"enabled": True, "device": "synth", "bend_range": 24} | midi)
        return OutputsOrders(Settings(midi=midi), muted, preset)

    def order(self, **changes):
        self.group.apply(self._orders(**changes), self.now_s)

    def play(self, seconds, cents=30.0, height=1.0, state=PlayState.PLAYING, step_s=FRAME_S / 2):
        """`cents` and `height` may be functions of the time into it. No state means no frames."""
        for step in range(round(seconds / step_s)):
            tracked = None
            if state is not None and step % 2 == 0:
                values = (it(step * step_s) if callable(it) else it for it in (cents, height))
                motion = Motion(self.now_s, 2 * step_s, state, *map(Kinematics, values))
                tracked = Tracked(motion, self.now_s, self.now_s, self.now_s, (None, None))
            if self._steps % round(0.1 / step_s) == 0:
                self.report = self.group.keep_up(self.now_s)
            self.group.step(tracked, self.now_s)
            self.now_s += step_s
            self._steps += 1
        return self


@pytest.fixture
def sequencer(monkeypatch):
    sequencer = Sequencer(monkeypatch)
    yield sequencer
    sequencer.kill_clients()


@pytest.fixture
def synth(sequencer):
    return sequencer.plug(Synth())


def playing(pitch=69.3, channel=1):
    return {channel: pytest.approx(pitch, abs=0.005)}


def notes(synth):
    return [message for message in synth.messages if message.type.startswith("note")]


def test_pitch_and_amplitude_follow_the_hands(synth):
    rig = MidiRig(channel=3, program=80).play(0.5, height=0.6)
    assert synth.pitches() == playing(channel=3)
    assert synth.share(11, channel=3) ** 2 == pytest.approx(0.36, abs=2e-4)
    assert [it.program for it in synth.messages if it.type == "program_change"] == [79]
    assert rig.report == ("MIDI notes on channel 3 to Synth MIDI 1", None)


def test_a_glide_past_the_bend_range_is_legato(synth):
    MidiRig(bend_range=2).play(0.4, 0).play(1, lambda time_s: 1000 * time_s).play(0.1, 1000)
    first, *changes = notes(synth)
    assert [it.type for it in changes] == ["note_on", "note_off"] * 4
    assert {it.velocity for it in changes[::2]} == {first.velocity}
    assert synth.pitches() == playing(79)


def test_a_hand_that_trembles_at_the_threshold_starts_one_note(synth):
    MidiRig().play(2, height=lambda time_s: 0.08 + 0.015 * math.sin(50 * time_s))
    assert [it.type for it in notes(synth)] == ["note_on"]


def test_a_faster_attack_has_more_velocity(synth):
    rig = MidiRig()
    for per_s in (0.5, 3, 20):
        rig.play(0.4, height=0).play(0.3, height=lambda time_s, per_s=per_s: per_s * time_s)
    slow, brisk, sharp = (it.velocity for it in notes(synth) if it.type == "note_on")
    assert 64 <= slow < 80 < brisk < 110 < sharp


@pytest.mark.parametrize("fine", [True, False])
def test_controllers_mode_sends_two_controllers_and_no_notes(synth, fine):
    rig = MidiRig(mode="controllers", fine=fine).play(0.1)
    synth.messages.clear()
    rig.play(0.5, 600, 0.3)
    sent = {it.control for it in synth.messages if it.type == "control_change"}
    assert sent == ({11, 43, 16, 48} if fine else {11, 16})
    assert {it.type for it in synth.messages} <= {"control_change", "active_sensing"}
    shares = (synth.share(16), synth.share(11))
    assert shares == pytest.approx((0.75, 0.3), abs=1e-4 if fine else 0.01)


@pytest.mark.parametrize(
    "ending",
    [
        lambda rig: (rig.order(muted=True), rig.play(0.03)),
        lambda rig: rig.play(0.03, state=PlayState.ONE_HAND),
        lambda rig: rig.play(0.12, state=None),
        lambda rig: rig.play(0.12, cents=math.nan),
        lambda rig: rig.play(0.02, height=0),
        lambda rig: rig.order(channel=2),
        lambda rig: rig.order(mode="controllers"),
        lambda rig: rig.order(device="another"),
        lambda rig: rig.order(preset="b"),
        lambda rig: rig.order(enabled=False),
        lambda rig: rig.group.close(),
    ],
    ids="mute hands stale nan down channel mode device preset disabled stop".split(),  # noqa: SIM905
)
def test_the_note_gets_its_own_note_off(synth, ending):
    rig = MidiRig().play(0.4)
    assert synth.notes
    ending(rig)
    assert [it.type for it in notes(synth)] == ["note_on", "note_off"]
    assert not synth.notes


def test_the_note_goes_on_after_a_change_of_device_and_channel(sequencer, synth):
    other = sequencer.plug(Synth("Other"))
    rig = MidiRig().play(0.4)
    rig.order(device="other", channel=5, bend_range=12)
    rig.play(0.2)
    assert (synth.pitches(), other.pitches()) == ({}, playing(channel=5))


def test_the_next_run_ends_the_note_of_one_that_was_killed(sequencer, synth):
    killed = MidiRig(channel=9).play(0.4)
    sequencer.kill_clients()
    assert synth.notes, killed
    MidiRig(channel=2, mode="controllers").play(0.01, state=None)
    assert not synth.notes


def test_active_sensing_never_lapses_in_a_rest_or_a_held_note(synth):
    rig = MidiRig()
    for state in [PlayState.NO_HANDS] * 4 + [PlayState.PLAYING] * 6:
        synth.messages.clear()
        rig.play(0.22, state=state)
        assert synth.messages
    assert {it.type for it in synth.messages} == {"active_sensing"}


def test_a_device_is_found_whenever_it_is_plugged_in(sequencer):
    sequencer.plug(Synth("Midi Through"))
    rig = MidiRig(device=" um-one ").play(0.4)
    assert "found: 'Midi Through'" in rig.report.problem
    for _ in range(2):  # the second takes the first one's address at once
        synth = sequencer.plug(Synth("UM-ONE"))
        rig.play(0.7)
        assert (synth.pitches(), synth.share(11), rig.report.problem) == (playing(), 1, None)
        sequencer.unplug(synth)


def test_a_whole_name_beats_part_of_one(sequencer):
    sequencer.plug(Synth("Synth Pro"))
    synth = sequencer.plug(Synth("Synth"))
    MidiRig().play(0.2)
    assert synth.notes


def test_a_busy_device_is_reported_and_tried_again(synth):
    synth.busy = True
    rig = MidiRig().play(0.2)
    assert "busy" in rig.report.problem
    synth.busy = False
    assert (rig.play(0.6).report.problem, synth.pitches()) == (None, playing())


def test_a_subscriber_joins_and_leaves_mid_note_and_others_hear_nothing_of_it(sequencer, synth):
    rig = MidiRig().play(0.4, 0).play(0.1, 1030)
    late = sequencer.plug(Synth("DAW"), subscribe=True)
    rig.play(0.1, 1030)
    assert late.pitches() == synth.pitches() == playing(79.3)
    sequencer.subscribed.remove(24)
    rig.play(0.1, 1030)
    assert not late.notes
    assert len(notes(synth)) == 1


def test_a_synthesizer_switched_on_beyond_the_cable_learns_the_range_at_the_next_phrase(synth):
    rig = MidiRig().play(0.4).play(1.1, height=0)
    synth.__init__()
    rig.play(0.1, 0).play(0.1, 700)
    assert synth.pitches() == playing(76)


def test_a_stalled_receiver_holds_up_no_other_and_loses_its_note_on_waking(sequencer, synth):
    stalled = sequencer.plug(Synth("DAW"), subscribe=True)
    rig = MidiRig().play(0.4)
    stalled.stall()
    rig.play(3, lambda time_s: 300 * time_s).play(1, height=0)
    assert "stopped reading" in rig.report.problem
    assert [it.type for it in notes(synth)] == ["note_on", "note_off"]
    stalled.resume()
    assert stalled.notes
    assert (rig.play(0.7, height=0).report.problem, stalled.notes) == (None, set())


def test_a_missing_sequencer_is_reported_and_tried_again(sequencer, synth):
    sequencer.present = False
    rig = MidiRig().play(0.4)
    assert "modprobe snd-seq" in rig.report.problem
    sequencer.present = True
    assert (rig.play(0.6).report.problem, synth.pitches()) == (None, playing())


def test_a_missing_library_is_reported(monkeypatch):
    monkeypatch.delitem(sys.modules, "appliance.devices.midi", raising=False)
    monkeypatch.setitem(sys.modules, "alsa_midi", None)
    assert "needs alsa-midi" in MidiRig().play(0.1).report.problem


@pytest.mark.parametrize("mode", ["notes", "controllers"])
def test_wild_hands_and_gestures_fit_a_din_cable(synth, mode):
    rig, random, sent = MidiRig(mode=mode, bend_range=1), np.random.default_rng(0), []
    for tenth in range(25):
        synth.messages.clear()
        for _ in range(10 * (tenth > 12)):
            rig.group.one_off(SendMidi(b"\xf0" + bytes(126) + b"\xf7"), rig.now_s)
        wild = (lambda _: random.uniform(-1200, 1200), lambda _: random.uniform(-0.2, 1))
        rig.play(0.1, *wild, step_s=0.002)
        sent.append(sum(map(len, synth.messages)))
    assert 2500 < np.convolve(sent, np.ones(10)).max() <= 3125
    assert "cable is full" in rig.report.problem


def test_a_gesture_sends_its_messages_and_its_note_ends(synth):
    rig = MidiRig().play(0.1, state=None)
    synth.messages.clear()
    rig.group.one_off(SendMidi(bytes.fromhex("b0507f 992464 f07e7f0601f7 fa")), rig.now_s)
    assert [it.hex() for it in synth.messages] == [
        "B0 50 7F",
        "99 24 64",
        "F0 7E 7F 06 01 F7",
        "FA",
    ]
    rig.play(0.3, state=None)
    assert not synth.notes


@pytest.mark.parametrize("text", ["", "90 45", "45 64", "90 45 80", "f0 01", "f4", "fa" * 129])
def test_a_broken_message_is_reported_and_not_sent(synth, text):
    rig = MidiRig().play(0.1, state=None)
    synth.messages.clear()
    rig.group.one_off(SendMidi(bytes.fromhex(text)), rig.now_s)
    assert not synth.messages
    assert "not sent" in rig.play(0.1, state=None).report.problem


ORDERS = st.fixed_dictionaries(
    {},
    optional={
        "enabled": st.booleans(),
        "muted": st.booleans(),
        "preset": st.just("b"),
        "channel": st.integers(1, 16),
        "mode": st.just("controllers"),
        "bend_range": st.integers(1, 48),
        "device": st.just("other"),
    },
)


@hypothesis_settings(max_examples=25)
@given(st.lists(st.tuples(ORDERS, st.floats(-9000, 9000), st.floats(-1, 2)), max_size=6))
def test_no_run_of_orders_doubles_a_note_or_leaves_one_on(turns):
    with pytest.MonkeyPatch.context() as monkeypatch:
        sequencer = Sequencer(monkeypatch)
        synths = [sequencer.plug(Synth(name)) for name in ("Synth", "Other")]
        try:
            rig = MidiRig().play(0.1)
            for orders, cents, height in turns:
                rig.order(**orders)
                rig.play(0.11, cents, height)
                assert sum(len(synth.notes) for synth in synths) <= 1
            rig.play(0.03, state=PlayState.NO_HANDS)
            assert not any(synth.notes for synth in synths)
        finally:
            sequencer.kill_clients()


@pytest.mark.parametrize(
    "keys",
    [
        {"volume_controller": 6},
        {"mode": "controllers", "pitch_controller": 11},
        {"mode": "controllers", "pitch_controller": 43},
    ],
)
def test_controllers_that_clash_are_refused(keys):
    with pytest.raises(ValueError, match=r"^midi\.\w+_controller"):
        Midi(**keys)
