"""What buttons, pedals, gestures and the control socket ask of the service."""

from typing import NamedTuple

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


Command = (
    Mute
    | ChoosePreset
    | PreviousPreset
    | ChooseSong
    | AnnounceSong
    | ShiftOctave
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
)
