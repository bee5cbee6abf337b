"""Remember the room behind the hands, as one more clue for the networks that measure them.

They are trained on rooms that are missing, shifted, relit and out of date, so a wrong memory costs
little. It is a BGRA picture whose alpha is 255 where the room is known.
"""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.vision.detection.silhouettes import Silhouette
from appliance.vision.frame import Picture
from appliance.vision.layout import COMPASS, Points
from appliance.vision.measurement.crops import Backdrop, relighting

POSSIBLE_HAND_LOGIT = -2.0
MARGIN_CELLS = 3  # round a hand, where the whole-frame network may have missed a finger
REACH_SIZES = 1.4  # from the middle of a hand to beyond its longest finger
SAME_LEVELS = 5.0
LIGHT_GRID_PX = 40  # between the pixels at which the light is compared
_MARGIN = np.ones((2 * MARGIN_CELLS + 1,) * 2, np.uint8)


def within_reach(centre: complex, size_px: float) -> Points:
    """Where a hand's fingers may be. One that was overlooked and learnt would stay overlooked."""
    return np.asarray(centre + REACH_SIZES * size_px * COMPASS, np.complex64)


def backdrop(room: Picture | None, bgr: Picture) -> Backdrop | None:
    """The room in the light of this frame, so that it follows a change of light at once."""
    if room is None:
        return None
    grid = np.s_[LIGHT_GRID_PX // 2 :: LIGHT_GRID_PX, LIGHT_GRID_PX // 2 :: LIGHT_GRID_PX]
    then, now = room[grid].reshape(-1, 4), bgr[grid].reshape(-1, 3)
    known = then[:, 3] > 0
    ratios = np.sort((now[known] + 0.5) / (then[known, :3] + 0.5), axis=0)
    if not len(ratios):
        return None
    # The mean of the middle half leaves out the hands, and is finer than one grey level.
    quarter = len(ratios) // 4
    return Backdrop(room, relighting(ratios[quarter : len(ratios) - quarter].mean(axis=0)))


def remembered(
    room: Picture | None,
    bgr: Picture,
    hand_logits: NDArray[np.float32],
    found: Sequence[Silhouette],
    tracked: Iterable[Points],
) -> Picture:
    """A new memory: this frame where it shows no hand, and the old memory where it does."""
    size_px, cells = bgr.shape[1::-1], hand_logits.shape[::-1]
    hidden = (hand_logits > POSSIBLE_HAND_LOGIT).view(np.uint8)
    for outline in [*tracked, *(within_reach(hand.centre, hand.root_area_px) for hand in found)]:
        corners = np.c_[outline.real, outline.imag] * np.divide(cells, size_px)
        cv2.fillPoly(hidden, [corners.astype(np.int32)], (1,))
    hidden_px = cv2.resize(cv2.dilate(hidden, _MARGIN), size_px, interpolation=cv2.INTER_NEAREST)

    if known := backdrop(room, bgr):
        table = np.dstack((known.relighting, np.arange(256, dtype=np.uint8)))
        old = cv2.LUT(known.bgra, table)
    else:
        old = np.zeros((*bgr.shape[:2], 4), np.uint8)
    for hand in found:
        # A hand that was overlooked has been learnt as part of the room, and would hide there.
        x, y = hand.inside_px().astype(int).T
        gaps = np.abs(bgr[y, x] - old[y, x, :3].astype(np.int16)).max(axis=1)
        if hand.sure and np.median(gaps) < SAME_LEVELS:
            old[y.min() : y.max() + 1, x.min() : x.max() + 1] = 0
    return np.asarray(cv2.copyTo(old, hidden_px, cv2.cvtColor(bgr, cv2.COLOR_BGR2BGRA)), np.uint8)
