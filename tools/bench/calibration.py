"""`python -m tools.bench.calibration DATA CACHE`: calibrations from 3D hands, and play after."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from appliance.calibration.from_video import from_recording
from appliance.calibration.geometry import Calibration
from appliance.instrument.field import pitch_cents
from appliance.pipeline.frames_to_motion import Follower, survey
from appliance.settings.schema import Pitch, Settings
from appliance.vision.frame import Frame, Picture
from appliance.vision.hands import PitchHand
from tools.bench import command
from tools.bench.figures import Figure, report
from tools.bench.rendered import cast, rising, turning
from tools.bench.rendered.hearing import Curve
from tools.bench.rendered.script import Script, Stage
from tools.bench.rendered.sensor import sensed
from tools.bench.rendered.studio import Studio

FPS, LOW_S, MOVED_S, HIGH_S = 30, 1.6, 2.1, 3.7


def script(stage: Stage) -> Script:
    low, high = stage.pitch_hand(0.6), stage.pitch_hand(0.92)
    silent, loud = stage.volume_hand(0.1), stage.volume_hand(0.9)
    pitch, volume = (
        [(LOW_S, a), (MOVED_S, b), (HIGH_S, b)] for a, b in ((low, high), (silent, loud))
    )
    return Script("poses", replace(stage, fps=FPS), pitch, volume)


def _frames(pictures: list[Picture], fps: int) -> Iterator[Frame]:
    return (frame for frame, _ in sensed(pictures, fps))


def _calibrate(pictures: list[Picture]) -> Calibration:
    return from_recording(survey(_frames(pictures, FPS), Settings()))


def _cents(
    pictures: list[Picture], fps: int, calibration: Calibration, corrected: bool = True
) -> Curve:
    follower = Follower(Settings(pitch=Pitch(height_correction=corrected)), calibration)
    motions = [follower.follow(frame)[1] for frame in _frames(pictures, fps)]
    return np.array([m.field_cents.value if m.tracked else np.nan for m in motions])


def _at(cents: Curve, fps: int, end_s: float) -> float:
    return float(cents[round((end_s - 0.3) * fps) : round(end_s * fps)].mean())


def _apart_cents(one: Calibration, other: Calibration) -> float:
    hands = PitchHand(one.low_edge, 0, 0), PitchHand(one.high_edge, 0, 0)
    notes = [[pitch_cents(hand, Settings(), made) for hand in hands] for made in (one, other)]
    return float(np.ptp(notes, axis=0).max())


def figures(studio: Studio, stage: Stage) -> Iterator[Figure]:
    pictures = studio.film(script(stage)).pictures
    made = _calibrate(pictures)
    # Starting later changes each frame's noise, and which frames the network sees.
    yield Figure("two_apart_cents", _apart_cents(made, _calibrate(pictures[7:])), most=10)
    cents = _cents(pictures, FPS, made)
    yield Figure("low_pose_off_cents", _at(cents, FPS, LOW_S) + 1200)
    yield Figure("high_pose_off_cents", _at(cents, FPS, HIGH_S) - 1200)

    pictures = studio.film(rising.script(stage)).pictures
    curves = [_cents(pictures, stage.fps, made, corrected) for corrected in (False, True)]
    for way, end_s in (("up", rising.UP_S), ("down", rising.DOWN_S), ("back", rising.BACK_S)):
        whole, left = (_at(c, stage.fps, end_s) - _at(c, stage.fps, rising.LEVEL_S) for c in curves)
        yield Figure(f"uncorrected_shift_{way}_cents", whole)
        yield Figure(f"shift_left_{way}_cents", abs(left), most=max(abs(whole) / 4, 10))

    count = round(turning.PLACES_S[-1] * stage.fps)
    pictures = studio.film(turning.script(stage)).pictures[:count]
    plain, corrected = (_cents(pictures, stage.fps, made, corrected) for corrected in (False, True))
    worst_cents = float(np.nanmax(abs(corrected - plain)))
    yield Figure("correction_while_turning_cents", worst_cents, most=10)


@click.command()
@click.argument("data", type=command.FOLDER)
@click.argument("cache", type=command.KEPT_FOLDER)
def main(data: Path, cache: Path) -> None:
    """DATA and CACHE are as for tools.bench.rendered. Exits with 1 on a miss."""
    holds = True
    for stage in (cast.BEAMS, cast.WORKSHOP):
        print(stage.name)
        holds &= report(figures(Studio(data, cache), stage))
    raise SystemExit(not holds)


if __name__ == "__main__":
    command.run(main)
