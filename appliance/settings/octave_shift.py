"""The player's octave shift, on top of the settings."""

from msgspec.structs import replace

from appliance.settings.file.keys import KEYS
from appliance.settings.schema import Settings

MAX_SHIFT = int(KEYS["tuning.octave"].meta.le or 0)


def shifted(settings: Settings, octaves: int) -> Settings:
    if not octaves:
        return settings
    octave = min(max(settings.tuning.octave + octaves, -MAX_SHIFT), MAX_SHIFT)
    return replace(settings, tuning=replace(settings.tuning, octave=octave))
