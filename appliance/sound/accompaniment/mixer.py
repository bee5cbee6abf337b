"""Mixes everything that plays along, and gives each part its share of the ceiling.

Each part peaks at 1 and has a weight beside the note's 1. Dividing by the weights' sum holds the
mix to 1 without a limiter on the note, which would delay it and make it pump.
"""

from typing import NamedTuple

import numpy as np

from appliance.commands import Loop
from appliance.settings.schema import Settings
from appliance.sound.accompaniment.backing import NO_FRAMES, Frames, TrackPlayer
from appliance.sound.accompaniment.loop_state import LoopState
from appliance.sound.accompaniment.looper import LoopTape
from appliance.sound.accompaniment.tones import Clicker, Hum, Prompter
from appliance.sound.channels import middle
from appliance.sound.pieces import LONGEST_PIECE, Pieces
from appliance.sound.ramp import GainRamp, Ramp, Samples

PIECE_S = 0.006


class Beat(NamedTuple):
    """This beat of the bar falls now."""

    number: int


class Prompt(NamedTuple):
    notes: tuple[tuple[float, float], ...]  # cents and seconds


class StartTrack(NamedTuple):
    frames: int  # 0 stops it
    rate_hz: int = 0  # that it was decoded for


Event = Loop | Beat | Prompt | StartTrack


class Arrangement(NamedTuple):
    """What should play along."""

    drone: tuple[float, bool] | None = None  # its cents, and whether it has a fifth
    bpm: float = 0  # 0 is no metronome
    beats: int = 1
    exercising: bool = False
    events: tuple[tuple[int, Event], ...] = ()  # the last few, numbered so that none is missed

    @property
    def last_event(self) -> int:
        return self.events[-1][0] if self.events else 0


class Along(NamedTuple):
    """What does play along, after the event of this number."""

    last_event: int = 0
    loop: LoopState = LoopState()
    loop_s: float = 0
    track_s: float | None = None  # None while it is stopped


