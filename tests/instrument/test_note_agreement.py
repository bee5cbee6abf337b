"""Under pitch correction, all that plays or shows a note agrees on which one it is."""

import csv
import math
from contextlib import closing

import numpy as np
import pytest

from appliance.demo.scene import Placing
from appliance.instrument.motion import CorrectionTarget
from appliance.instrument.readout import readout
from appliance.media.video import read_video
from appliance.notes import cents_of_hertz
from appliance.pipeline.frames_to_motion import Follower
from appliance.pipeline.offline import Moment
from appliance.service.control.views import ViewContent, pack, unpack
from appliance.service.ipc.messages import OutputsOrders, Tracked
from appliance.service.workers.outputs import OutputGroup
from appliance.vision.frame import Frame
from appliance.vision.hands import Hands
from tests.midi_osc.test_osc import POSITIONS, Receiver
from tests.support.audio_analysis import WavAnalysis, midi_pitches
from tests.support.processes import until
from tests.support.videos import filmed, write_video
from tools.bench.tones import holding, pitch_track, settings_with

FPS, LENGTH_S, SETTLED_S = 30, 1.8, 0.9
MAJOR = {"tuning.scale": "major", "tuning.correction": 1.0}


@pytest.fixture(scope="module")
def vibrato(tmp_path_factory):
    """A vibrato of 50 cents about B flat, which C major lacks: it lies between A and B."""

    def placing(time_s):
        return Placing(0.75 + (100 + 50 * math.sin(math.tau * 5.5 * time_s)) / 6000, 0.19)

    path = tmp_path_factory.mktemp("clips") / "vibrato.mp4"
    return write_video(path, filmed(placing, LENGTH_S, FPS), FPS)


@pytest.mark.parametrize("delay_ms", [0, 60])
def test_the_sound_the_trace_and_midi_hold_one_note(theremin, vibrato, delay_ms):
    settings = [f"--set={name}={value}" for name, value in MAJOR.items()]
    outputs = "--wav", "a.wav", "--trace", "a.csv", "--midi", "a.mid", "--delay", delay_ms
    assert theremin("play", vibrato, *outputs, *settings).status == 0
    with open("a.csv", newline="") as file:
        rows = [row for row in csv.DictReader(file) if float(row["time_s"]) > SETTLED_S]
    (message,) = {row["readout"] for row in rows}
    cents = {"A4 +0": 0, "B4 +0": 200}[message]
    assert {round(cents_of_hertz(float(row["pitch_hz"]))) for row in rows} == {cents}
    settled = WavAnalysis("a.wav").between(SETTLED_S, LENGTH_S - 0.01)
    assert np.abs(pitch_track(settled) - cents).max() < 1
    assert {round(held) for time_s, held in midi_pitches("a.mid") if time_s > SETTLED_S} == {cents}


def test_a_quarter_tone_keeps_one_name_on_the_tuner():
    settings = settings_with(MAJOR | {"tuning.scale": "quarter-tone", "tuning.reference_hz": 442})
    places = np.linspace(30, 70, 200).tolist()
    assert len({readout(holding(place)(0), settings).message for place in places}) == 1


def test_a_snapshot_names_the_note_that_was_chosen():
    motion = holding(110)(0)._replace(target=CorrectionTarget(95, 60))
    moment = Moment(Frame(0, np.zeros((48, 64, 3), np.uint8)), Hands(0, 0), motion)
    (_, _, sent), settings, _ = unpack(pack(ViewContent(moment, settings_with(MAJOR), None)))
    assert readout(sent, settings).message == "A4 +0"


def test_osc_that_is_turned_on_in_mid_note_sends_what_the_tuner_shows(vibrato):
    """This must hold however much of the vibrato the output has seen."""
    with closing(Receiver("127.0.0.1", 0)) as receiver:
        settings = settings_with(MAJOR | {"osc.address": f"127.0.0.1:{receiver.port}"})
        with Follower(settings) as follower:
            motions = [follower.follow(frame)[1] for frame, _ in read_video(vibrato)]
        motions = [motion for motion in motions if motion.time_s > SETTLED_S]
        (shown_hz,) = {round(readout(motion, settings).pitch_hz, 3) for motion in motions}
        for first in range(6):
            with closing(OutputGroup(OutputsOrders(settings, False, "a"), 0)) as group:
                for motion in motions[first : first + 6]:
                    receiver.heard.clear()
                    group.step(Tracked(motion, *[motion.time_s] * 3, POSITIONS), motion.time_s)
                    until(lambda: {"/theremin/pitch", "/theremin/hand/volume"} <= {*receiver.heard})
                    assert receiver.hears("pitch", shown_hz)
