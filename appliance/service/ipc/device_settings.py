"""Which settings a device is opened with, and which a process needs."""

from functools import partial

from msgspec.structs import replace

from appliance.settings.file.keys import KEYS
from appliance.settings.schema import Settings


def _with_device_keys(sections: tuple[str, ...], settings: Settings, other: Settings) -> Settings:
    """`settings`, with the values from `other` of these sections' keys that open a device."""
    for key in KEYS.values():
        if key.section in sections and key.opens_device:
            section = replace(getattr(settings, key.section), **{key.field: key.of(other)})
            settings = replace(settings, **{key.section: section})
    return settings


with_camera_of = partial(_with_device_keys, ("camera", "vision"))
with_card_of = partial(_with_device_keys, ("sound",))


def without_gestures(settings: Settings) -> Settings:
    """Leaves out the tables of actions, which can be large and slow to unpickle."""
    usual = Settings()
    panel = replace(settings.panel, actions={})
    return replace(settings, gestures=usual.gestures, midi_in=usual.midi_in, panel=panel)
