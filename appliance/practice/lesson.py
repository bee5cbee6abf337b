"""One run of an exercise: it plays each bar, listens to the answer, and scores it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from appliance.instrument.loudness import amplitude
from appliance.instrument.motion import Motion
from appliance.instrument.tuning import PitchRange
from appliance.notes import nearest_note
from appliance.practice.exercises import TOLERANCE_CENTS, Exercise, bars_of
from appliance.practice.held_notes import held_notes
from appliance.practice.pitch_track import STEP_S, PitchTrack
from appliance.practice.progress import BarScore, LessonProgress, LessonStep
from appliance.practice.scoring import score_bar
from appliance.settings.schema import Settings
from appliance.sound.accompaniment.mixer import Prompt
from appliance.sound.cues import Cue

SHORTEST_NOTE_S = 0.25  # however fast the tempo
BREATH_S = 1.2  # before each bar, so that the last one's cue is over
AUDIBLE = 0.01  # of full volume
ANSWERED_S = 1.0  # silence for this long ends an answer
SLOWEST, SPARE_S = 2.0, 2.0  # without a silence it ends after this many times the bar, and this
PATIENCE_S, MAX_ASKS = 10.0, 3  # an unanswered bar is played again, and then the lesson ends
LONGEST_GAP_S = 0.15  # between two frames of one note
MAX_PLAYED = 100  # notes of an answer that are scored


class HandSample(NamedTuple):
    """The hands in one frame, before any correction."""

    time_s: float
    field_cents: float
    height: float  # 0 unless both hands play

    @classmethod
    def of(cls, motion: Motion, time_s: float) -> "HandSample":
        return cls(time_s, motion.field_cents.value, motion.height.value if motion.tracked else 0)


class Lesson:
    """Follows the player through an exercise. The caller sounds what `advance` returns."""

    def __init__(
        self, exercise: Exercise, settings: Settings, bpm: float, now_s: float, serial: int = 0
    ) -> None:
        self._exercise, self._serial, self._beat_s = exercise, serial, 60 / bpm
        self._bars, self._reference_hz = (
            bars_of(exercise, settings.tuning),
            settings.tuning.reference_hz,
        )
        self._scores: list[BarScore] = []
        self._answer: list[tuple[float, float, float]] = []  # time, cents and volume
        self.step: LessonStep = "playing"
        self._asks, self._ask_s, self._listen_s = 0, now_s + BREATH_S / 2, math.inf
        self._sounded_s = -math.inf

    @property
    def running(self) -> bool:
        return self.step in ("playing", "listening")

    @property
    def progress(self) -> LessonProgress:
        scores, bars = self._scores, self._bars
        bar = bars[len(scores)] if self.running else ()
        asked = tuple(nearest_note(cents, self._reference_hz)[0] for cents, _ in bar)
        points = round(sum(score.points for score in scores) / len(scores)) if scores else None
        title = self._exercise.title
        return LessonProgress(self._serial, title, self.step, len(bars), asked, (*scores,), points)

    def advance(
        self, now_s: float, samples: Iterable[HandSample], settings: Settings
    ) -> Prompt | Cue | None:
        """`samples` are those since the last call."""
        if not self.running:
            return None
        bar = self._bars[len(self._scores)]
        notes = tuple((cents, max(beats * self._beat_s, SHORTEST_NOTE_S)) for cents, beats in bar)
        bar_s = sum(length_s for _, length_s in notes)
        if now_s >= self._ask_s:
            self._asks, self._ask_s, self._listen_s = self._asks + 1, math.inf, now_s + bar_s
            return Prompt(notes)
        if now_s < self._listen_s:
            return None
        self.step = "listening"
        self._listen(samples, settings)
        if self._answer and (
            now_s - self._sounded_s > ANSWERED_S
            or now_s - self._answer[0][0] > SLOWEST * bar_s + SPARE_S
        ):
            played, self._answer = held_notes(self._track())[:MAX_PLAYED], []
            if played:  # or it was only a hand on its way somewhere
                score = score_bar([cents for cents, _ in bar], played, self._reference_hz)
                return self._mark(score, now_s)
        if not self._answer and now_s - self._listen_s > PATIENCE_S:
            if self._asks == MAX_ASKS:
                self.step = "unanswered"
                return Cue.RESET
            self.step, self._ask_s, self._listen_s = "playing", now_s, math.inf
        return None

    def _listen(self, samples: Iterable[HandSample], settings: Settings) -> None:
        pitch_range = PitchRange(settings.tuning)
        for time_s, field_cents, height in samples:
            volume = amplitude(height, settings.voice.volume_curve)
            if time_s >= self._listen_s and (self._answer or volume > AUDIBLE):
                (cents,) = pitch_range.pitches_cents([field_cents])
                self._answer.append((time_s, cents, volume))
                self._sounded_s = time_s if volume > AUDIBLE else self._sounded_s

    def _track(self) -> PitchTrack:
        times_s, cents, volumes = np.array(self._answer).T
        steps_s = np.arange(times_s[0], times_s[-1] + STEP_S / 2, STEP_S)
        gaps_s = np.diff(times_s, append=times_s[-1])[
            np.searchsorted(times_s, steps_s, "right") - 1
        ]
        levels = np.interp(steps_s, times_s, volumes) * (gaps_s < LONGEST_GAP_S)
        pitches = np.where(levels > AUDIBLE, np.interp(steps_s, times_s, cents), np.nan)
        return PitchTrack(pitches, levels)

    def _mark(self, score: BarScore, now_s: float) -> Cue:
        self._scores.append(score)
        self.step = "finished" if len(self._scores) == len(self._bars) else "playing"
        self._asks, self._ask_s, self._listen_s = 0, now_s + BREATH_S, math.inf
        errors = [note.error_cents for note in score.notes if note.error_cents is not None]
        if len(errors) < len(score.notes):
            return Cue.REFUSED
        worst = max(errors, key=abs)
        if abs(worst) <= TOLERANCE_CENTS[self._exercise.grade]:
            return Cue.IN_TUNE
        return Cue.SHARP if worst > 0 else Cue.FLAT
