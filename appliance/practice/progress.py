"""How an exercise is going, as the status tells it. Every command imports this, so it is light."""

from typing import Literal

from msgspec import Struct

LessonStep = Literal["playing", "listening", "finished", "stopped", "unanswered"]


class ScoredNote(Struct, frozen=True):
    note: str
    error_cents: float | None = None  # None if it was left out
    wander_cents: float | None = None


class BarScore(Struct, frozen=True):
    points: int  # of 100
    notes: tuple[ScoredNote, ...]
    extra_notes: int


class LessonProgress(Struct, frozen=True):
    serial: int  # tells one run from the next
    title: str
    step: LessonStep
    bars: int
    asked: tuple[str, ...]  # the notes of the present bar, while it runs
    scores: tuple[BarScore, ...]  # of the bars before it
    points: int | None  # their mean
