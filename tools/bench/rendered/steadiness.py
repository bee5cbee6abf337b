"""A held note, a slow glide, a small vibrato and a swell. The steadying constants are set by it."""

from collections.abc import Iterator

import numpy as np

from appliance.settings.schema import Settings
from tools.bench.figures import Figure
from tools.bench.rendered import cast
from tools.bench.rendered.hearing import during, play
from tools.bench.rendered.outcome import Outcome
from tools.bench.rendered.scores import edge_cents
from tools.bench.rendered.script import DELAYS_S, Script, Stage
from tools.bench.rendered.sensor import sensed
from tools.bench.rendered.studio import Studio

SETTLED_S, HELD_S, GLIDED_S, SWUNG_S, END_S = 0.7, 1.5, 2.7, 3.7, 4.4
VIBRATO_HZ, VIBRATO_SHARE = 5.5, 0.008
WOBBLE_STEPS = 81  # errors that last longer than this many milliseconds are not heard as wobble


def script(stage: Stage) -> Script:
    at = stage.pitch_hand
    pitch = [(HELD_S, at(0.72)), (GLIDED_S, at(0.82))]
    for half in range(1, round(2 * VIBRATO_HZ * (SWUNG_S - GLIDED_S)) + 1):
        pitch.append((GLIDED_S + half / 2 / VIBRATO_HZ, at(0.82 + VIBRATO_SHARE * (half % 2))))
    volume = [(SWUNG_S, stage.volume_hand(0.7)), (END_S, stage.volume_hand(0.4))]
    return Script("steadiness", stage, pitch, volume)


def steadiness(studio: Studio) -> Iterator[Outcome]:
    for stage in (cast.BEAMS, cast.TUBES, cast.WORKSHOP, cast.PORCH):
        film = studio.film(script(stage))
        heard, hands = play(sensed(film.pictures, stage.fps), Settings(), DELAYS_S[stage.fps])
        frames_s = [h.time_s for h in hands]
        errors = heard.cents - np.interp(heard.time_s, frames_s, edge_cents(film.edge_shares))
        wobble = errors - np.convolve(errors, np.full(WOBBLE_STEPS, 1 / WOBBLE_STEPS), "same")
        held, glide = during(SETTLED_S, HELD_S), during(HELD_S + 0.2, GLIDED_S - 0.1)
        figures = [
            Figure("offset_cents", errors[held].mean()),
            Figure("jitter_cents", heard.cents[held].std(), most=0.5),
            Figure("level_jitter_db", heard.level_db[held].std(), most=0.1),
            Figure("glide_wobble_cents", wobble[glide].std(), most=2),
            Figure("vibrato_error_cents", errors[during(GLIDED_S + 0.4, SWUNG_S)].std()),
        ]
        curves = {"sound less true edge, cents": (heard.time_s, errors)}
        yield Outcome(f"{stage.name}, {stage.fps} fps", figures, curves)