class Accompaniment:
    """Outlives a renderer, so that a loop survives when the sound card is opened again."""

    def __init__(
        self, rate_hz: int, stereo: bool, track: Frames = NO_FRAMES, last_event: int = 0
    ) -> None:
        """Events up to `last_event` are over, and are not played."""
        self.rate_hz, self.stereo, self._last_event = rate_hz, stereo, last_event
        piece = min(int(PIECE_S * rate_hz), LONGEST_PIECE)
        self._drone, self._prompter = Hum(rate_hz), Prompter(rate_hz)
        self._clicker, self._track = Clicker(rate_hz), TrackPlayer(track, rate_hz)
        self._loop = LoopTape(rate_hz, piece)
        self._weights = [Ramp(0, rate_hz) for _ in range(5)]
        self._open, self._audible, self._earpiece, self._bridge = (
            Ramp(0, rate_hz) for _ in range(4)
        )
        # The note falls at once to make room, and comes back slowly.
        self._gain = GainRamp(1, rate_hz)
        self._at_rest = np.outer((0, 0, 1, 0, 1), np.ones(piece))
        self._pieces = Pieces(self._mix, self._at_rest)
        self._resting, self._last_played = True, 0.0
        self._arrangement, self._settings = Arrangement(), Settings()

    @property
    def along(self) -> Along:
        track_s = self._track.place / self.rate_hz if self._track.playing else None
        return Along(self._last_event, self._loop.state, self._loop.length_s, track_s)

    def configure(self, settings: Settings) -> None:
        self._settings, self._track.repeat = settings, settings.backing.repeat
        self._aim(self._earpiece, settings.tuning.preview)

    def mute(self, muted: bool) -> None:
        """Everything runs on, unheard by the audience."""
        self._aim(self._audible, not muted)

    def arrange(self, wanted: Arrangement) -> None:
        if wanted == self._arrangement:
            return
        self._arrangement, self._resting, self._drone.wanted = wanted, False, wanted.drone
        beat_frames = round(60 * self.rate_hz / wanted.bpm) if wanted.bpm else 0
        if beat_frames and not self._clicker.beat_frames:
            # It starts once its weight has risen, so that the first click is whole.
            self._clicker.strike(0, self._weights[0].length)
        self._clicker.beat_frames = self._loop.beat_frames = beat_frames
        self._clicker.beats = wanted.beats
        for number, event in wanted.events:
            if number > self._last_event:
                self._last_event = number
                self._follow(event)

    def fade_out(self) -> None:
        self._open.set_target(0)

    def cut(self) -> None:
        """Call this at the start and after an underrun, so that it fades in from silence."""
        self._open.jump(0)
        self._aim(self._open, True)
        self._pieces.silence(0, 1, 3)
        # The note starts again from zero, and that step must not be recorded.
        self._bridge.jump(self._last_played)
        self._bridge.set_target(0)

    def around(self, sound: Samples, earpiece: Samples | None) -> tuple[Samples, Samples | None]:
        """The audience's sound and the earpiece's, each with its part of the accompaniment."""
        if self._resting:
            return sound, earpiece
        played = middle(sound)
        if self._bridge.left:
            played = played + self._bridge.take(len(played))
        self._last_played = played.item(-1)
        rows = self._pieces.exchange(played)
        sound = (sound + (rows[:2] if self.stereo else rows[0])) * rows[2]
        return sound, None if earpiece is None else (earpiece + rows[3]) * rows[4]

    def _aim(self, ramp: Ramp, on: bool) -> None:
        """At rest no ramp moves, and one that was left half way would let the first click out."""
        (ramp.jump if self._resting else ramp.set_target)(float(on))

    def _follow(self, event: Event) -> None:
        match event:
            case Loop(move):
                self._loop.move(move)
            case Beat(number):
                self._clicker.strike(number)
            case Prompt(notes):
                self._prompter.start(notes)
            case StartTrack(frames, rate_hz):
                self._track.start(frames if rate_hz == self.rate_hz else 0)

    def _weigh(self, count: int) -> list[float | Samples]:
        wanted, settings = self._arrangement, self._settings
        parts = (
            (wanted.drone, settings.practice.drone_db),
            (self._track.playing, settings.backing.level_db),
            # From the first recording until it is cleared, so that the note keeps one level.
            (self._loop.busy, settings.looper.level_db),
            (wanted.bpm, settings.practice.metronome_db),
            (wanted.exercising, 0.0),
        )
        for ramp, (on, level_db) in zip(self._weights, parts, strict=True):
            ramp.set_target(10 ** (level_db / 20) if on else 0.0)
        return [ramp.take(count) for ramp in self._weights]

    def _mix(self, played: Samples) -> Samples:
        """Rows of left, right, their gain, the earpiece's part and its gain."""
        count, weights = len(played), self._weights
        was_silent = self._gain.value == 1 and not any(ramp.value for ramp in weights)
        drone, track, loop, click, prompt = self._weigh(count)
        private, opened = self._earpiece.take(count), self._open.take(count)
        guide = self._clicker.piece(count) * click + self._prompter.piece(count) * prompt
        shared = self._drone.piece(count) * drone + self._loop.piece(played) * loop
        if isinstance(backing := self._track.piece(count), np.ndarray):
            folded = middle(backing)
            backing = backing + (folded - backing) * private if self.stereo else folded
        heard = backing * track + (shared + guide * (1 - private))
        room = 1 / (1 + drone + track + loop + (click + prompt) * (1 - private))
        self._gain.set_target(room if isinstance(room, float) else room.item(-1))
        rows = np.empty_like(self._at_rest)
        rows[:2] = heard * (opened * self._audible.take(count))
        rows[2] = np.minimum(self._gain.take(count), room)
        rows[3], rows[4] = guide * opened, 1 / (1 + click + prompt)
        self._resting = was_silent and not any(ramp.value for ramp in weights)
        return rows
