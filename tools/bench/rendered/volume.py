"""A volume hand that plays staccato, and one that changes shape without changing height."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from appliance.settings.schema import Settings
from tools.bench.figures import Figure
from tools.bench.rendered import cast
from tools.bench.rendered.hearing import during, play
from tools.bench.rendered.outcome import Outcome
from tools.bench.rendered.scores import gaps_db
from tools.bench.rendered.script import DELAYS_S, Script, Stage
from tools.bench.rendered.sensor import sensed
from tools.bench.rendered.studio import Studio
from tools.train.render.repertoire import POSES

START_S = 1.0
STROKE_CM, STROKE_HZ, STROKES = 4.0, 6, 18
SHAPES: dict[str, dict] = {
    "fist": {"pose": POSES["fist"]},
    "tilt": {"tilt_deg": 45},
    "roll": {"roll_deg": 50},
}
CHANGE_S, HOLD_S, OPEN_S, LISTEN_S = 0.3, 0.8, 0.4, 0.1
SHAPE_S = 2 * CHANGE_S + HOLD_S + OPEN_S


def strokes_script(stage: Stage) -> Script:
    """Each stroke ends at the silent height and goes no lower."""
    ends = stage.volume_hand(0, STROKE_CM), stage.volume_hand(0)
    volume = [(START_S + half / 2 / STROKE_HZ, ends[half % 2]) for half in range(2 * STROKES + 3)]
    return Script("strokes", stage, [(0, stage.pitch_hand(0.85))], volume)


def strokes(studio: Studio) -> Iterator[Outcome]:
    for stage in (cast.BEAMS, cast.TUBES, cast.WORKSHOP, cast.PORCH):
        pictures = studio.film(strokes_script(stage)).pictures
        heard, _ = play(sensed(pictures, stage.fps), Settings(), DELAYS_S[stage.fps])
        first_s = START_S + 0.5 / STROKE_HZ + DELAYS_S[stage.fps]
        level_db = heard.level_db[during(first_s, first_s + STROKES / STROKE_HZ)]
        notes_db = [note.max() for note in np.array_split(level_db, STROKES)]
        figures = [
            Figure("shallowest_gap_db", gaps_db(level_db, STROKES).min(), least=40),
            # The square law gives -27 dB at the top of a stroke.
            Figure("quietest_note_db", min(notes_db), least=-40),
        ]
        curves = {"level, dB": (heard.time_s, heard.level_db)}
        yield Outcome(f"{stage.name}, {stage.fps} fps", figures, curves)


def shapes_script(stage: Stage) -> Script:
    flat = stage.volume_hand(0.5)
    volume = [(START_S, flat)]
    for changes in SHAPES.values():
        changed = replace(flat, **changes)
        for span_s, end in (
            (CHANGE_S, changed),
            (HOLD_S, changed),
            (CHANGE_S, flat),
            (OPEN_S, flat),
        ):
            volume.append((volume[-1][0] + span_s, end))
    return Script("shapes", stage, [(0, stage.pitch_hand(0.85))], volume)


def shapes(studio: Studio) -> Iterator[Outcome]:
    for stage in (cast.BEAMS, cast.WORKSHOP, cast.DOORWAY):
        pictures = studio.film(shapes_script(stage)).pictures
        heard, _ = play(sensed(pictures, stage.fps), Settings(), DELAYS_S[stage.fps])
        starts_s = [START_S + number * SHAPE_S for number in range(len(SHAPES))]
        opens_db = [float(np.median(heard.level_db[during(s - LISTEN_S, s)])) for s in starts_s]
        figures = [Figure("open_hand_db", opens_db[0], least=-20)]  # the square law gives -12
        for name, start_s, open_db in zip(SHAPES, starts_s, opens_db, strict=True):
            loudest_db = heard.level_db[during(start_s, start_s + SHAPE_S)].max()
            # An earlier shape may have left the level high or low, and neither may hide a rise.
            louder_db = loudest_db - min(open_db, opens_db[0])
            figures.append(Figure(f"louder_in_{name}_db", louder_db, most=1))
        yield Outcome(stage.name, figures, {"level, dB": (heard.time_s, heard.level_db)})
