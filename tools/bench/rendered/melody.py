"""A melody with rests, through a normal and a wide lens."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from appliance.settings.schema import Settings
from tools.bench.figures import Figure
from tools.bench.rendered import cast
from tools.bench.rendered.hearing import SILENT_DB, during, play
from tools.bench.rendered.outcome import Outcome
from tools.bench.rendered.scores import edge_cents, swell_db
from tools.bench.rendered.script import DELAYS_S, Script, Stage
from tools.bench.rendered.sensor import sensed
from tools.bench.rendered.studio import Studio

SEMITONE_SHARE = 0.4 / 24
# Semitones above the first, and the seconds between which the pitch hand holds them.
NOTES = ((0, 0.4, 0.8), (4, 1.0, 1.4), (7, 2.2, 2.6), (5, 2.8, 3.2), (2, 4.9, 5.3))
# The volume hand sets off, is down or gone, sets off again and is back.
LOWERED_S, LEFT_S = (1.4, 1.65, 1.95, 2.2), (3.2, 3.7, 4.1, 4.5)
SETTLE_S = 0.15  # covers the delay and the fade
AUDIBLE_DB = -20.0  # the hand is at a height that should give -6


def script(stage: Stage) -> Script:
    pitch = [
        (time_s, stage.pitch_hand(0.77 + semitones * SEMITONE_SHARE))
        for semitones, *times_s in NOTES
        for time_s in times_s
    ]
    up, down = stage.volume_hand(0.7), stage.volume_hand(0, -2)
    # It leaves by the side before it is low enough for silence.
    gone = replace(stage.volume_hand(0.15), x_cm=38)
    volume = zip(LOWERED_S + LEFT_S, (up, down, down, up, up, gone, gone, up), strict=True)
    return Script("melody", stage, pitch, list(volume))


def melody(studio: Studio) -> Iterator[Outcome]:
    wide = (replace(stage, lens_deg=79.0) for stage in (cast.BEAMS, cast.DOORWAY))
    for stage in (cast.WORKSHOP, cast.PORCH, *wide):
        film = studio.film(script(stage))
        heard, _ = play(sensed(film.pictures, stage.fps), Settings(), DELAYS_S[stage.fps])
        true_cents, level_db = edge_cents(film.edge_shares), heard.level_db
        errors = np.array(
            [
                heard.note_cents(start_s + SETTLE_S, end_s) - true_cents[round(end_s * stage.fps)]
                for _, start_s, end_s in NOTES
            ]
        )
        notes_db = [
            level_db[during(start_s + SETTLE_S, end_s)].min() for _, start_s, end_s in NOTES
        ]
        rests = (LOWERED_S, LEFT_S)
        rests_db = [level_db[during(rest[1] + SETTLE_S, rest[2])].max() for rest in rests]
        lowering_db, leaving_db = (swell_db(level_db[during(rest[0], rest[2])]) for rest in rests)
        figures = [
            Figure("note_error_cents", np.abs(errors).max(), most=50),
            Figure("interval_error_cents", np.abs(np.diff(errors)).max(), most=10),
            Figure("quietest_note_db", min(notes_db), least=AUDIBLE_DB),
            Figure("loudest_rest_db", max(rests_db), most=SILENT_DB),
            Figure("swell_while_lowering_db", lowering_db, most=1),
            Figure("swell_while_leaving_db", leaving_db, most=1),
        ]
        ends_s = np.array([end_s for *_, end_s in NOTES])
        curves = {"level, dB": (heard.time_s, level_db), "note error, cents": (ends_s, errors)}
        yield Outcome(f"{stage.name}, {stage.lens_deg:g} degrees", figures, curves)
