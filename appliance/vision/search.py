"""Look further afield for a hand that moved too fast for its edges to be followed."""

import cv2
import numpy as np

from appliance.vision import edges
from appliance.vision.frame import Picture
from appliance.vision.outline import Outline, Points

STEP_PX, STEPS = 6, 11  # 66 px each way: two metres a second at 30 fps and half a metre away
SIDE_PX = 4
EVERY = 4  # of the outline's points
# Beyond this a colour is simply wrong, and a lamp counts for no more than a wall.
MOST_LEVELS = 90

_STOPS = STEP_PX * np.arange(-STEPS, STEPS + 1)
_SHIFTS = (_STOPS + 1j * _STOPS[:, None]).ravel().astype(np.complex64)
_FINE = (_SHIFTS[np.abs(_SHIFTS) < 3 * STEP_PX] / 3).astype(np.complex64)


def _scores(bgr: Picture, outline: Outline, points: Points, shifts: Points) -> edges.Floats:
    """High where the hand's colours lie inside the outline, and not outside it."""
    across = SIDE_PX * outline.normals[::EVERY]
    places = np.concatenate((points[::EVERY] - across, points[::EVERY] + across))
    gaps = edges.sample(bgr, places[:, None] + shifts)
    gaps -= np.tile(outline.colours[::EVERY], (2, 1))[:, None]
    distances = np.minimum(cv2.transform(np.abs(gaps), np.ones((1, 3))), MOST_LEVELS)
    inner, outer = distances.reshape(2, len(across), -1).mean(axis=1)
    return np.asarray(outer - inner)


def search(bgr: Picture, outline: Outline, points: Points) -> complex | None:
    """The shift that best lays `points` on the hand, or None if nothing nearby looks like it."""
    coarse = _scores(bgr, outline, points, _SHIFTS)
    shifts = _SHIFTS[coarse.argmax()] + _FINE
    scores = _scores(bgr, outline, points, shifts)
    # A hand that changes shape fits nowhere well, and is more likely to have stayed than leapt.
    staying = 1.3 * coarse[len(coarse) // 2] > scores.max()
    expected = np.minimum(outline.heights[::EVERY] * 1.7, MOST_LEVELS).mean()
    if scores.max() < 0.3 * expected:
        return None
    return 0j if staying else complex(shifts[scores.argmax()])
