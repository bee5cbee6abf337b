"""Compares the notes of an answer with those that were asked for."""

import functools
from itertools import groupby

from appliance.notes import nearest_note
from appliance.practice.held_notes import HeldNote
from appliance.practice.progress import BarScore, ScoredNote

FULL_MARKS_CENTS, NO_MARKS_CENTS = 5.0, 55.0
EXTRA_NOTE = 0.25  # of a note's marks, or playing every note would always hit the right one
WRONG_CENTS = 300.0  # notes that are further off than this are all equally wrong


def score_bar(asked_cents: list[float], played: list[HeldNote], reference_hz: float) -> BarScore:
    """Pitch is scored, and rhythm is not. A repeated note counts once, since it may be tied."""
    asked = [cents for cents, _ in groupby(asked_cents)]

    @functools.cache
    def paired(wanted: int, given: int) -> tuple[float, tuple[HeldNote | None, ...]]:
        """The cost and the pairing of the notes from these two on, in their order."""
        if wanted == len(asked) or given == len(played):
            return 2 * WRONG_CENTS * (len(asked) - wanted), (None,) * (len(asked) - wanted)
        off_cents = min(abs(played[given].pitch_cents - asked[wanted]), WRONG_CENTS)
        cost, rest = paired(wanted + 1, given + 1)
        left_cost, left = paired(wanted + 1, given)
        return min(
            (cost + off_cents, (played[given], *rest)),
            paired(wanted, given + 1),
            (left_cost + 2 * WRONG_CENTS, (None, *left)),
            key=lambda choice: choice[0],
        )

    notes, marks, pairing = [], 0.0, paired(0, 0)[1]
    for cents, held in zip(asked, pairing, strict=True):
        name, _ = nearest_note(cents, reference_hz)
        if held is None:
            notes.append(ScoredNote(name))
            continue
        notes.append(ScoredNote(name, held.pitch_cents - cents, held.wander_cents))
        # A note that wanders through the right pitch is not held on it.
        off_cents = abs(complex(held.pitch_cents - cents, held.wander_cents))
        marks += min(max((NO_MARKS_CENTS - off_cents) / (NO_MARKS_CENTS - FULL_MARKS_CENTS), 0), 1)
    extra = sum(
        held not in pairing and min(abs(held.pitch_cents - c) for c in asked) > NO_MARKS_CENTS
        for held in played
    )
    return BarScore(round(100 * marks / (len(asked) + EXTRA_NOTE * extra)), tuple(notes), extra)
