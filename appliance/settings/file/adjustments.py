"""Changes to the sound that are heard at once, and not yet saved, as on a pedal's knobs."""

from collections.abc import Mapping

from msgspec.structs import replace

from appliance.errors import SettingError, ThereminError
from appliance.settings.file.entries import Entry
from appliance.settings.file.keys import KEYS, Key
from appliance.settings.file.load import names_file
from appliance.settings.file.names import Name, brief
from appliance.settings.file.values import checked
from appliance.settings.schema import Settings

# None of these is a ceiling, a device, an address or a file. The preview would reroute a channel.
_SECTIONS = "voice", "effects", "tuning"
_EXCEPT = "tuning.preview", "tuning.preview_db", "tuning.scale_period"
_ALSO = "practice.drone_db", "practice.metronome_db"  # both stay under the ceiling
ADJUSTABLE = {
    name: key
    for name, key in KEYS.items()
    if name in _ALSO or (key.section in _SECTIONS and name not in _EXCEPT)
}


def _checked(name: str, value: object) -> tuple[Key, object]:
    """Checks a value as `config set` does, and refuses whatever is not adjustable."""
    if not (key := ADJUSTABLE.get(name)):
        raise ThereminError(f"{brief(name)!r} can be changed only with `theremin config`.")
    resolved = Name(None, key.section, key)
    entry = Entry(resolved, checked(resolved, value), "")
    if names_file(entry):
        raise ThereminError("A file can be named only with `theremin config`.")
    return key, entry.value


def _with_values(settings: Settings, values: Mapping[Key, object]) -> Settings:
    """Each section changes in one step, since its keys may depend on each other."""
    for section in {key.section for key in values}:
        fields = {key.field: value for key, value in values.items() if key.section == section}
        try:
            settings = replace(settings, **{section: replace(getattr(settings, section), **fields)})
        except SettingError as error:
            raise ThereminError(f"{error}.") from None
    return settings


class Adjustments:
    """What has been adjusted on top of one preset. A later change to the file wins over it."""

    def __init__(self, saved: Settings) -> None:
        self._saved = self.settings = saved
        self.values: dict[Key, object] = {}

    def follow(self, saved: Settings) -> None:
        """`saved` is what the file now says of the preset."""
        if saved is not self._saved:
            kept = {
                k: value for k, value in self.values.items() if k.of(saved) == k.of(self._saved)
            }
            self._saved = saved
            try:
                self._set(kept)
            except ThereminError:  # they contradict the new file
                self._set({})

    def add(self, values: Mapping[str, object]) -> None:
        self._set(self.values | dict(_checked(*pair) for pair in values.items()))

    def _set(self, values: dict[Key, object]) -> None:
        self.settings = _with_values(self._saved, values)
        self.values = {key: value for key, value in values.items() if value != key.of(self._saved)}
