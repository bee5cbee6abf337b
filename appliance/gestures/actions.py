"""The actions that the settings bind to gestures."""

from appliance.commands import Command
from appliance.settings.schema import Settings
from appliance.settings.schema.gesture_names import folded


def bound_command(gesture: str | None, settings: Settings) -> Command | None:
    if gesture is None or not settings.gestures.enabled:
        return None
    return settings.gestures.bound().get(folded(gesture))
