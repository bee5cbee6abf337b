"""Gestures before the running camera: arming, actions, and the commands that are its clients."""

from contextlib import closing
from functools import cache

import numpy as np
import pytest
from msgspec import msgpack

from appliance import commands
from appliance.gestures.features.examples import Example
from appliance.gestures.store import add, changing, read_store
from appliance.service.workers.gesture_thread import LiveGestures
from appliance.settings.schema import Settings
from appliance.settings.schema.gestures import Gestures
from appliance.storage.paths import app_paths
from appliance.vision.frame import Frame
from tests.fakes.control_socket import scripted, status, view
from tests.support.drawn_gestures import ROOM, cutout, scene, stand, tracked
from tests.support.processes import until
from tools.bench.gestures import acting, movements, rests
from tools.bench.gestures.acting import FPS

ON = Settings(gestures=Gestures(enabled=True, armed_s=1))


@cache
def shot(*poses, seconds=1.1):
    places_px = (320 + 270j,) if len(poses) == 1 else (160 + 270j, 480 + 270j)
    return tracked(scene((seconds, *map(stand, poses, places_px))))[2:]


class GestureRig:
    """Shows frames as fast as the worker takes them, so that a busy machine changes nothing."""

    def __init__(self, live_gestures):
        self.live_gestures, self.time_s, self.told = live_gestures, 0.0, []

    def show(self, seen, seconds=None):
        for frame, hands in seen[: seconds and round(seconds * FPS)]:
            self.time_s += 1 / FPS
            if gesture := self.live_gestures.update(Frame(self.time_s, frame.bgr), hands):
                self.told.append((self.time_s, gesture))
            until(lambda: not self.live_gestures._worker.waiting, 0.001)
        return self

    @property
    def latest(self):
        return self.told[-1][1]

    @property
    def commands(self):
        return [gesture.name for _, gesture in self.told if gesture.commanding]


@pytest.fixture
def live():
    with closing(LiveGestures(ON, app_paths().gestures)) as live_gestures:
        yield GestureRig(live_gestures)


def test_an_armed_pose_commands_once_within_half_a_second(live):
    live.show(shot("fist"), 0.6).show(shot("horns"))
    assert [gesture.name for _, gesture in live.told if gesture.arming] == ["horns"]
    began_s = live.time_s
    live.show(shot("fist"), 0.6).show(shot("two"), 0.6)
    assert live.commands == ["fist"]
    assert [time_s - began_s < 0.5 for time_s, gesture in live.told if gesture.commanding] == [True]
    assert live.latest.name == "two"


@pytest.mark.parametrize(
    ("arming_s", "between", "between_s"),
    [(0.45, ("open",), 0.1), (1, ("open", "open"), 0.1), (1, ("open",), 1.3)],
    ids=["too brief", "a second hand", "too late"],
)
def test_arming_lapses(live, arming_s, between, between_s):
    live.show(shot("horns"), arming_s).show(shot(*between, seconds=1.4), between_s)
    live.show(shot("fist"), 0.6)
    assert (live.latest.name, live.commands) == ("fist", [])


def test_an_armed_movement_commands(live):
    live.live_gestures.configure(Settings(gestures=Gestures(True, actions={"Push": "octave up"})))
    push = movements.flat("push", movements.Take(0.6), cutout("horns"), ROOM)
    first, *rest = push
    live.show(tracked([first] * 20 + rest + rest[-1:] * 15))
    assert live.commands == ["push"]


def test_nothing_is_watched_while_gestures_are_off():
    with closing(LiveGestures(Settings(), app_paths().gestures)) as live_gestures:
        assert GestureRig(live_gestures).show(shot("horns")).told == []
    assert Settings().gestures.command_for("fist") is None
    assert ON.gestures.command_for("fist") == commands.Mute()


def test_playing_and_resting_trigger_nothing():
    shapes = [cutout(pose) for pose in ("open", "fist", "two", "one")]
    act = rests.phrase_and_rest(shapes, np.random.default_rng(1))
    # The end of a phrase, a hand that leaves, and the start of the rest.
    pictures = acting.pictures(ROOM, lambda time_s: act(time_s + rests.PHRASE_S), 6)
    seen = list(rests.watched(pictures, rests.EAGER))
    events = [event for _, _, detected in seen for event in detected]
    assert {count for _, count, _ in seen} >= {1, 2}
    assert any(event.detected.name in rests.EAGER.actions for event in events)
    assert not any(event.arming or event.commanding for event in events)


