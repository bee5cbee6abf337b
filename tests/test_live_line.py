import pytest
from rich.console import Console

from appliance.cli.live import live_line
from appliance.devices.sound_mode import SoundMode
from appliance.instrument.motion import Course, Motion, State
from appliance.service.messages import AudioReport, Status, VisionReport

MODE = SoundMode("default", 48000, 2, "S16_LE", 128, 384)


def line(state, hands, camera_late_s=0):
    motion = Motion(0, 1 / 60, state, Course(3), Course(1 if state == State.PLAYING else -0.1))
    audio = AudioReport(MODE, True, time_s=11 + camera_late_s, underruns=4, delay_s=0.012)
    earlier = Status(VisionReport("camera", 10.5, motion, frames=100), audio)
    now = Status(VisionReport("camera", 11, motion, hands, frames=130), audio)
    console = Console(width=80, color_system=None)
    with console.capture() as shown:
        console.print(live_line(earlier, now))
    (only,) = shown.get().splitlines()
    return " ".join(only.split())


def test_the_line_shows_hands_note_volume_and_timing_in_80_columns():
    shown = line(State.PLAYING, 2)
    assert shown.startswith("2 hands A4 +3")
    assert shown.endswith("100% 60 fps 12 ms underruns: 4")


@pytest.mark.parametrize(
    ("state", "hands", "camera_late_s", "why"),
    [
        (State.ONE_HAND, 1, 0, "1 hand one hand seen"),
        (State.TOO_CLOSE, 2, 0, "left hand too close"),
        (State.AT_BORDER, 2, 0, "left hand partly out of view"),
        (State.PLAYING, 2, 3, "waiting for the camera"),
    ],
)
def test_the_line_says_why_it_is_silent(state, hands, camera_late_s, why):
    assert f"{why} 0%" in line(state, hands, camera_late_s)
