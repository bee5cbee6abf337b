"""What buttons, pedals, gestures and the control socket ask of the service."""

from typing import Literal, NamedTuple

from msgspec import Struct

from appliance.calibration.geometry import Calibration


class SwitchEdge(NamedTuple):
    """A button or a pedal goes down or up. The settings say which command that gives."""

    switch: str  # as a table of actions names it, such as "mute" or "cc 80"
    down: bool
    time_s: float  # on time.monotonic


class _Command(Struct, frozen=True, tag=True, forbid_unknown_fields=True):
    pass


class Mute(_Command, frozen=True):
    on: bool | None = None  # None toggles


class ChoosePreset(_Command, frozen=True):
    name: str | None = None  # None is the next one, of the set list if there is one


class PreviousPreset(_Command, frozen=True):
    pass


class ChooseSong(_Command, frozen=True):
    number: int  # from 1, in the set list, or among all the presets without one


class AnnounceSong(_Command, frozen=True):
    """Counts out the song's number, in tones and on the LED."""


class ShiftOctave(_Command, frozen=True):
    """Shifts the pitch on top of `tuning.octave`, until the preset changes."""

    by: int


class Trim(_Command, frozen=True):
    """Adjusts `tuning.trim_cents` by this much."""

    by_cents: float


class Adjust(_Command, frozen=True):
    """Changes the chosen preset's sound, by `section.key`, without changing the file."""

    values: dict[str, bool | int | float | str]


class Revert(_Command, frozen=True):
    """Drops the chosen preset's adjustments."""


class Calibrate(_Command, frozen=True):
    pass


class CancelCalibration(_Command, frozen=True):
    pass


class AdoptCalibration(_Command, frozen=True):
    """Puts a calibration that was made from a recording into use."""

    calibration: Calibration


class ResetCalibration(_Command, frozen=True):
    undo: bool | None = False  # None undoes a reset if there is one to undo, as the button does


class Record(_Command, frozen=True):
    """Starts or stops a take in the service's own folder. False stops every other take too."""

    on: bool | None = None  # None toggles


class DeleteTake(_Command, frozen=True):
    name: str  # as `storage.takes` lists it


class ShutDown(_Command, frozen=True):
    """Switches the box off."""


class PairPhone(_Command, frozen=True):
    """Lets in the phone that is waiting at the page's pairing screen."""


class SendMidi(_Command, frozen=True):
    message: bytes


class SendOsc(_Command, frozen=True):
    path: str
    arguments: tuple[int | float | str, ...] = ()


class Drone(_Command, frozen=True):
    """What is left out stays as it was. At first the note is the key, without its fifth."""

    on: bool | None = None  # None toggles
    note: str | None = None
    fifth: bool | None = None


class Metronome(_Command, frozen=True):
    on: bool | None = None  # None toggles
    bpm: float | None = None
    beats: int | None = None  # in a bar


class TapTempo(_Command, frozen=True):
    """The second tap starts the metronome."""


class PlayBacking(_Command, frozen=True):
    """Plays the backing track from its start, or stops it."""

    on: bool | None = None  # None toggles
    file: str | None = None  # a relative one is in the settings' folder


LoopMove = Literal["next", "record", "overdub", "play", "undo", "stop", "clear"]


class Loop(_Command, frozen=True):
    move: LoopMove = "next"  # "next" records, then plays, then overdubs and plays by turns


class Practise(_Command, frozen=True):
    """Starts or stops an exercise. The status tells how it goes."""

    on: bool | None = None  # None toggles
    exercise: str | None = None  # a name or notes; None is the last one


PracticeCommand = Drone | Metronome | TapTempo | PlayBacking | Loop | Practise
Command = (
    Mute
    | ChoosePreset
    | PreviousPreset
    | ChooseSong
    | AnnounceSong
    | ShiftOctave
    | Trim
    | Adjust
    | Revert
    | Calibrate
    | CancelCalibration
    | AdoptCalibration
    | ResetCalibration
    | Record
    | DeleteTake
    | ShutDown
    | PairPhone
    | SendMidi
    | SendOsc
    | PracticeCommand
)
