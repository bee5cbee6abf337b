"""A pitch hand that glides, turns, bends and spreads: how closely and how lastingly is it held?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from appliance.settings.schema import Settings
from tools.bench.figures import Figure
from tools.bench.rendered import cast
from tools.bench.rendered.hearing import STEP_S, during, play
from tools.bench.rendered.outcome import Outcome
from tools.bench.rendered.scores import edge_cents, glitch, rms
from tools.bench.rendered.script import Script, Stage
from tools.bench.rendered.sensor import sensed
from tools.bench.rendered.studio import Studio
from tools.train.render.repertoire import POSES

START_S, END_S, GONE_S = 0.8, 3.6, 4.0
BAND_SHARE = 0.1
PLACES_S = (START_S, 1.8, 3.1)  # three moments at which the hand stands still
HOLD_S, LISTEN_S, AWAY_S = 1.0, 0.3, 0.5
VISITS_PER_ABSENCE = 4


def script(stage: Stage) -> Script:
    at = stage.pitch_hand
    bent = replace(POSES["relaxed"], wrist_bend_deg=20)
    pitch = [
        (START_S, at(0.76)),
        (1.4, replace(at(0.88), roll_deg=35, heading_deg=8)),
        (1.8, replace(at(0.86), roll_deg=10, tilt_deg=20, pose=bent)),
        (2.1, replace(at(0.86), pose=POSES["together"])),
        (2.4, replace(at(0.86), pose=POSES["spread"])),
        (3.1, replace(at(0.76), roll_deg=-30, heading_deg=-10, pose=POSES["ring"])),
        (END_S, at(0.90, 48)),
        (GONE_S, at(1.35, 48)),
    ]
    return Script("turning", stage, pitch, [(0, stage.volume_hand(0.8))])


def turning(studio: Studio, band_share: float = 0) -> Iterator[Outcome]:
    for stage in (cast.BEAMS, cast.TUBES, cast.WORKSHOP, cast.PORCH):
        film = studio.film(script(stage))
        heard, hands = play(sensed(film.pictures, stage.fps, band_share), Settings())
        frames_s, true_cents = np.array([h.time_s for h in hands]), edge_cents(film.edge_shares)
        scored = during(START_S, END_S)
        time_s = heard.time_s[scored]
        errors = heard.cents[scored] - np.interp(time_s, frames_s, true_cents)
        sounded = errors[np.isfinite(errors)]
        seen = np.array([h.pitch.edge_share if h.pitch else np.nan for h in hands])
        seen_errors = edge_cents(seen) - true_cents
        inside = (frames_s >= START_S) & (frames_s < END_S)
        tracked = seen_errors[inside & np.isfinite(seen_errors)]
        figures = [
            Figure("silent_ms", 1000 * STEP_S * (errors.size - sounded.size), most=0),
            Figure("tracked_rms_cents", rms(tracked), most=5),
            Figure("error_rms_cents", rms(sounded), most=10),
            Figure("error_rms_less_offset_cents", rms(sounded - sounded.mean()), most=10),
            Figure("glitch_cents", glitch(sounded), most=30),
        ]
        curves = {
            "sound less true edge, cents": (time_s, errors),
            "tracked less true edge, cents": (frames_s[inside], seen_errors[inside]),
        }
        yield Outcome(f"{stage.name}, {stage.fps} fps", figures, curves)


def bands(studio: Studio) -> Iterator[Outcome]:
    return turning(studio, BAND_SHARE)


def drift(studio: Studio, minutes: float) -> Iterator[Outcome]:
    for stage in (cast.BEAMS, cast.WORKSHOP):
        pictures = studio.film(script(stage)).pictures
        numbers, visits = wander(stage.fps, minutes)
        heard, _ = play(sensed((pictures[n] for n in numbers), stage.fps), Settings())
        ends_s, places, returned = (np.array(column) for column in zip(*visits, strict=True))
        cents = np.array([heard.note_cents(end_s - LISTEN_S, end_s) for end_s in ends_s])
        changes = cents - cents[places]  # the walk begins with each place in turn
        figures = [
            Figure("change_after_moving_cents", np.abs(changes[~returned]).max(), most=5),
            Figure("change_after_returning_cents", np.abs(changes[returned]).max(), most=5),
        ]
        curves = {
            f"place {place}, cents from the first visit": (ends_s[at], changes[at])
            for place in range(len(PLACES_S))
            for at in [places == place]
        }
        yield Outcome(f"{stage.name}, {ends_s[-1] / 60:.1f} minutes", figures, curves)


def wander(fps: int, minutes: float) -> tuple[list[int], list[tuple[float, int, bool]]]:
    """Frame numbers, and for each visit: its end, its place, and whether the hand had left."""
    rng = np.random.default_rng(0)
    numbers = [round(START_S * fps)]
    visits: list[tuple[float, int, bool]] = []

    def go(to_s: float, stay_s: float) -> None:
        target = round(to_s * fps)
        count = round(abs(target - numbers[-1]) / rng.uniform(0.7, 1.6)) + 1
        numbers.extend(np.rint(np.linspace(numbers[-1], target, count)).astype(int).tolist())
        numbers.extend([target] * round(stay_s * fps))

    place = -1
    while len(numbers) < 60 * minutes * fps or len(visits) <= VISITS_PER_ABSENCE:
        onward = 1 if len(visits) < len(PLACES_S) else int(rng.integers(1, len(PLACES_S)))
        place = (place + onward) % len(PLACES_S)
        leaves = bool(visits) and len(visits) % VISITS_PER_ABSENCE == 0
        if leaves:
            go(GONE_S, AWAY_S)
        go(PLACES_S[place], HOLD_S)
        visits.append((len(numbers) / fps, place, leaves))
    return numbers, visits
