"""`theremin selftest`, against a scripted instrument whose hands move by known amounts."""

import base64
import io
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from appliance.cli import selftest
from appliance.clients.doctor.findings import ok
from appliance.clients.selftest.steps import STEPS
from appliance.instrument.motion import Kinematics, Motion, PlayState
from appliance.pipeline.offline import Moment
from appliance.service.control.protocol import Figures
from appliance.service.control.views import ViewContent, pack
from appliance.settings.schema import Settings
from appliance.vision.frame import Frame
from appliance.vision.hands import Hands
from tests.fakes.control_socket import PLAYING, scripted, status
from tests.support.paths import REPOSITORY

REPORT = Path("theremin-selftest.md")
USUAL = [step.subject for step in STEPS if step.applies(PLAYING)]


@pytest.fixture
def run(theremin, monkeypatch):
    """Answers the named steps, and skips the others. Gives the result and the report's rows."""
    monkeypatch.setattr(selftest, "examine", lambda _: [ok("camera", "a camera")])

    def command(replies, answers, *arguments):
        typed = "".join(f"{answers.get(subject, 's')}\n" for subject in USUAL)
        monkeypatch.setattr("sys.stdin", io.StringIO(typed.partition("END")[0]))
        with scripted(PLAYING, *replies):
            result = theremin("selftest", *arguments)
        rows = re.findall(r"^    (ok|note|PROBLEM) +(.{14})(.*)", REPORT.read_text(), re.MULTILINE)
        return result, {subject.strip(): (severity, text) for severity, subject, text in rows}

    return command


def playing(cents_at, length_s, underruns_at=lambda _: 0):
    """Ten pictures and statuses a second. The hands are away while `cents_at` gives None."""
    for time_s in (np.arange(10 * length_s) / 10).tolist():
        cents = cents_at(time_s)
        state = PlayState.NO_HANDS if cents is None else PlayState.PLAYING
        motion = Motion(time_s, 1 / 60, state, Kinematics(float(cents or 0)))
        moment = Moment(Frame(time_s, np.zeros((8, 8, 3), np.uint8)), Hands(time_s, 2), motion)
        yield pack(ViewContent(moment, Settings(), None))
        figures = Figures(fps=60, delay_ms=23, underruns=underruns_at(time_s))
        yield status(uptime_s=100 + time_s, figures=figures)


@cache
def trembling():
    """It arrives at 1 s, then drifts by 2 cents a second and trembles by 3 cents rms."""

    def cents_at(time_s):
        tremor = 3 * np.sqrt(2) * np.sin(2 * np.pi * 3 * time_s)
        return None if time_s < 1 else 500 if time_s < 2 else 2 * time_s + tremor

    return [*playing(cents_at, 12, lambda time_s: 5 + (time_s > 6))]


def test_a_held_note_is_measured_once_it_has_settled(run):
    result, rows = run(trembling(), {"held note": "go"})
    assert rows["jitter"][1].startswith("3.0 cents rms, about a drift of +1")
    assert rows["frame rate"] == ("ok", "60 a second")
    assert rows["delay"][1].startswith("23.0 ms")
    assert (rows["underruns"], result.status) == (("PROBLEM", "1 in 8 s"), 1)
    assert rows["camera"] == ("ok", "a camera")
    assert "base64" not in REPORT.read_text()


def test_returns_to_one_place_are_compared(run):
    places = playing(
        lambda time_s: None if time_s % 5 > 4 else (0, 30, -10, 0)[int(time_s / 5)], 20
    )
    result, rows = run(places, {"returns": "G"})
    assert rows["repeatability"] == ("note", "4 returns lie within 40 cents: +0, +30, -10, +0")
    assert result.status == 0


def test_a_lamp_that_moves_the_pitch_is_noted_and_a_picture_comes_when_asked(run):
    flinching = [*playing(lambda time_s: 25 * (5 < time_s < 6), 11)]
    result, rows = run(flinching, {"lamp": "go"}, "--picture")
    assert rows["lamp"] == ("note", "the pitch strays by 25 cents at most")
    assert base64.b64encode(flinching[0].jpeg).decode() in REPORT.read_text()
    assert "holds one picture" in result.out


def test_hands_that_never_come_fail_that_step_alone(run):
    _, rows = run([status(uptime_s=200.0)], {"held note": "go", "buttons": "y"})
    assert "did not stay in view" in rows["held note"][1]
    assert rows["buttons"][0] == "ok"


def test_answers_stay_text_and_an_early_end_keeps_them(run):
    answers = {"start": "maybe\n Yes", "power cut": "n\n```<b>silent</b>", "picture": "END"}
    result, rows = run([], answers)
    assert "Type yes, no or skip" in result.out + result.err
    assert list(rows) == ["camera", "start", "power cut", "the rest"]
    assert rows["power cut"][0] == "PROBLEM"
    assert rows["power cut"][1].endswith("No. ```<b>silent</b>")


def test_it_replaces_only_its_own_report_and_needs_an_instrument(run, refusal):
    assert "is not running" in refusal("selftest")
    assert run([], {})[0].status == run([], {})[0].status == 0
    REPORT.write_text(REPORT.read_text() + "It also hums.\n")
    assert "--force" in refusal("selftest")


def test_the_manual_has_the_same_steps():
    manual = (REPOSITORY / "docs/hardware-check.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| ([^|]+?) \|", manual.partition("| Step |")[2], re.MULTILINE)
    assert listed == [step.subject for step in STEPS]
