"""Carries out the commands for the drone, metronome, backing track, looper and exercises."""

import io
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from appliance import commands
from appliance.errors import ThereminError
from appliance.media.files import check_track
from appliance.notes import nearest_note, note_cents
from appliance.practice.exercises import EXERCISES, find_exercise
from appliance.practice.hints import Hints
from appliance.practice.lesson import Lesson
from appliance.service.control.protocol import PracticeStatus
from appliance.service.ipc.messages import AudioReport, VisionReport
from appliance.service.supervisor.track_loader import TrackLoader
from appliance.settings.file.names import brief
from appliance.settings.schema import Settings
from appliance.settings.schema.practice import FASTEST_BPM, MAX_BEATS, SLOWEST_BPM, drone_note
from appliance.sound.accompaniment.loop_state import LoopState
from appliance.sound.accompaniment.mixer import Along, Arrangement, Beat, Event, Prompt, StartTrack
from appliance.sound.cues import Cue

MAX_EVENTS = 16
TAPS = 5  # the tempo is the mean over this many


class PracticeControl:
    """Holds what should play along. Nothing here is stored, so a restart begins in silence."""

    def __init__(self, memory: io.FileIO, folder: Path, sound: Callable[[Cue], None]) -> None:
        """A track's name is taken from `folder`, and `sound` plays a cue."""
        self._settings = settings = Settings()
        self._folder, self._sound = folder, sound
        self._loader, self._hints = TrackLoader(memory), Hints()
        self._events: tuple[tuple[int, Event], ...] = ()
        self._rate_hz = 0  # of the sound card, while it works
        self._along, self._loop = Along(), LoopState()
        self._droning = self._fifth = self._clicking = False
        self._drone_note: str | None = None  # None follows the key
        self._bpm, self._beats = settings.practice.tempo_bpm, settings.practice.beats
        self._taps_s: deque[float] = deque(maxlen=TAPS)
        self._taps = 0
        self._file = _track_of(settings)
        self._backing = self._starting = False  # it plays, or will as soon as it is loaded
        self._lesson: Lesson | None = None
        self._exercise, self._lessons, self._heard_s = next(iter(EXERCISES)), 0, 0.0

    @property
    def problem(self) -> str | None:
        return self._loader.problem

    @property
    def arrangement(self) -> Arrangement:
        drone = (self._drone_cents(), self._fifth) if self._droning else None
        bpm = self._bpm * self._clicking
        return Arrangement(drone, bpm, self._beats, self._exercising, self._events)

    @property
    def status(self) -> PracticeStatus:
        loader = self._loader
        idle = "loading" if loader.loading else "stopped" if loader.frames else "none"
        return PracticeStatus(
            drone=self._drone_name() if self._droning else None,
            fifth=self._fifth,
            metronome=self._clicking,
            bpm=self._bpm,
            beats=self._beats,
            backing="playing" if self._backing else "failed" if loader.problem else idle,
            backing_file=str(self._file).encode(errors="replace").decode() if self._file else None,
            backing_s=self._along.track_s or 0.0,
            backing_length_s=loader.frames / (loader.rate_hz or 1),
            loop=self._loop.mode.value,
            loop_s=self._along.loop_s,
            lesson=self._lesson.progress if self._lesson else None,
        )

    def follow(self, settings: Settings) -> None:
        """A tempo or a track that a command gave holds until its setting changes."""
        old, self._settings = self._settings, settings
        if settings.practice.tempo_bpm != old.practice.tempo_bpm:
            self._bpm = settings.practice.tempo_bpm
        if settings.practice.beats != old.practice.beats:
            self._beats = settings.practice.beats
        if settings.backing.file != old.backing.file:
            self._file = _track_of(settings)
            self._stop_track()

    def tick(
        self, waited_s: float, vision: VisionReport | None, audio: AudioReport | None, muted: bool
    ) -> None:
        """`vision` is None while the hands are not the instrument's, as in a calibration."""
        now_s = time.monotonic()
        if audio:
            self._along = audio.along
            # Until the audio process has every event, what was asked is newer than its report.
            if audio.along.last_event == self.arrangement.last_event:
                self._loop, self._backing = audio.along.loop, audio.along.track_s is not None
        self._rate_hz = audio.mode.rate_hz if audio else 0
        self._tend_track(waited_s)
        if self._lesson:
            fresh = [each for each in (audio.hands if audio else ()) if each.time_s > self._heard_s]
            self._heard_s = fresh[-1].time_s if fresh else self._heard_s
            match self._lesson.advance(now_s, fresh, self._settings):
                case Prompt() as prompt:
                    self._send(prompt)
                case Cue() as cue:
                    self._sound(cue)
        when, earpiece = self._settings.practice.hints, self._settings.tuning.preview
        practising = not muted and (when == "always" or self._clicking or self._exercising)
        if not (vision and when != "off" and (earpiece or practising)):
            self._hints = Hints()
        elif self._lesson and self._lesson.step == "playing":
            pass  # a cue would cover the notes, and nobody should be playing yet
        elif hint := self._hints.cue(now_s, vision.motion.state, vision.too_dark):
            self._sound(hint)

    def apply(self, command: commands.PracticeCommand, muted: bool) -> str:
        """Returns a message that says what was done, or raises the reason why not."""
        match command:
            case commands.Drone():
                message = self._drone(command)
            case commands.Metronome():
                message = self._metronome(command)
            case commands.TapTempo():
                message = self._tap(time.monotonic())
            case commands.PlayBacking():
                message = self._play_track(command)
            case commands.Loop(move):
                self._need_card()
                self._loop = self._loop.after(move)
                self._send(command)
                undo = " The overdub is " + ("out." if self._loop.undone else "back.")
                undid = move == "undo" and self._loop.overdubs
                message = f"The loop is {self._loop.mode.value}.{undo if undid else ''}"
            case commands.Practise():
                message = self._practise(command)
        return f"{message} The instrument is muted." if muted else message

    def close(self) -> None:
        self._loader.close()

    @property
    def _exercising(self) -> bool:
        return bool(self._lesson and self._lesson.running)

    def _send(self, event: Event) -> None:
        self._events = (*self._events, (self.arrangement.last_event + 1, event))[-MAX_EVENTS:]

    def _need_card(self) -> None:
        """Or it would start by itself, whenever the card came back."""
        if not self._rate_hz:
            raise ThereminError("The sound card is not working. `theremin status` says why.")

    def _drone_cents(self) -> float:
        tuning = self._settings.tuning
        if self._drone_note:
            return note_cents(self._drone_note, tuning.reference_hz)
        return tuning.key_cents() - 1200

    def _drone_name(self) -> str:
        return nearest_note(self._drone_cents(), self._settings.tuning.reference_hz)[0]

    def _drone(self, command: commands.Drone) -> str:
        try:
            note = command.note and drone_note(command.note)
        except ValueError as error:
            raise ThereminError(
                f"A drone cannot be {brief(command.note or '')!r}. Name {error}."
            ) from None
        wanted = note or self._drone_note, self._fifth if command.fifth is None else command.fifth
        # A switch that names another note changes to it, and only the same one turns it off.
        sounding = self._droning and wanted == (self._drone_note, self._fifth)
        self._droning = not sounding if command.on is None else command.on
        self._drone_note, self._fifth = wanted
        if not self._droning:
            return "The drone is off."
        return f"Drone on {self._drone_name()}{' and its fifth' * self._fifth}."

    def _metronome(self, command: commands.Metronome) -> str:
        bpm = self._bpm if command.bpm is None else command.bpm
        beats = self._beats if command.beats is None else command.beats
        if not SLOWEST_BPM <= bpm <= FASTEST_BPM:
            raise ThereminError(f"The tempo must be {SLOWEST_BPM} to {FASTEST_BPM} beats a minute.")
        if not 1 <= beats <= MAX_BEATS:
            raise ThereminError(f"A bar must have 1 to {MAX_BEATS} beats.")
        sounding = self._clicking and (bpm, beats) == (self._bpm, self._beats)
        self._clicking = not sounding if command.on is None else command.on
        self._bpm, self._beats = bpm, beats
        return self._tempo() if self._clicking else "The metronome is off."

    def _tempo(self) -> str:
        return f"Metronome at {self._bpm:.0f}, with {self._beats} to the bar."

    def _tap(self, now_s: float) -> str:
        taps_s = self._taps_s
        if taps_s and now_s - taps_s[-1] < 0.8 * 60 / FASTEST_BPM:
            return "That tap came too soon."  # a switch that bounces
        if not taps_s or now_s - taps_s[-1] > 1.1 * 60 / SLOWEST_BPM:
            taps_s.clear()
            self._taps = 0
        taps_s.append(now_s)
        self._taps += 1
        if self._taps == 1:
            return "Tap again."
        bpm = 60 * (len(taps_s) - 1) / (now_s - taps_s[0])
        self._bpm, self._clicking = min(max(bpm, SLOWEST_BPM), FASTEST_BPM), True
        self._send(Beat(self._taps - 1))  # the first tap was the bar's first beat
        return self._tempo()

    def _play_track(self, command: commands.PlayBacking) -> str:
        if command.file and "\0" in command.file:
            raise ThereminError(f"{brief(command.file)!r} cannot be a file's name.")
        file = self._folder / command.file if command.file else self._file
        sounding = (self._backing or self._starting) and file == self._file
        if command.on is False or (command.on is None and sounding):
            self._stop_track()
            if self.problem:  # this gives up on a file that a command named, and ends its fault
                self._file = _track_of(self._settings)
            return "The backing track is stopped."
        if not file:
            raise ThereminError("There is no backing track. Name a file, or set backing.file.")
        self._need_card()
        if command.file:  # a mistyped name leaves the present track playing
            check_track(file)
        self._file, loader = file, self._loader
        if loader.problem or not loader.is_current(file, self._rate_hz):
            self._stop_track()
            loader.load(file, self._rate_hz)
        self._starting = True
        self._tend_track(0)
        if loader.problem:
            raise ThereminError(loader.problem)
        return f"{'Loading' if self._starting else 'Playing'} {file}."

    def _stop_track(self) -> None:
        if self._backing:
            self._send(StartTrack(0))
        self._backing = self._starting = False

    def _tend_track(self, waited_s: float) -> None:
        loader, rate_hz = self._loader, self._rate_hz
        # A preset's track is loaded ahead, so that it starts on the press and a fault shows early.
        changed = (loader.path, loader.rate_hz) != (self._file, rate_hz)
        if rate_hz and (changed or (loader.problem and not loader.is_current(self._file, rate_hz))):
            self._stop_track()
            loader.load(self._file, rate_hz)
        loader.tick(waited_s)
        if self._starting and not loader.loading:
            self._starting, self._backing = False, bool(loader.frames and rate_hz)
            if self._backing:
                self._send(StartTrack(loader.frames, rate_hz))
            else:
                self._sound(Cue.REFUSED)

    def _practise(self, command: commands.Practise) -> str:
        name = command.exercise or self._exercise
        if command.on is False or (
            command.on is None and self._exercising and name == self._exercise
        ):
            if self._lesson and self._exercising:
                self._lesson.step = "stopped"
            return "The exercise is stopped."
        self._need_card()
        exercise, self._heard_s = find_exercise(name), time.monotonic()
        self._lesson = Lesson(exercise, self._settings, self._bpm, self._heard_s, self._lessons + 1)
        self._exercise, self._lessons = name, self._lessons + 1
        self._send(Prompt(()))
        return f"{exercise.title}: listen, then play it back."


def _track_of(settings: Settings) -> Path | None:
    return Path(settings.backing.file) if settings.backing.file else None
