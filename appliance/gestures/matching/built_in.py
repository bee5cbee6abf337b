"""The gestures that need no teaching: poses of the demo's drawn hand, and movements by formula."""

import math
from functools import cache
from itertools import product

import cv2
import numpy as np

from appliance.demo import anatomy
from appliance.demo.anatomy import Field, HandPose, Joint
from appliance.gestures.features.examples import Example, Taught
from appliance.gestures.features.silhouette import normalised
from appliance.gestures.matching.trajectories import track_of
from appliance.settings.schema.gesture_names import UNKNOWN

# Which digits are stretched out, from the thumb to the little finger.
POSES = {
    "fist": ["00000"],
    "one": ["01000"],
    "two": ["01100"],
    "three": ["01110"],
    "four": ["01111"],
    "open": ["11111"],
    "horns": ["01001", "11001"],
    # These have no name, and are here so that they do not pass for their neighbours.
    UNKNOWN: ["11000", "11100", "10001", "01011", "01101"],
}
PX_PER_HAND = 80
# The demo's thumb is a relaxed one. Stretched out, a thumb is over half as long as the hand, and
# with a shorter one horns pass for three fingers.
THUMB_STRETCH = 1.2
_Y: Field = np.arange(-1.05, 0.15, 1 / PX_PER_HAND, dtype=np.float32)[:, None]
_X: Field = np.arange(-0.65, 0.55, 1 / PX_PER_HAND, dtype=np.float32)


@cache
def built_in() -> Taught:
    masks = {name: [m for out in ways for m in _drawn(out)] for name, ways in POSES.items()}
    # A fist has no clear direction, and from some sides it is just an oval.
    masks["fist"] = [_turned(m, deg) for m in masks["fist"][:4] for deg in range(0, 360, 45)]
    for wide, lean_deg in product((1.2, 1.5), range(0, 180, 45)):
        lump = np.zeros((120, 120), np.uint8)
        masks["fist"].append(cv2.ellipse(lump, ((60, 60), (60 * wide, 60), lean_deg), (1,), -1))
    masks[UNKNOWN] += [_mask(HandPose(0, out), True, 0) for out in (-0.3, 0.2, 1)]  # flat hands
    masks[UNKNOWN] += [_cupped(*ends_deg) for ends_deg in product((110, 150), (-60, -100, -135))]
    turns = np.linspace(0, 2 * math.pi, 100)
    swings, flat = np.sin(2.5 * turns), 0 * turns
    paths = {
        "circle": [(np.cos(turns), tall * np.sin(turns), flat) for tall in (0.7, 1, 1.4)],
        "wave": [
            (math.cos(lean) * swings, math.sin(lean) * swings, flat)
            for lean in np.radians(range(0, 180, 30))
        ],
        "push": [(flat, flat, turns)],
    }
    return {name: [Example(normalised(mask)) for mask in ways] for name, ways in masks.items()} | {
        name: [Example(track=track_of(np.column_stack(path))) for path in ways]
        for name, ways in paths.items()
    }


def _drawn(out: str) -> list[np.ndarray]:
    spreads = (0.45, 0.8, 1.2) if "11" in out[1:] else (0.1, 0.45, 0.85, 1.25)
    return [
        _mask(
            HandPose(
                spread, 0.5 + spread / 2, tuple(1 if d == "1" else folded for d in out[1:]), 0.9
            ),
            out[0] == "1",
            wrist,
        )
        for spread, folded, wrist in product(spreads, (0.02, 0.25), (-0.04, 0.08))
    ]


def _mask(pose: HandPose, thumb_out: bool, wrist: float) -> np.ndarray:
    """`wrist` is how much of the forearm to include, in hand lengths."""
    thumb, *fingers = anatomy.digits(pose)
    root = thumb[0]
    if thumb_out:
        thumb = [
            Joint(root.x + THUMB_STRETCH * (x - root.x), root.y + THUMB_STRETCH * (y - root.y), r)
            for x, y, r in thumb
        ]
    else:  # it lies across the palm, and only its root shows
        thumb = [root, Joint(-0.17, -0.3, 0.07)]
    limbs = (thumb, *fingers, anatomy.forearm(pose)[:2])
    parts = [_palm(pose.girth), *(_limb(*joints) for joints in limbs)]
    inside = np.any(parts, axis=0) & (wrist - _X * _X > _Y)
    # The network rounds off the knuckles and the wrist, and so must these.
    smooth = cv2.GaussianBlur(inside.astype(np.float32), (0, 0), 0.02 * PX_PER_HAND)
    return (smooth > 0.45).view(np.uint8)


@cache
def _palm(girth: float) -> np.ndarray:
    return anatomy.palm_distance(_X, _Y, HandPose(girth=girth)) < 0


@cache  # the poses share most of their fingers
def _limb(*joints: Joint) -> np.ndarray:
    return anatomy.limb_distance(_X, _Y, list(joints)) < 0


def _turned(mask: np.ndarray, angle_deg: int) -> np.ndarray:
    turn = cv2.getRotationMatrix2D((0.65 * PX_PER_HAND, 0.7 * PX_PER_HAND), angle_deg, 1)
    return cv2.warpAffine(mask, turn, mask.shape[::-1])


def _cupped(fingers_deg: int, thumb_deg: int) -> np.ndarray:
    """A cupped hand seen from the side, which would otherwise be taken for horns."""
    mask = np.zeros((140, 140), np.uint8)
    for end_deg, girth_px in ((fingers_deg, 22), (thumb_deg, 17)):
        cv2.ellipse(mask, (70, 55), (34, 40), 90, 0, end_deg, (1,), girth_px)
    return np.asarray(cv2.circle(mask, (66, 102), 30, (1,), -1), np.uint8)
