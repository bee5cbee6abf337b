"""Settings of a MIDI foot controller."""

from typing import Annotated

from msgspec import Struct, field

from appliance.commands import ChooseSong
from appliance.errors import SettingError
from appliance.settings.schema.annotations import about
from appliance.settings.schema.bindings import Bindings, Touch, bindings

SWITCHES = {"note": range(128), "cc": range(128), "program": range(1, 129)}


class MidiIn(Struct, frozen=True):
    """Commands from a MIDI controller, such as a pedal board."""

    device: Annotated[
        str,
        about(
            "The controller to obey: any part of its name, as `aconnect -i` lists it. "
            "While this is empty, no MIDI is read."
        ),
    ] = ""
    channel: Annotated[int, about("The channel to obey. 0 is all of them.", "", 0, 16)] = 0
    programs: Annotated[
        bool, about("A program change that has no action chooses the song of its number.")
    ] = True
    actions: Annotated[
        dict[str, str],
        about(
            "What each note, controller or program does, with the actions of gestures. Name one "
            'as "note 60", "cc 80" or "program 5". Hold or release may follow the first two.'
        ),
    ] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for switch, touches in self._written().items():
            if switch.startswith("program") and touches.keys() - {Touch.PRESS}:
                raise SettingError(
                    f"midi_in.actions cannot bind a hold or a release of {switch}, which is a "
                    "single message. Make the pedal send a note or a controller",
                    *(f"midi_in.actions.{switch} {touch.value}" for touch in Touch),
                )

    def bound(self) -> Bindings:
        numbers = SWITCHES["program"] if self.programs else ()
        songs: Bindings = {f"program {n}": {Touch.PRESS: ChooseSong(n)} for n in numbers}
        return songs | self._written()

    def _written(self) -> Bindings:
        return bindings("midi_in.actions", self.actions, SWITCHES, ())
