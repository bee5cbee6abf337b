"""Tables that bind a switch, be it a button or a pedal, to actions."""

import re
from collections.abc import Collection, Mapping
from enum import Enum

from appliance.commands import Command
from appliance.errors import SettingError
from appliance.settings.schema.actions import checked_command

_NAME = re.compile(r"([a-z]+)[\s_-]*([0-9]{1,3})?(?:[\s_-]+(hold|release))?")


class Touch(Enum):
    """What is done to a switch. The value follows the switch's name in a table."""

    PRESS = ""
    HOLD = "hold"
    RELEASE = "release"


Bindings = dict[str, dict[Touch, Command]]  # by a switch's name, such as "mute" or "cc 80"


def bindings(
    table: str, actions: Mapping[str, str], numbered: Mapping[str, range], named: Collection[str]
) -> Bindings:
    """Reads the setting `table`, whose switches are `named`, or are a kind with a number."""
    found: Bindings = {}
    for name, action in actions.items():
        key, match = f"{table}.{name}", _NAME.fullmatch(name.strip().lower())
        kind, number, touch = match.groups("") if match else ("", "", "")
        if not (int(number) in numbered.get(kind, ()) if number else kind in named):
            kinds = (f"{kind} {span[0]} to {span[-1]}" for kind, span in numbered.items())
            raise SettingError(
                f"{table} cannot bind {name!r}. A switch is one of: {', '.join((*named, *kinds))}. "
                "Hold or release may follow it",
                key,
            )
        touches = found.setdefault(f"{kind} {int(number)}" if number else kind, {})
        touches.pop(Touch(touch), None)
        if command := checked_command(key, action):
            touches[Touch(touch)] = command
    return {switch: touches for switch, touches in found.items() if touches}
