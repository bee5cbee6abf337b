"""The demo's drawn hands as training sprites, so that the demo and the tests track well."""

from dataclasses import replace

import numpy as np

from appliance.demo import anatomy
from appliance.demo.hands import draw_hand, random_pose_and_look
from tools.train.data.fingers import fingers_of
from tools.train.data.sprites import Sprite

LENGTH_PX = 150


def drawn_sprite(rng: np.random.Generator) -> Sprite:
    pose, look = random_pose_and_look(rng)
    bgra, coverage = draw_hand(pose, look, LENGTH_PX)
    opened = draw_hand(replace(pose, reach=(1, 1, 1, 1)), look, LENGTH_PX).coverage
    size_px = float(np.sqrt(opened.sum() / 255))
    wrist_row = np.flatnonzero(coverage.any(axis=1))[-1]
    wrist_px = np.flatnonzero(coverage[wrist_row]).mean(), wrist_row
    joints = [(0.0, 0.0), *(joint[:2] for digit in anatomy.digits(pose) for joint in digit)]
    fingers = fingers_of(coverage, LENGTH_PX * np.array(joints) + wrist_px, size_px)
    return Sprite(bgra, coverage, fingers, size_px, size_is_exact=True)
