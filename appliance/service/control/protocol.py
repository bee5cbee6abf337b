"""What passes through the control socket: one MessagePack message in each packet."""

from enum import Enum
from typing import Annotated

from msgspec import Meta, Struct

from appliance.calibration.geometry import Progress
from appliance.commands import Command
from appliance.devices.audio.mixer import MixerReading
from appliance.practice.progress import LessonProgress
from appliance.settings.schema import Settings

LARGEST_REQUEST_BYTES = 16_384
LARGEST_REPLY_BYTES = 200_000  # Linux takes a packet of up to 208 kB by default
MAX_CLIENTS = 16
READINGS_HZ = 30
_DOCUMENTED_NAMES = {"message": "words"}  # as `theremin status --json` prints them


class Watch(Struct, frozen=True, tag=True):
    """Asks for a status ten times a second from now on, and optionally pictures and sound."""

    # At most. Infinity asks for every frame that the board can spare.
    views_hz: Annotated[float, Meta(ge=0)] = 0
    sound: bool = False
    readings: bool = False
    settings: bool = False
    learning: bool = False  # pedals then show in the status, and do not act
    take: str = ""  # the file that this client records into


class AskStatus(Struct, frozen=True, tag=True):
    pass


Request = Command | Watch | AskStatus


class Answer(Struct, frozen=True, tag=True, rename=_DOCUMENTED_NAMES):
    """The reply to a command."""

    done: bool
    message: str


class Subsystem(Enum):
    """The parts that can have a fault, the gravest first."""

    SOUND = "sound"
    CAMERA = "camera"
    SETTINGS = "settings"
    STORAGE = "storage"
    CALIBRATION = "calibration"
    LIGHT = "light"
    RECORDING = "recording"
    SET_LIST = "set list"
    BACKING = "backing"
    OUTPUTS = "outputs"
    MIDI_IN = "MIDI in"
    GESTURES = "gestures"
    PANEL = "panel"
    SHUTDOWN = "shutdown"


class Fault(Struct, frozen=True, rename=_DOCUMENTED_NAMES):
    part: Subsystem
    message: str  # the cause, and a hint on fixing it
    unix_s: float  # when it began


class Heard(Struct, frozen=True, rename=_DOCUMENTED_NAMES):
    """The hands, and what they play."""

    hands: int = 0
    pitch_hz: float | None = None
    volume: float = 0
    message: str = ""  # the note, or why there is none
    off_cents: float | None = None  # from the nearest note
    hand_note: str | None = None  # the hand's own pitch, while correction is on
    hand_off_cents: float | None = None  # from the same note as `off_cents`


class Figures(Struct, frozen=True):
    """Rates and timings over the last second. Underruns count from the card's opening."""

    fps: float = 0
    dropped_per_s: float = 0
    network_hz: float = 0
    delay_ms: float = 0  # capture to sound
    track_ms: float = 0  # this and the next two are medians
    render_ms: float = 0
    network_ms: float = 0
    underruns: int = 0


class Gesture(Struct, frozen=True):
    """The last gesture that was made, recognised or not."""

    serial: int
    name: str | None
    example: bytes  # for `theremin gestures correct`
    commanding: bool = False  # it was armed, so its action is due
    arming: bool = False


class Pedal(Struct, frozen=True):
    """The last switch of the MIDI controller that was pressed while a client was learning."""

    switch: str
    time_s: float
    held_s: float | None = None  # once it has been let go


class PracticeStatus(Struct, frozen=True):
    """What plays along with the hands."""

    drone: str | None = None  # its note, while it sounds
    fifth: bool = False
    metronome: bool = False
    bpm: float = 0
    beats: int = 0
    backing: str = "none"  # or loading, stopped, playing or failed
    backing_file: str | None = None
    backing_s: float = 0
    backing_length_s: float = 0
    loop: str = "empty"  # or recording, playing, overdubbing or stopped
    loop_s: float = 0  # its length
    lesson: LessonProgress | None = None  # of the exercise that runs, or that ran last

    def activities(self) -> list[str]:
        """A few words on each thing that is under way."""
        lesson, place = self.lesson, f"{self.backing_s:.0f} of {self.backing_length_s:.0f} s"
        phrases = (
            self.drone and f"drone {self.drone}{' and fifth' * self.fifth}",
            self.metronome and f"metronome {self.bpm:.0f}",
            self.backing == "loading" and "backing loading",
            self.backing == "playing" and f"backing {place}",
            self.loop != "empty" and f"loop {self.loop} {self.loop_s:.1f} s",
            lesson and lesson.asked and f"bar {len(lesson.scores) + 1}: {' '.join(lesson.asked)}",
        )
        return [phrase for phrase in phrases if isinstance(phrase, str)]


class Status(Struct, frozen=True, tag=True):
    state: str  # starting, ready, playing, muted, calibrating or fault
    pid: int
    as_service: bool  # false for `theremin play`
    uptime_s: float
    config: str  # the settings file's path
    camera: str | None  # None while it is not open
    sound: str | None
    real_time: bool
    network: str  # CPU or Coral, and why
    panel: str
    outputs: str  # MIDI and OSC
    calibration: str
    muted: bool
    preset: str
    presets: tuple[str, ...]
    octave_shift: int
    recording: str | None  # the take that is being made, however it began
    heard: Heard
    figures: Figures
    faults: tuple[Fault, ...]
    last_fault: Fault | None
    progress: Progress | None  # of the calibration that runs, or that ran last
    gesture: Gesture | None
    practice: PracticeStatus = PracticeStatus()
    set_list: tuple[str, ...] = ()  # a name that is not among the presets is skipped
    song: int | None = None  # from 1; None outside the set list, or without one
    midi_in: str = "off"  # the controller that is obeyed
    pedal: Pedal | None = None
    pair_presses: int = 0  # a phone that is waiting is paired when this rises
    take_stops: int = 0  # a client that records must finish when this rises
    mixer: MixerReading | None = None  # None without a card of its own, as on a sound server


class FrameView(Struct, frozen=True, tag="View"):
    """One frame, and what the instrument made of it. `views.unpack` decodes it."""

    time_s: float  # on the clock of `SoundChunk`
    jpeg: bytes  # as the camera gave it: not mirrored
    seen: bytes


class SoundChunk(Struct, frozen=True, tag="Sound"):
    """What the audience hears, in mono. A gap in time is an underrun, or a slow client."""

    time_s: float  # when its first sample sounds
    rate_hz: int
    samples: bytes  # float32
    side: bytes = b""  # left is `samples` plus this, and right minus it; empty if they are alike


class Reading(Struct, frozen=True, tag=True):
    """What is heard, up to `READINGS_HZ` times a second: a tuner needs more than the statuses."""

    heard: Heard


class InForce(Struct, frozen=True, tag=True):
    """The chosen preset's settings, without the octave shift and the gestures. One to a status."""

    preset: str
    settings: Settings
    adjusted: tuple[str, ...]  # the keys that differ from the file


Update = Status | FrameView | SoundChunk | Reading | InForce  # what a watching client receives
Reply = Answer | Update
