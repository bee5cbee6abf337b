"""Look further afield for a hand that moved too fast for its edges to be followed."""

import numpy as np

from appliance.vision import edges
from appliance.vision.frame import Picture
from appliance.vision.outline import Outline, Points, spots

STEP_PX, STEPS = 8, 9  # 72 px each way: two metres a second at 30 fps and half a metre away
# Beyond this a colour is simply wrong, and a lamp counts for no more than a wall.
MOST_LEVELS = 110

_STOPS = STEP_PX * np.arange(-STEPS, STEPS + 1)
_SHIFTS = (_STOPS + 1j * _STOPS[:, None]).ravel().astype(np.complex64)
_FINE = (_SHIFTS[np.abs(_SHIFTS) <= 3 * STEP_PX] / 4).astype(np.complex64)
_ONES = np.ones(3, np.float32)


def _misfits(bgr: Picture, outline: Outline, places: Points, shifts: Points) -> edges.Floats:
    """Squared, so that in a blur, where every spot is half right, the middle fits best."""
    gaps = edges.sample(bgr, places[:, None] + shifts)
    gaps -= outline.colours[:, None]
    gaps *= gaps
    return np.asarray(np.minimum(gaps @ _ONES, MOST_LEVELS**2).mean(axis=0))


def search(bgr: Picture, outline: Outline, points: Points) -> complex | None:
    """The shift that best lays `points` on the hand, or None if nothing nearby looks like it."""
    places = spots(points, outline.normals)
    coarse = _misfits(bgr, outline, places, _SHIFTS)
    shifts = _SHIFTS[coarse.argmin()] + _FINE
    misfits = _misfits(bgr, outline, places, shifts)
    usual = min(float(np.median(coarse)), outline.misfit_outside)
    return complex(shifts[misfits.argmin()]) if misfits.min() < 0.55 * usual else None
