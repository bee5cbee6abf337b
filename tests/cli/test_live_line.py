from types import SimpleNamespace

import pytest
from rich.console import Console

from appliance.cli.live import live_line
from appliance.instrument.motion import Kinematics, Motion, PlayState
from appliance.instrument.readout import REASONS, readout
from appliance.service.control.protocol import Figures, Heard
from appliance.settings.schema import Settings


def line(state, muted=False):
    height = Kinematics(1 if state == PlayState.PLAYING else -0.1)
    motion = Motion(0, 1 / 60, state, Kinematics(3), height)
    heard = Heard(2, *readout(motion, Settings()))
    figures = Figures(fps=60, delay_ms=12, underruns=4)
    console = Console(width=80, color_system=None)
    with console.capture() as shown:
        console.print(live_line(SimpleNamespace(heard=heard, figures=figures, muted=muted)))
    (only,) = shown.get().splitlines()
    return " ".join(only.split())


def test_the_line_shows_hands_note_volume_and_timing_in_80_columns():
    shown = line(PlayState.PLAYING)
    assert shown.startswith("2 hands A4 +3")
    assert shown.endswith("100% 60 fps 12 ms underruns: 4")


@pytest.mark.parametrize("state", set(PlayState) - {PlayState.PLAYING})
def test_the_line_says_in_full_why_it_is_silent(state):
    assert f"{REASONS[state]} 0%" in line(state)


def test_the_line_says_how_to_end_a_mute():
    assert "`theremin unmute` 0%" in line(PlayState.PLAYING, muted=True)
