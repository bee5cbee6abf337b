"""Reads the open card's mixer, and applies sound.card_level_db, on a thread of its own."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from appliance.devices.audio.card_level import CardHistory, set_up_if_fresh, wait_for_udev
from appliance.devices.audio.mixer import Mixer, MixerReading, read_mixer
from appliance.devices.audio.sound_cards import card_id, playback_cards
from appliance.errors import ThereminError
from appliance.service.ipc.messages import AudioReport
from appliance.service.supervisor.saved_state import SavedState
from appliance.settings.schema.sound import Sound

EVERY_S = 2.0
MUTED = (
    "The sound card's own mixer is muted. "
    "Unmute it in `alsamixer`, or run `theremin config set sound.card_level_db -6`."
)


class _Opening(NamedTuple):
    card_number: int
    level_db: float | str


class MixerManager:
    """Follows one opening of a card at a time."""

    def __init__(self, saved: SavedState, on_box: bool) -> None:
        """Off the box a mixer serves other programs too, so only a number sets it."""
        self._history, self._on_box = saved.sound_cards, on_box
        self._thread = ThreadPoolExecutor(1, "mixer")
        self._job: Future[tuple[Mixer, CardHistory]] | None = None
        self._opening: _Opening | None = None
        self._pause_s = 0.0
        self._visited = False
        self.reading: MixerReading | None = None
        self.problem: str | None = None
        if on_box and self._history.value is None:
            # Where a box has played before, its amplifier has been turned up to suit the cards.
            played = saved.chosen.sound_card or self._history.damage or saved.last_good.value
            heard = [saved.chosen.sound_card, *(card.name for card in playback_cards())]
            self._history.value = dict.fromkeys(filter(None, heard)) if played else {}

    def close(self) -> None:
        self._thread.shutdown()

    def holds_back(self, sound: Sound) -> bool:
        """Whether to play nothing yet, since the card's level may be about to change."""
        level_db = sound.card_level_db
        may_change = level_db != "keep" and (level_db != "auto" or self._on_box)
        applied = self._visited and self._opening and self._opening.level_db == level_db
        return may_change and not applied

    def tick(self, waited_s: float, audio: AudioReport | None, sound: Sound) -> None:
        """`audio` is None unless the card is open with these settings."""
        opening = _Opening(audio.mode.card_number, sound.card_level_db) if audio else None
        if opening != self._opening:
            self._opening, self._pause_s = opening, 0.0
            self._job = self.reading = self.problem = None
            self._visited = bool(opening and opening.card_number < 0)
        if not opening or opening.card_number < 0:  # a sound server has a volume of its own
            return
        self._pause_s -= waited_s
        if self._job and self._job.done():
            self._collect(self._job, opening)
        if not self._job and self._pause_s <= 0:
            history, self._pause_s = self._history.value or {}, EVERY_S
            self._job = self._thread.submit(self._visit, opening, history, not self._visited)

    def _collect(self, job: Future[tuple[Mixer, CardHistory]], opening: _Opening) -> None:
        self._job = None
        try:
            mixer, history = job.result()
        except (ThereminError, OSError) as error:
            # A card may be far louder than the number that was set, so it then stays silent.
            self.reading, self._visited = None, self._visited or isinstance(opening.level_db, str)
            self.problem = None if self._visited else f"Cannot apply sound.card_level_db: {error}"
            return
        self._visited, self.reading = True, mixer.reading
        self.problem = MUTED if mixer.reading.muted else None
        if self._on_box:
            self._history.value = history

    def _visit(
        self, opening: _Opening, history: CardHistory, first: bool
    ) -> tuple[Mixer, CardHistory]:
        number, level_db = opening
        if first:
            wait_for_udev(number)
        mixer = read_mixer(number)
        if level_db == "auto" and self._on_box:
            return set_up_if_fresh(mixer, history)
        if first and not isinstance(level_db, str):
            mixer = mixer.set(level_db)
        return mixer, history | {card_id(number): None}