def test_a_correction_is_learnt_by_the_running_service(live, theremin):
    last = live.show(shot("shaka"), 0.5).latest
    assert last.name is None
    for name in ("slip", "call me"):
        with scripted(status(gesture=last)):
            assert f"is now {name}" in theremin("gestures", "correct", name).out
    assert list(read_store(app_paths().gestures)) == ["call me"]
    assert live.show(shot("shaka")).latest.name == "call me"


def test_a_correction_needs_a_gesture(refusal):
    with scripted(status()):
        assert "gestures.enabled" in refusal("gestures", "correct", "V")


def test_problems_are_told_until_they_are_cured(live):
    def problem():
        return live.show(shot(), 0.6).live_gestures.problem or ""

    example = msgpack.decode(live.show(shot("shaka"), 0.5).latest.example, type=Example)
    live.live_gestures.configure(Settings(gestures=Gestures(True, actions={"call": "calibrate"})))
    until(lambda: "'call', which has not been taught" in problem())
    app_paths().gestures.parent.mkdir()
    app_paths().gestures.write_text("{")
    until(lambda: "gestures.json is damaged" in problem())
    app_paths().gestures.unlink()
    with changing(app_paths().gestures) as taught:
        add(taught, "Call", [example])
    until(lambda: not problem())
    live.live_gestures.configure(Settings(gestures=Gestures(True, arm="circle")))
    until(lambda: "not a known pose" in problem())


def _views(*shots):
    seen = [each for frames in shots for each in frames]
    return [view(number / FPS, frame.bgr, hands) for number, (frame, hands) in enumerate(seen)]


def test_teaching_and_spelling_from_the_camera(theremin, tmp_path):
    with scripted(status(), *_views(*[shot("shaka")] * 3), then_stop=True):
        assert "Taught Y" in theremin("gestures", "teach", "Y").out
    with scripted(
        status(), *_views(shot("shaka")[:15], shot(), shot("shaka")[:15]), then_stop=True
    ):
        outcome = theremin("gestures", "spell", "--save", "text.txt")
    assert outcome.out == (tmp_path / "text.txt").read_text() == "Y Y\n"
    assert "stopped" in outcome.err


def test_a_movement_is_taught_from_the_camera_without_the_way_back(theremin):
    take = movements.Take(0.4)
    there = tracked(movements.flat("left", take, cutout("open"), ROOM))[2:]
    to_and_fro = [*there, *there[::-1]] * 3
    with scripted(status(), *_views(to_and_fro), then_stop=True):
        assert "Taught swipe" in theremin("gestures", "teach", "swipe").out
    for example in read_store(app_paths().gestures)["swipe"]:
        across = np.frombuffer(example.track, np.int8)[::3]
        assert across[0] > 0 > across[-1]


@pytest.mark.parametrize(
    ("action", "command"),
    [
        (" Mute  ON", commands.Mute(True)),
        ("next preset", commands.ChoosePreset()),
        ("preset First Steps", commands.ChoosePreset("First Steps")),
        ("octave down", commands.ShiftOctave(-1)),
        ("calibrate", commands.Calibrate()),
        ("record stop", commands.Record(False)),
        ("midi 0xB0, 0x50, 7f c0 05", commands.SendMidi(bytes.fromhex("b0507fc005"))),
        ("osc /a 2 -.5 go 'b c' \"3\"", commands.SendOsc("/a", (2, -0.5, "go", "b c", "3"))),
        ("none", None),
    ],
)
def test_actions_are_spelt_as_people_would(action, command):
    settings = Settings(gestures=Gestures(True, actions={"My Wave": action}))
    assert settings.gestures.command_for("my wave") == command


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("one=octave", "octave up, octave down"),
        ("one=midi b0 50", "whole MIDI messages"),
        ("one=osc scene", "OSC path"),
        ("one=osc /a 'b", "OSC path"),
        ("horns=mute", "gestures.arm"),
    ],
)
def test_a_wrong_action_is_refused(refusal, assignment, message):
    assert message in refusal("gestures", "list", "--set", f"gestures.actions.{assignment}")
