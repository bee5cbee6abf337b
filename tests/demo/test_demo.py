"""`theremin demo` plays its tune through the real model and estimators."""

import os

import av
import numpy as np

from appliance.demo.melody import NOTES
from tests.support.audio_analysis import WavAnalysis

# E E F G | G F E D | C C D E | E. D D, written out so that a slip in the demo's own score shows.
ODE_TO_JOY_HZ = [329.6, 329.6, 349.2, 392, 392, 349.2, 329.6, 293.7, 261.6, 261.6, 293.7, 329.6]
ODE_TO_JOY_HZ += [329.6, 293.7, 293.7]


def test_the_demo_plays_its_melody(theremin):
    status, out, err = theremin("demo")
    assert (status, err) == (0, "")
    assert sorted(os.listdir()) == ["theremin-demo.mp4", "theremin-demo.wav"]
    assert "theremin-demo.wav" in out

    heard = WavAnalysis("theremin-demo.wav")
    middles_s = [(note.start_s + 0.1, note.end_s - 0.1) for note in NOTES]
    cents = np.array([heard.cents(*middle_s) for middle_s in middles_s])
    errors_cents = cents - 1200 * np.log2(np.array(ODE_TO_JOY_HZ) / 440)
    assert np.abs(errors_cents).max() <= 20, errors_cents.round(1)

    loudest = [heard.peak(*middle_s) for middle_s in middles_s]
    assert 0.12 < min(loudest) <= max(loudest) <= 10 ** (-12 / 20)
    for index in np.flatnonzero(np.diff(ODE_TO_JOY_HZ) == 0):
        join_s = NOTES[index].end_s + np.arange(-0.05, 0.05, 0.005)
        dip = min(heard.peak(time_s, time_s + 0.005) for time_s in join_s)
        assert dip < loudest[index] / 3, f"notes {index} and {index + 1} run together"
    assert heard.peak(0, 0.5) < 0.005
    assert heard.peak(heard.length_s - 0.2, heard.length_s) < 0.005

    with av.open("theremin-demo.mp4") as overlay:
        assert overlay.streams.video[0].frames == round(heard.length_s * 60)
        assert overlay.streams.audio
