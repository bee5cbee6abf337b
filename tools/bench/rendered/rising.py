"""A pitch hand that moves straight up and down, with and without the correction for height."""

from collections.abc import Iterator
from dataclasses import replace

import msgspec
import numpy as np

from appliance.settings.schema import Settings
from tools.bench.figures import Figure
from tools.bench.rendered import cast
from tools.bench.rendered.hearing import Heard, play
from tools.bench.rendered.outcome import Outcome
from tools.bench.rendered.script import Script, Stage
from tools.bench.rendered.sensor import sensed
from tools.bench.rendered.studio import Studio

MOVE_CM, MOVE_S, HOLD_S, LISTEN_S = 5.0, 0.4, 1.0, 0.3
# When each hold ends: at playing height, above it, at playing height again, and below it.
LEVEL_S, UP_S, BACK_S, DOWN_S = (HOLD_S + n * (MOVE_S + HOLD_S) for n in range(4))


def script(stage: Stage) -> Script:
    level = stage.pitch_hand(0.85)
    pitch = [(LEVEL_S, level)]
    for end_s, rise_cm in ((UP_S, MOVE_CM), (BACK_S, 0), (DOWN_S, -MOVE_CM)):
        held = replace(level, height_cm=level.height_cm + rise_cm)
        pitch += [(end_s - HOLD_S, held), (end_s, held)]
    return Script("rising", stage, pitch, [(0, stage.volume_hand(0.8))])


def rising(studio: Studio) -> Iterator[Outcome]:
    for stage in (cast.BEAMS, cast.WORKSHOP, cast.DOORWAY):
        pictures, settings = studio.film(script(stage)).pictures, Settings()
        plain, hands = play(sensed(pictures, stage.fps), settings)
        palms = [h.pitch.palm_share for h in hands if h.pitch and LISTEN_S < h.time_s < LEVEL_S]
        if not palms:
            yield Outcome(stage.name, [Figure("frames_to_calibrate_on", 0, least=1)], {})
            continue
        pitch = msgspec.structs.replace(settings.pitch, reference_palm=float(np.median(palms)))
        settings = msgspec.structs.replace(settings, pitch=pitch)
        corrected, _ = play(sensed(pictures, stage.fps), settings)
        figures = []
        for way, end_s in (("up", UP_S), ("down", DOWN_S)):
            whole, left = _shift_cents(plain, end_s), _shift_cents(corrected, end_s)
            figures += [
                Figure(f"uncorrected_shift_{way}_cents", whole),
                Figure(f"shift_left_{way}_percent", 100 * abs(left / whole), most=25),
            ]
        curves = {
            f"{label}, cents": (heard.time_s, heard.cents)
            for label, heard in (("uncorrected", plain), ("corrected", corrected))
        }
        yield Outcome(stage.name, figures, curves)


def _shift_cents(heard: Heard, end_s: float) -> float:
    return heard.note_cents(end_s - LISTEN_S, end_s) - heard.note_cents(LEVEL_S - LISTEN_S, LEVEL_S)
