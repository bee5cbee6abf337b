"""What the processes tell each other. Times are on time.monotonic.

Reports hold running totals, so a reader that skips some loses nothing.
"""

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from appliance.devices.sound_mode import SoundMode
from appliance.instrument.motion import Motion
from appliance.service.histogram import Histogram

REPORT_EVERY_S = 0.1


class Stage(Enum):
    CAMERA = "Camera: capture to frame in"
    DECODE = "Wake-up and decoding"
    TRACK = "Tracking"
    HANDOVER = "Wait for the next period"
    RENDER = "Rendering a period"
    QUEUE = "Sound card's queue"
    FRAME_TO_WRITE = "Frame in to sample written"
    CAPTURE_TO_SOUND = "Capture to sound"


Timings = dict[Stage, Histogram]


def timings(*stages: Stage) -> Timings:
    return {stage: Histogram() for stage in stages}


class Tracked(NamedTuple):
    """From vision to audio, for every frame."""

    motion: Motion
    captured_s: float  # of this frame; in a dropout the motion's own time is older
    received_s: float
    sent_s: float


@dataclass
class VisionReport:
    camera: str
    time_s: float
    motion: Motion
    hands: int = 0
    frames: int = 0
    dropped: int = 0
    network_runs: int = 0
    network_cpu_s: float = 0
    cpu_s: float = 0
    timings: Timings = field(
        default_factory=lambda: timings(Stage.CAMERA, Stage.DECODE, Stage.TRACK)
    )


@dataclass
class AudioReport:
    mode: SoundMode
    real_time: bool
    time_s: float = 0
    underruns: int = 0
    last_underrun_s: float = 0
    delay_s: float = 0  # capture to sound, for the newest frame
    cpu_s: float = 0
    timings: Timings = field(
        default_factory=lambda: timings(
            Stage.HANDOVER, Stage.RENDER, Stage.QUEUE, Stage.FRAME_TO_WRITE, Stage.CAPTURE_TO_SOUND
        )
    )


class Status(NamedTuple):
    vision: VisionReport
    audio: AudioReport


class Ended(NamedTuple):
    """A child's last word. Without a fault, its recording is over."""

    fault: str | None = None
