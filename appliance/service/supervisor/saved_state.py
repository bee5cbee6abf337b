"""The stored state. What cannot be saved still takes effect, and is saved when it can be."""

import time
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from appliance.calibration.geometry import Calibration
from appliance.devices.audio.card_level import CardHistory
from appliance.errors import ThereminError
from appliance.settings.editing.backups import SettingsHistory
from appliance.settings.file.presets import PLAIN
from appliance.settings.schema import Settings
from appliance.storage.paths import AppPaths
from appliance.storage.versioned_json import read_stored, replace_stored
from appliance.system.rate_limit import RateLimiter

Content = TypeVar("Content")
CHOOSE_AGAIN = "It starts muted. Choose the preset again, and run `theremin unmute`."


class Choices(Struct, frozen=True):
    # These two have no defaults, so that a file which lacks one counts as damaged.
    muted: bool
    preset: str
    sound_card: str | None = None
    song: int = 0  # the last place in the set list, where a preset may come twice


class LastGood(Struct, frozen=True):
    """The settings to fall back on when the file or a device fails."""

    presets: dict[str, Settings]  # as the last file without a mistake gave them
    # The settings with which each device last worked.
    camera: Settings | None = None
    sound: Settings | None = None


class StoredFile(Generic[Content]):
    """The value of one JSON state file, and whether it differs from what is on disk."""

    def __init__(
        self, path: Path, kind: type[Content], hint: str, like: Path | None = None
    ) -> None:
        """A new file gets the permissions of `like`."""
        self._path, self._kind, self._like = path, kind, like
        self.value: Content | None = None
        self.damage: str | None = None
        try:
            self.value = read_stored(path, kind, hint)
        except ThereminError as error:
            if not isinstance(error.__cause__, FileNotFoundError | NotADirectoryError):
                self.damage = str(error)
        self._saved = self.value

    @property
    def changed(self) -> bool:
        return self.value != self._saved

    def save(self) -> None:
        replace_stored(self._path, self._kind, self.value, self._like)
        self._saved, self.damage = self.value, None


class StoredSettingsText:
    """The text of the settings that played last. The earlier ones stay on the disk."""

    def __init__(self, played: SettingsHistory) -> None:
        self._played = played
        self.value = self._saved = played.last()

    @property
    def changed(self) -> bool:
        return self.value != self._saved

    def save(self) -> None:
        self._played.keep(self.value or "")
        self._saved = self.value


class SavedState:
    """All that outlasts a restart. `save` writes what has changed, at a limited rate."""

    def __init__(self, places: AppPaths, config: Path | None = None) -> None:
        config = config or places.config
        folder, again = places.state_folder, "Calibrate again."
        # A calibration moves between these two files, and keeps its permissions.
        in_use, reset = places.calibration, folder / "calibration-reset.json"
        self.calibration = StoredFile(in_use, Calibration, again, like=reset)
        self.reset_calibration = StoredFile(reset, Calibration, again, like=in_use)
        self.choices = StoredFile(folder / "choices.json", Choices, CHOOSE_AGAIN)
        self.last_good = StoredFile(folder / "last-good-settings.json", LastGood, "", config)
        self.sound_cards = StoredFile(folder / "sound-cards.json", CardHistory, "")
        self.played = StoredSettingsText(SettingsHistory(config, places))
        self.problem: str | None = None
        self._limiter = RateLimiter(30, 0.5)  # a stuck button must not wear out the SD card

    @property
    def chosen(self) -> Choices:
        """A damaged file may have held a mute or a quiet preset, so silence is the safe guess."""
        return self.choices.value or Choices(muted=bool(self.choices.damage), preset=PLAIN)

    def choose(self, **changes: object) -> None:
        if (chosen := replace(self.chosen, **changes)) != self.chosen:
            self.choices.value = chosen

    def save(self, at_once: bool = False) -> None:
        slots: tuple[StoredFile | StoredSettingsText, ...] = (
            self.reset_calibration,
            self.calibration,
            self.choices,
            self.sound_cards,
            self.played,
            self.last_good,
        )
        # Removals come last, so that a power cut finds a calibration in one file or the other.
        changed = sorted((slot for slot in slots if slot.changed), key=lambda s: s.value is None)
        if not changed:
            self.problem = None
        elif at_once or self._limiter.take(time.monotonic()):
            try:
                for slot in changed:
                    slot.save()
                self.problem = None
            except ThereminError as error:
                self.problem = f"{error} Changes last only until the power goes."
