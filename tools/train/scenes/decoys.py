"""Things that are pasted like hands and are not hands, so that a pasted outline proves nothing."""

import cv2
import numpy as np
from numpy.random import Generator

from appliance.vision.frame import Picture

SKIN_BGR = np.array([75, 95, 130])
SIDE_PX = 192  # each decoy is BGRA of this size


def _stuff(picture: Picture, rng: Generator) -> Picture:
    side = min(picture.shape[:2])
    left = rng.integers(picture.shape[1] - side + 1)
    return np.asarray(cv2.resize(picture[:side, left : left + side], (SIDE_PX, SIDE_PX)), np.uint8)


def _dyed(picture: Picture, bgr: np.ndarray, pattern: float) -> Picture:
    dye = np.c_[pattern * np.eye(3), bgr - pattern * np.array(cv2.mean(picture)[:3])]
    return np.asarray(cv2.transform(picture, dye), np.uint8)


def _limb(alpha: Picture, start: np.ndarray, end: np.ndarray, width_px: float) -> None:
    cv2.line(alpha, start.astype(int).tolist(), end.astype(int).tolist(), 255, int(width_px))


def oval(picture: Picture, rng: Generator) -> Picture:
    """A face, or a piece of wood."""
    alpha = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
    width_px, height_px = rng.uniform((0.5, 0.7), 1) * SIDE_PX
    cv2.ellipse(alpha, ((SIDE_PX / 2, SIDE_PX / 2), (width_px, height_px), 0), 255, -1)
    return np.dstack([_stuff(picture, rng), alpha])


def lump(picture: Picture, rng: Generator) -> Picture:
    """Something with prongs, like a lamp, a tap or a plug."""
    alpha = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
    joints = [np.full(2, SIDE_PX / 2)]
    for _ in range(rng.integers(2, 7)):
        start = joints[rng.integers(len(joints))]
        joints.append(np.clip(start + rng.normal(0, 33, 2), 29, SIDE_PX - 29))
        _limb(alpha, start, joints[-1], SIDE_PX * rng.uniform(0.17, 0.55) ** 2)
    bgr = _stuff(picture, rng)
    if rng.random() < 0.6:
        bgr = _dyed(bgr, rng.uniform(0.7, 1.6) * SKIN_BGR, 0.4)
    return np.dstack([bgr, alpha])


def pane(picture: Picture, rng: Generator) -> Picture:
    """A skylight or a ceiling panel, as pale as a burnt-out hand. Its bars make it fingers."""
    alpha = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    corners = SIDE_PX / 2 * (1 + square * rng.uniform(0.35, 1, 2) * rng.uniform(0.65, 1, (4, 2)))
    cv2.fillConvexPoly(alpha, corners.astype(np.int32), 255)
    pale_bgr = rng.uniform(150, 255) * rng.uniform((0.7, 0.78, 0.95), 1)
    bgr = _dyed(_stuff(picture, rng), pale_bgr, rng.uniform(0, 0.4))
    for _ in range(2):
        for share in np.linspace(0, 1, rng.choice([2, 2, 3, 4, 5]))[1:-1]:
            start, end = (share * corners[[0, 3]] + (1 - share) * corners[[1, 2]]).astype(int)
            cv2.line(alpha, start.tolist(), end.tolist(), 0, int(rng.integers(2, 9)))
        corners = np.roll(corners, 1, 0)
    return np.dstack([bgr, alpha])


def figure(face: Picture, cloth: Picture, rng: Generator) -> Picture:
    """A head on a body with arms, which from afar has a palm and three fingers."""
    alpha = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
    girth_px = rng.uniform(45, 75)
    _limb(alpha, np.array([96, 56 + girth_px / 2]), np.array([96, 192]), girth_px)
    for side in (-1, 1):
        shoulder = np.array([96 + side * girth_px * 0.45, 72])
        elbow = shoulder + rng.uniform((0, 25), (28, 55)) * (side, 1)
        _limb(alpha, shoulder, elbow, 22)
        _limb(alpha, elbow, elbow + rng.uniform((-35, -25), (10, 50)) * (side, 1), 17)
    bgr = _dyed(_stuff(cloth, rng), rng.uniform(10, 220, 3), rng.uniform(0.1, 0.8))
    head = cv2.resize(oval(face, rng), (60, 64), interpolation=cv2.INTER_AREA)
    body = np.dstack([bgr, alpha])
    np.copyto(body[2:66, 66:126], head, where=head[..., 3:] > 127)
    return body
