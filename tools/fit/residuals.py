"""The tracker's errors on rendered films, which the fitter adds to its own movements."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from appliance.errors import ThereminError
from appliance.pipeline.frames_to_motion import Follower
from appliance.settings.schema import Settings
from tools.bench.rendered import cast
from tools.bench.rendered.hearing import Curve
from tools.bench.rendered.scores import edge_cents
from tools.bench.rendered.script import Script, Stage
from tools.bench.rendered.sensor import sensed
from tools.bench.rendered.studio import Film, Studio

FILM_FPS = 120  # slower cameras get every second or fourth picture
SETTLED_S, HELD_S = 0.7, 1.7


class Residuals(NamedTuple):
    """The tracked edge less the true one, in cents: a curve for each film, a point a frame."""

    still: list[Curve]
    moving: list[Curve]


def script(stage: Stage) -> Script:
    """The hand rests, glides, swings, and comes back while it turns a little."""
    at = stage.pitch_hand
    pitch = [(HELD_S, at(0.74)), (2.5, at(0.82))]
    pitch += [(2.5 + 0.09 * half, at(0.82 + 0.01 * (half % 2))) for half in range(1, 8)]
    pitch += [(3.7, replace(at(0.76), roll_deg=8, heading_deg=3))]
    return Script("residuals", replace(stage, fps=FILM_FPS), pitch, [(0, stage.volume_hand(0.7))])


def measure(studio: Studio, rates_fps: list[int]) -> dict[int, Residuals]:
    found = {fps: Residuals([], []) for fps in rates_fps}
    for stage in (cast.BEAMS, cast.TUBES, cast.WORKSHOP, cast.PORCH):
        film = studio.film(script(stage))
        for fps, residuals in found.items():
            errors, held = _errors_cents(film, fps), round(HELD_S * fps)
            if np.isnan(errors[round(SETTLED_S * fps) :]).any():
                raise ThereminError(
                    f"The tracker loses a hand in the film {stage.name} at {fps} fps. "
                    "Mend that before fitting the predictor."
                )
            residuals.still.append(errors[round(SETTLED_S * fps) : held])
            residuals.moving.append(errors[held:])
    return found


def _errors_cents(film: Film, fps: int) -> Curve:
    shown = slice(None, None, FILM_FPS // fps)
    with Follower(Settings()) as follower:
        seen = [follower.follow(frame)[0].pitch for frame, _ in sensed(film.pictures[shown], fps)]
    shares = np.array([hand.edge_share if hand else np.nan for hand in seen])
    return edge_cents(shares) - edge_cents(film.edge_shares[shown])
