"""Figures from curves of one point a millisecond. NaN in a curve is silence."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from appliance.instrument.field import pitch_cents
from appliance.settings.schema import Settings
from appliance.vision.hands import PitchHand
from tools.bench.rendered.hearing import SILENT_DB, STEP_S, Curve

GLITCH_S = 0.1


def edge_cents(edge_shares: Curve) -> Curve:
    """The notes that the default field gives these edges."""
    return np.array([pitch_cents(PitchHand(share, 0, 0), Settings()) for share in edge_shares])


def rms(errors: Curve) -> float:
    return float(np.sqrt(np.mean(errors**2))) if errors.size else np.nan


def glitch(errors: Curve) -> float:
    """The furthest that the error gets from its median over the `GLITCH_S` before.

    A median centred on the moment would follow a step, and so see only spikes.
    """
    width = round(GLITCH_S / STEP_S)
    if len(errors) <= width:
        return np.nan
    usual = np.median(sliding_window_view(errors[:-1], width), axis=1)
    return float(np.abs(errors[width:] - usual).max())


def swell_db(level_db: Curve) -> float:
    """The most that an audible level climbs above its lowest so far."""
    audible_db = np.maximum(level_db, SILENT_DB)
    return float((audible_db - np.minimum.accumulate(audible_db)).max())


def gaps_db(level_db: Curve, strokes: int) -> Curve:
    """Each gap's depth below the quieter of its two notes. The curve begins and ends in a gap."""
    notes = np.array_split(np.arange(len(level_db)), strokes)
    crests = np.array([note[level_db[note].argmax()] for note in notes])
    floors_db = np.minimum.reduceat(level_db, crests)[:-1]
    return np.minimum(level_db[crests[:-1]], level_db[crests[1:]]) - floors_db
