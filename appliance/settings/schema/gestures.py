"""Settings of commands given by hand."""

from typing import Annotated

from msgspec import Struct, field

from appliance.commands import Command
from appliance.errors import SettingError
from appliance.settings.schema.actions import ACTIONS, checked_command, command_of
from appliance.settings.schema.annotations import about
from appliance.settings.schema.gesture_names import NAME_RULE, folded, is_name


class Gestures(Struct, frozen=True):
    """Commands given with one hand."""

    enabled: Annotated[bool, about("Watch for gestures, and carry out their actions.")] = False
    arm: Annotated[
        str, about("The pose to hold before each command. Choose one that no resting hand makes.")
    ] = "horns"
    armed_s: Annotated[
        float, about("How soon after the arming pose the command must begin.", "s", 1, 10)
    ] = 3.0
    actions: Annotated[
        dict[str, str], about(f"What each gesture does, by its name. The actions: {ACTIONS}.")
    ] = field(default_factory=lambda: {"fist": "mute", "two": "next preset"})

    def __post_init__(self) -> None:
        if not is_name(self.arm):
            raise SettingError(
                f"gestures.arm must be the name of a pose: {NAME_RULE}", "gestures.arm"
            )
        for name, action in self.actions.items():
            key = f"gestures.actions.{name}"
            if not is_name(name):
                raise SettingError(
                    f"gestures.actions cannot bind {name!r}. A name is {NAME_RULE}", key
                )
            if checked_command(key, action) and folded(name) == folded(self.arm):
                raise SettingError(
                    f"{key} must be 'none' while gestures.arm is {self.arm!r}", key, "gestures.arm"
                )

    def bound(self) -> dict[str, Command]:
        """The command of each gesture that has one, by the gesture's folded name."""
        commands = {folded(name): command_of(action) for name, action in self.actions.items()}
        return {name: command for name, command in commands.items() if command}

    def command_for(self, gesture: str | None) -> Command | None:
        return self.bound().get(folded(gesture)) if gesture and self.enabled else None

    def in_use(self) -> frozenset[str]:
        """The folded names of the gestures that arm or act."""
        return frozenset({folded(self.arm), *self.bound()} if self.enabled else ())
