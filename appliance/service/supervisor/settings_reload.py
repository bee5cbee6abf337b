"""The settings in force: the file's, or the last good ones while it has a mistake or a loss."""

from contextlib import suppress

import msgspec

from appliance.errors import ThereminError
from appliance.service.supervisor.saved_state import SavedState
from appliance.service.supervisor.set_list import SetList
from appliance.settings.editing.lost_settings import LossCheck, ceiling_db
from appliance.settings.file.presets import PLAIN
from appliance.settings.file.sample import shown
from appliance.settings.file.source import Presets, Source
from appliance.storage.atomic import stamp
from appliance.storage.versioned_json import LARGEST_BYTES

# Editors and scp empty a file, or move it away, before they write it.
SETTLED_TICKS = 2
# A bad file is read again this often, since the fix may be in another file, such as a scale.
RETRY_TICKS = 30


class SettingsReloader:
    """Holds the presets in use, and reads the file again once it has changed and settled."""

    def __init__(self, source: Source, saved: SavedState, as_service: bool) -> None:
        """A mistake in the file stops `theremin play`, but the service falls back."""
        self._source, self._played = source, saved.played
        self._stamp, self._ticks = stamp(source.path), SETTLED_TICKS
        self.problem: str | None = None
        self.loads = 0
        self.presets: Presets = {}
        self.storable: Presets = {}
        if as_service and self._played.value is None:
            self._played.value = self._last_good_as_text(saved)
        chosen, played = source.preset or saved.chosen.preset, self._played.value
        self.last_ceiling_db = 0 if played is None else ceiling_db(source, played, chosen)
        try:
            self._load(chosen)
        except ThereminError as error:
            if not as_service:
                raise
            self.problem = f"{error} {self._fall_back(saved)}"
            self.set_list = SetList(self.presets)

    def tick(self, chosen: str) -> None:
        before, self._stamp = self._stamp, stamp(self._source.path)
        self._ticks = self._ticks + 1 if self._stamp == before else 0
        if self._ticks == SETTLED_TICKS or (self.problem and self._ticks % RETRY_TICKS == 3):
            try:
                self._load(chosen)
                self.loads += self._ticks == SETTLED_TICKS
            except ThereminError as error:
                self.problem = f"{error} The last good settings are in use."

    def _load(self, chosen: str) -> None:
        text = self._source.read()
        presets = self._source.parse(text or "").presets
        if refusal := LossCheck(self._source, text, self._played.value).refusal(chosen):
            raise ThereminError(refusal)
        self.presets = self.storable = presets
        self.set_list = SetList(presets)
        # Each preset repeats every setting. Laid out as it is stored, that grows up to threefold.
        if len(msgspec.json.encode(presets)) > LARGEST_BYTES / 3:
            self.storable = {name: presets[name] for name in (PLAIN, chosen) if name in presets}
        self._played.value, self.problem = text or "", None

    def _last_good_as_text(self, saved: SavedState) -> str | None:
        """The last good settings as TOML, for when there is no copy, as after an upgrade."""
        kept = saved.last_good.value
        if self._source.named or not kept or PLAIN not in kept.presets:
            return None
        defaults = self._source._replace(preset=None).parse("").presets
        is_own = kept.presets[PLAIN] != defaults[PLAIN] or kept.presets.keys() - defaults.keys()
        return shown(kept.presets) if is_own else None

    def _fall_back(self, saved: SavedState) -> str:
        kept = saved.last_good.value
        self.presets = kept.presets if kept and PLAIN in kept.presets else {}
        with suppress(ThereminError):  # a Scala file that it names may have gone
            if self._played.value is not None:
                self.presets = self._source.parse(self._played.value).presets
        if self.presets:
            return "The last good settings are in use."
        self.presets = self._source.parse("").presets
        if self._played.value is None and not saved.last_good.damage:
            return "Default settings are in use."
        saved.choose(muted=True)
        return "The last good settings are lost, so it is muted: the defaults may be louder."
