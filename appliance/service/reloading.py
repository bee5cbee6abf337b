"""The settings in force: the file's, or the last good ones while it has a mistake."""

from appliance.config.source import Presets, Source
from appliance.durable import stamp
from appliance.errors import ThereminError
from appliance.service.memory import LastGood, Slot

# Editors and scp empty a file, or move it away, before they write it.
SETTLED_TURNS = 2
# The cure may lie in another file, such as a scale.
RETRY_TURNS = 30


class Reloading:
    def __init__(self, source: Source, last_good: Slot[LastGood] | None) -> None:
        """Without `last_good` to fall back on, a mistake at the start is raised."""
        self._source = source
        self._stamp, self._turns = stamp(source.path), SETTLED_TURNS
        self.problem: str | None = None
        self.loads = 0
        self.presets: Presets = {}
        try:
            if last_good and last_good.value and self._stamp:
                self._refuse_empty()  # as a power cut leaves a file that was just saved
            self.presets = source.load()
        except ThereminError as error:
            if not last_good:
                raise
            kept = last_good.value
            self.presets = kept.presets if kept and kept.presets else source.parse("").presets
            self.problem = f"{error} {'The last good' if kept else 'Default'} settings are in use."

    def turn(self) -> None:
        before, self._stamp = self._stamp, stamp(self._source.path)
        self._turns = self._turns + 1 if self._stamp == before else 0
        if self._turns == SETTLED_TURNS or (self.problem and self._turns % RETRY_TURNS == 3):
            try:
                self._refuse_empty()
                self.presets, self.problem = self._source.load(), None
                self.loads += self._turns == SETTLED_TURNS
            except ThereminError as error:
                self.problem = f"{error} The last good settings are in use."

    def _refuse_empty(self) -> None:
        """Taken as a wish for the defaults, a lost file could make a quiet box loud."""
        if not self._stamp or self._stamp.size_bytes == 0:
            how = "empty" if self._stamp else "gone"
            raise ThereminError(
                f"{self._source.path} is {how}. Save it again, or run `theremin config reset`."
            )
