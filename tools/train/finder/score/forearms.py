"""Find the forearms that labels leave out, for arms that leave by the picture's bottom."""

import cv2
import numpy as np

from appliance.vision.frame import Picture
from tools.train.data.parts import Part
from tools.train.data.stock import Photo
from tools.train.scenes.lighting import Floats

_SEARCH_WIDTH_PX = 320
_WRIST_SHARE = 0.12  # of a hand's height


def limbs(photo: Photo) -> Floats:
    """Coverage of the labelled hands, and of the skin that GrabCut follows down from each."""
    covered = (photo.label >= Part.HAND).astype(np.float32)
    scale = _SEARCH_WIDTH_PX / covered.shape[1]
    small = cv2.resize(photo.bgr, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    label = cv2.resize(photo.label, small.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    for code in np.unique(label[label >= Part.HAND]):
        arm = _forearm(np.asarray(small, np.uint8), (label == code).view(np.uint8))
        covered = np.maximum(covered, cv2.resize(arm, covered.shape[::-1]))
    return _snapped(covered, photo.bgr[..., 2].astype(np.float32))


def _snapped(covered: Floats, red: Floats) -> Floats:
    """A guided filter moves the outline onto the picture's own edges.

    Skin altered along the label's very outline would show the network the answer.
    """

    def mean(plane: Floats) -> Floats:
        return np.asarray(cv2.blur(plane, (red.shape[1] // 55 | 1,) * 2), np.float32)

    level, share = mean(red), mean(covered)
    slope = (mean(red * covered) - level * share) / (mean(red * red) - level * level + 30)
    fitted = mean(slope) * red + mean(share - slope * level)
    return np.asarray(np.clip(2 * fitted - 0.5, 0, 1), np.float32)


def _forearm(bgr: Picture, hand: Picture) -> Floats:
    rows, columns = np.nonzero(hand)
    top = int(rows.max() - _WRIST_SHARE * np.ptp(rows))
    wrist = columns[rows >= top]
    # Wrists bend, so the arm is guessed to lean a little, whatever the hand does.
    lean = np.clip((wrist.mean() - columns.mean()) / max(top - rows.mean(), 1), -0.3, 0.3)
    y, x = np.indices(hand[top:].shape)
    aside = np.abs(x - wrist.mean() - lean * y) / (np.ptp(wrist) + 1)
    spread = 0.7 + 0.5 * y / (np.ptp(wrist) + 1)
    guess = np.select(
        [hand[top:] > 0, aside < 0.25, aside < spread],
        [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD],
        cv2.GC_BGD,
    ).astype(np.uint8)
    arm = np.zeros(hand.shape, np.float32)
    if np.count_nonzero(guess & 1 == 0) > 5:  # GrabCut needs some room to learn from
        cv2.setRNGSeed(0)
        models = np.zeros((2, 1, 65))
        cv2.grabCut(bgr[top:], guess, (0, 0, 0, 0), models[0], models[1], 2, cv2.GC_INIT_WITH_MASK)
        _, pieces = cv2.connectedComponents(guess & 1)
        arm[top:] = np.isin(pieces, pieces[hand[top:] > 0])
    return arm
