"""Split the network's maps into the hands that it proposes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.vision.detection.network import Logits
from appliance.vision.frame import Picture

# sqrt(area / picture area). A hand this small is over 1.5 m from a 62 degree lens.
SMALLEST_SIZE = 0.065
# A cell belongs to a hand's blob from this share up, which keeps a faint finger joined on.
LEAST_SHARE = 0.29
_LEAST_LOGIT = math.log(LEAST_SHARE / (1 - LEAST_SHARE))
# People draw a little outside a hand. A sharp rim moves out by about this share of a cell, and the
# slow fade across the wrist hardly at all.
RIM = 0.3
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
# Faces and wood can light up the mask, but seldom with a confident palm as well.
SURE_PALM_LOGIT = 1.0
SURE_HAND_LOGIT = 1.6
# Short of these lie faint hands, but also lamps and skylights, so in play such a thing must move.
CERTAIN_PALM_LOGIT, CERTAIN_HAND_LOGIT = 2.2, 1.8


@dataclass(frozen=True)
class Silhouette:
    """One hand, as a piece of the network's map: positive on the hand, and on no other hand."""

    logits: NDArray[np.float32]
    cell_px: tuple[float, float]  # the width and height of a cell, in picture pixels
    corner: tuple[int, int]  # the piece's first column and row in the whole map
    sure: bool  # the less sure this network is, the surer the hand-crop network must be
    certain: bool

    @property
    def centre(self) -> complex:
        return complex(*self.inside_px().mean(axis=0))

    @property
    def root_area_px(self) -> float:
        return math.sqrt(np.count_nonzero(self.logits > 0) * math.prod(self.cell_px))

    def inside_px(self) -> NDArray[np.float64]:
        """The x and y of each of its cells."""
        return np.asarray(
            (np.argwhere(self.logits > 0)[:, ::-1] + self.corner + 0.5) * self.cell_px - 0.5
        )

    def to_picture(self) -> NDArray[np.float64]:
        """The affine map from this piece's cells to the picture's pixels."""
        cell = np.array(self.cell_px)
        return np.asarray(np.c_[np.diag(cell), (np.array(self.corner) + 0.5) * cell - 0.5])


def _owners(blob: NDArray[np.bool_], palm: NDArray[np.float32]) -> list[NDArray[np.bool_]]:
    """Hands that touch make one blob with a palm for each; a cell goes to the nearest palm."""
    seeds = (blob & (palm > -1)).view(np.uint8)
    count, numbered, stats, _ = cv2.connectedComponentsWithStats(seeds)
    areas = stats[:, cv2.CC_STAT_AREA]
    palms = [
        numbered != number
        for number in range(1, count if count > 2 else 0)
        if areas[number] > 0.25 * areas[1:].max()
        and palm[numbered == number].max() > SURE_PALM_LOGIT
    ]
    if len(palms) < 2:
        return [blob]
    distances = [cv2.distanceTransform(away.view(np.uint8), cv2.DIST_L2, 3) for away in palms]
    nearest = np.argmin(distances, axis=0)
    return [blob & (nearest == number) for number in range(len(palms))]


def silhouettes(logits: Logits, width_px: int, height_px: int) -> list[Silhouette]:
    rows, columns = logits.hand.shape
    palms = np.asarray(cv2.resize(logits.palm, (columns, rows)), np.float32)
    covered = (logits.hand > _LEAST_LOGIT).view(np.uint8)
    count, numbered, stats, _ = cv2.connectedComponentsWithStats(covered)
    least_cells = SMALLEST_SIZE**2 * rows * columns
    found = []
    for number in np.flatnonzero(stats[1:count, cv2.CC_STAT_AREA] >= least_cells) + 1:
        x, y, width, height = (int(value) for value in stats[number, :4])
        left, top = max(x - 2, 0), max(y - 2, 0)
        window = np.s_[top : y + height + 2, left : x + width + 2]
        hand, palm = logits.hand[window], palms[window]
        for own in _owners(numbered[window] == number, palm):
            piece = np.where(own | (hand <= _LEAST_LOGIT), hand, np.float32(-4))
            inside = piece > 0
            if np.count_nonzero(inside) >= least_cells:
                palm_logit, hand_logit = float(palm[inside].max()), float(piece[inside].mean())
                sure = palm_logit > SURE_PALM_LOGIT and hand_logit > SURE_HAND_LOGIT
                certain = palm_logit > CERTAIN_PALM_LOGIT and hand_logit > CERTAIN_HAND_LOGIT
                cell_px = (width_px / columns, height_px / rows)
                found.append(Silhouette(piece, cell_px, (left, top), sure, certain))
    return found


def coverage(
    silhouette: Silhouette, to_target: NDArray[np.float64], size: tuple[int, int]
) -> Picture:
    """The hand as 0 or 1, through an affine map from its cells to a picture of this size."""
    # Shares of a cell interpolate to the outline; logits would pull it toward the surer side.
    shares = 1 / (1 + np.exp(-silhouette.logits))
    shares += RIM * (cv2.dilate(shares, _CROSS) - shares)
    fine = cv2.warpAffine(
        shares, to_target, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(fine > 0.5).view(np.uint8)


def mask_of(hands: Iterable[Silhouette], width_px: int, height_px: int) -> Picture:
    """255 on each hand."""
    mask = np.zeros((height_px, width_px), np.uint8)
    for hand in hands:
        cell = np.array(hand.cell_px)
        first = (cell * hand.corner).astype(int)
        last = np.ceil(np.add(hand.corner, hand.logits.shape[::-1]) * cell).astype(int)
        window = mask[first[1] : last[1], first[0] : last[0]]
        to_window = hand.to_picture()
        to_window[:, 2] -= first
        window |= 255 * coverage(hand, to_window, (window.shape[1], window.shape[0]))
    return mask
