"""Movements as a camera and the tracker deliver them, and the pitch that the instrument plays."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from appliance.instrument import field
from appliance.instrument.extrapolation import Extrapolator, ramp_of
from appliance.instrument.motion_estimator import MotionEstimator
from appliance.settings.schema import Settings
from appliance.sound.voices.oscillator import LAG_S
from appliance.vision.hands import Hands, PitchHand
from appliance.vision.tracking.tracker import EDGE_NOISE_PX
from tools.bench.rendered.hearing import Curve
from tools.fit import movements
from tools.fit.movements import START_S, STEP_S, Movement
from tools.fit.residuals import Residuals

DELAYS_S = {120: 0.02, 60: 0.035, 30: 0.06}  # the usual time from capture to sound
KINDS: dict[Callable[[Generator], Movement], int] = {  # how many of each make one set
    movements.hold: 1,
    movements.spike: 1,
    movements.leap: 4,
    movements.slide: 3,
    movements.run: 1,
    movements.glide: 1,
    movements.vibrato: 3,
    movements.tremolo: 1,
}
# An uneven camera drops frames, stamps them wrongly and delivers them late. Its delay is its own.
UNEVEN_SHARE, DROPPED_SHARE, STAMP_ERROR_S, MOST_LATE_S = 0.25, 0.03, 0.0003, 0.003
ARRIVING_SHARE = 0.6  # of the takes begin on another note, which the predictor must forget
SETTINGS, WIDTH_PX = Settings(), 640


class Take(NamedTuple):
    kind: str
    movement: Movement
    fps: int
    uneven: bool
    stamps_s: Curve
    arrivals_s: Curve
    tracked_cents: Curve  # for each frame
    path_cents: Curve  # the movement with the tracker's errors, every `STEP_S`


def takes(residuals: dict[int, Residuals], sets: int, seed: int) -> list[Take]:
    rng = np.random.default_rng(seed)
    return [
        film(kind.__name__, kind(rng), fps, rng.random() < UNEVEN_SHARE, residuals[fps], rng)
        for fps in DELAYS_S
        for kind, count in KINDS.items()
        for _ in range(sets * count)
    ]


def film(
    kind: str, movement: Movement, fps: int, uneven: bool, residuals: Residuals, rng: Generator
) -> Take:
    time_s: Curve = STEP_S * np.arange(len(movement.cents), dtype=float)
    frames_s = np.arange(-rng.random() / fps, time_s[-1], 1 / fps)
    curves = residuals.still if movement.hold_s or movement.spike_cents else residuals.moving
    curve = curves[rng.integers(len(curves))]
    # The errors run forward and then backward, so that they never jump.
    there_and_back = np.r_[curve, curve[-2:0:-1]] - np.median(curve)
    errors = there_and_back.take(rng.integers(len(curve)) + np.arange(len(frames_s)), mode="wrap")
    errors[np.searchsorted(frames_s, START_S)] += movement.spike_cents
    arriving = float(rng.random() < ARRIVING_SHARE)
    cents = movement.cents + arriving * movements.arrival_cents(rng, time_s)
    path = cents + np.interp(time_s, frames_s, errors)
    tracked = np.interp(frames_s, time_s, cents) + errors
    stamps_s, arrivals_s = frames_s, frames_s + DELAYS_S[fps]
    if uneven:
        kept = rng.random(len(frames_s)) > DROPPED_SHARE
        frames_s, tracked = frames_s[kept], tracked[kept]
        stamps_s = frames_s + rng.normal(0, STAMP_ERROR_S, len(frames_s))
        delay_s = DELAYS_S[fps] * rng.uniform(0.3, 1.3)
        arrivals_s = frames_s + delay_s + rng.uniform(0, MOST_LATE_S, len(frames_s))
    return Take(kind, movement, fps, uneven, stamps_s, arrivals_s, tracked, path)


def sounded_cents(take: Take) -> Curve:
    """What the instrument's own estimator and extrapolator play, every `STEP_S`."""
    estimator, extrapolator = MotionEstimator(SETTINGS), None
    shares = 0.75 + take.tracked_cents / field.cents_per_share(SETTINGS)
    # The oscillator is asked for the pitch of `LAG_S` later, and takes that long to follow.
    sounds_s = take.arrivals_s + LAG_S
    gaps_s = np.diff(sounds_s, append=sounds_s[-1] + 1 / take.fps)
    time_s, cents = [], []
    for stamp_s, share, sound_s, gap_s in np.c_[take.stamps_s, shares, sounds_s, gaps_s].tolist():
        hand = PitchHand(share, 0.1, EDGE_NOISE_PX / WIDTH_PX)
        motion = estimator.update(Hands(stamp_s, 1, lone_pitch=hand))
        extrapolator = extrapolator or Extrapolator(motion)
        extrapolator.accept(motion)
        # The sound is straight between these times.
        into_s = [min(ramp_of(motion.interval_s), 0.99 * gap_s), gap_s]
        cents += extrapolator.at(sound_s, into_s)[0]
        time_s += [sound_s + each_s for each_s in into_s]
    return np.interp(STEP_S * np.arange(len(take.path_cents)), time_s, cents)
