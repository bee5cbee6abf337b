"""The order in which next, previous and song numbers choose the presets."""

from appliance.errors import ThereminError
from appliance.settings.file.presets import PLAIN
from appliance.settings.file.source import Presets, find_preset


class SetList:
    """The songs, numbered from 1. One whose preset is missing keeps its number, and is skipped."""

    def __init__(self, presets: Presets) -> None:
        self._presets = presets
        spelt = {name.casefold(): name for name in presets}
        written = presets[PLAIN].stage.set_list
        self.names = tuple(spelt.get(name.casefold(), name) for name in written)
        self._order = self.names or tuple(presets)

    @property
    def problem(self) -> str | None:
        try:
            for number, name in enumerate(self.names, 1):
                if name not in self._presets:
                    self.preset_of(number)
        except ThereminError as error:
            return str(error)
        return None

    def preset_of(self, number: int) -> str:
        if not 1 <= number <= len(self._order):
            what = "The set list has" if self.names else "With no set list, the presets have"
            raise ThereminError(f"There is no song {number}. {what} 1 to {len(self._order)}.")
        try:
            return find_preset(self._order[number - 1], self._presets)
        except ThereminError as error:
            raise ThereminError(f"Song {number} of stage.set_list is skipped. {error}") from None

    def number_of(self, preset: str, last: int) -> int | None:
        """Of several songs with this preset, the nearest to the number that was chosen last."""
        numbers = (number for number, name in enumerate(self._order, 1) if name == preset)
        return min(numbers, key=lambda number: (abs(number - last), -number), default=None)

    def beside(self, preset: str, last: int, step: int) -> int:
        """The next song for a step of 1 and the one before for -1, round the ends of the list.

        From a preset outside the list, the set goes on after song `last`, or back to it.
        """
        count = len(self._order)
        start = self.number_of(preset, last) or min(last, count) + (step < 0)
        for steps in range(1, count + 1):
            index = (start - 1 + step * steps) % count
            if self._order[index] in self._presets:
                return index + 1
        raise ThereminError(f"No song can be played. {self.problem}")
