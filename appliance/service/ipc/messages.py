"""The messages between the service's processes. Times are on time.monotonic.

Orders go to a worker and hold its whole wanted state. Reports come back and hold running totals. A
reader may therefore skip either.
"""

from collections import deque
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from appliance.calibration.geometry import Calibration, Progress
from appliance.devices.audio.sound_mode import SoundMode
from appliance.instrument.motion import Motion
from appliance.practice.lesson import HandSample
from appliance.service.ipc.device_settings import with_camera_of, with_card_of
from appliance.service.ipc.histogram import Histogram
from appliance.settings.schema import Settings
from appliance.sound.accompaniment.mixer import Along, Arrangement
from appliance.sound.cues import Cue

REPORT_EVERY_S = 0.1


class Latency(Enum):
    CAMERA = "Camera: capture to frame in"
    DECODE = "Wake-up and decoding"
    TRACK = "Tracking"
    HANDOVER = "Wait for the next period"
    RENDER = "Rendering a period"
    QUEUE = "Sound card's queue"
    FRAME_TO_WRITE = "Frame in to sample written"
    CAPTURE_TO_SOUND = "Capture to sound"


Timings = dict[Latency, Histogram]


def timings(*stages: Latency) -> Timings:
    return {stage: Histogram() for stage in stages}


Position = tuple[float, float] | None


class Tracked(NamedTuple):
    """What the vision worker sends to the audio and outputs workers for every frame."""

    motion: Motion
    captured_s: float  # of this frame; in a dropout the motion's own time is older
    received_s: float
    sent_s: float
    positions: tuple[Position, Position] = (None, None)  # of the pitch hand and the volume hand
    aside_sizes: float | None = None  # the volume hand's sideways place


class Glimpse(NamedTuple):
    """What the vision worker sends between its reports, while a client asks for readings."""

    hands: int
    motion: Motion


class VisionOrders(NamedTuple):
    settings: Settings
    calibration: Calibration | None = None
    calibrating: int = 0  # the number of the calibration that should be running
    views_hz: float = 0
    outputs: bool = False
    glimpses: bool = False

    @property
    def devices(self) -> object:
        return with_camera_of(Settings(), self.settings)


class AudioOrders(NamedTuple):
    settings: Settings
    device: str
    muted: bool = False
    cues: tuple[tuple[int, Cue], ...] = ()  # the last few, numbered so that none is missed
    tapped: bool = False
    heard_db: float = 0  # a newly opened card's level rises from this ceiling
    arrangement: Arrangement = Arrangement()
    held: bool = False  # a card that opens gets silence, cues included, until its level is set

    @property
    def devices(self) -> object:
        return self.device, with_card_of(Settings(), self.settings)


class OutputsOrders(NamedTuple):
    settings: Settings
    muted: bool
    preset: str


class MidiInOrders(NamedTuple):
    device: str
    channel: int
    wanted: frozenset[str] | None  # the switches to report; None is all of them


@dataclass
class VisionReport:
    """The vision worker's latest state, and its totals since the camera was opened."""

    devices: object
    camera: str
    view: str
    time_s: float
    motion: Motion
    network: str = ""
    too_dark: bool = False
    calibration_fits: bool = True
    progress: tuple[int, Progress] | None = None  # with its calibration's number
    gesture_problem: str | None = None
    hands: int = 0
    frames: int = 0
    dropped: int = 0
    network_runs: int = 0
    network_cpu_s: float = 0
    cpu_s: float = 0
    timings: Timings = field(
        default_factory=lambda: timings(Latency.CAMERA, Latency.DECODE, Latency.TRACK)
    )


@dataclass
class AudioReport:
    """The audio worker's latest state, and its totals since the card was opened."""

    devices: object
    mode: SoundMode
    real_time: bool
    time_s: float = 0
    underruns: int = 0
    last_underrun_s: float = 0
    delay_s: float = 0  # capture to sound, for the newest frame
    along: Along = field(default_factory=Along)
    # During an exercise, enough frames to outlast a few reports that are skipped.
    hands: deque[HandSample] = field(default_factory=lambda: deque(maxlen=128))
    cpu_s: float = 0
    timings: Timings = field(
        default_factory=lambda: timings(
            Latency.HANDOVER,
            Latency.RENDER,
            Latency.QUEUE,
            Latency.FRAME_TO_WRITE,
            Latency.CAPTURE_TO_SOUND,
        )
    )


class OutputsReport(NamedTuple):
    """From the outputs worker, and from the one that reads MIDI."""

    description: str
    problem: str | None


class Reports(NamedTuple):
    vision: VisionReport
    audio: AudioReport


class DeviceOpening(NamedTuple):
    """A worker is about to open its device, and may be silent for a long while."""


class DeviceFailure(NamedTuple):
    """A worker could not open these devices, and will try again by itself."""

    devices: object
    message: str


class WorkerExit(NamedTuple):
    """A worker's last message. Without a fault, it means that a replayed video has ended."""

    fault: str | None = None
