"""Named poses, and random ones near them."""

from dataclasses import replace

import numpy as np

from .pose import Pose

STRAIGHT, LOOSE, SHUT = (0, 2, 2), (18, 28, 14), (78, 98, 62)
HOOKED, ARCHED, FOLDED = (5, 65, 45), (42, 52, 28), (65, 10, 5)
THUMB_IN, THUMB_OUT, THUMB_WIDE = (24, 25, 22, 5), (42, 15, 5, 0), (55, 10, -5, -15)
THUMB_LOOSE, THUMB_PINCH, THUMB_SHUT = (35, 40, 15, 12), (45, 64, 19, 24), (38, 49, 36, 63)
THUMB_TUCKED = (35, 61, 47, 73)


def _pose(fingers: list[tuple[int, int, int]], thumb: tuple[int, ...], spread: float) -> Pose:
    return Pose(np.array(fingers, dtype=float), np.array(thumb, dtype=float), spread)


POSES = {
    "open": _pose([STRAIGHT] * 4, THUMB_OUT, 0.45),
    "spread": _pose([STRAIGHT] * 4, THUMB_WIDE, 1.0),
    "together": _pose([STRAIGHT] * 4, THUMB_IN, 0.0),
    "relaxed": _pose([(10, 20, 10), LOOSE, (22, 34, 16), (24, 36, 20)], THUMB_LOOSE, 0.3),
    "fist": _pose([SHUT] * 4, THUMB_SHUT, 0.0),
    "thumb_up": _pose([SHUT] * 4, THUMB_WIDE, 0.0),
    "point": _pose([STRAIGHT, SHUT, SHUT, SHUT], THUMB_SHUT, 0.3),
    "two": _pose([STRAIGHT, STRAIGHT, SHUT, SHUT], THUMB_TUCKED, 1.0),
    "three": _pose([STRAIGHT, STRAIGHT, STRAIGHT, SHUT], THUMB_TUCKED, 0.8),
    "four": _pose([STRAIGHT] * 4, THUMB_TUCKED, 0.7),
    "horns": _pose([STRAIGHT, SHUT, SHUT, STRAIGHT], THUMB_OUT, 0.7),
    "ring": _pose([ARCHED, LOOSE, (10, 18, 10), STRAIGHT], THUMB_PINCH, 0.6),
    "ring_closed": _pose([ARCHED, (50, 75, 40), (55, 80, 40), (55, 80, 40)], THUMB_PINCH, 0.1),
    "beak": _pose([FOLDED] * 4, THUMB_PINCH, 0.0),
    "claw": _pose([HOOKED] * 4, (50, 35, 25, 45), 0.8),
}
# Players spend most of their time in these.
COMMON = ["open", "spread", "together", "relaxed", "fist", "ring", "ring_closed"]


def open_pose(rng: np.random.Generator) -> Pose:
    return random_pose(rng, ("open", "spread", "together", "relaxed"))


def random_pose(rng: np.random.Generator, names: tuple[str, ...] = (*POSES, *2 * COMMON)) -> Pose:
    start, end = rng.choice(names, 2)
    pose = POSES[start].towards(POSES[end], 0.5 * rng.random() ** 3)
    # A finger's joints share tendons, so they vary together.
    curl_deg = pose.curl_deg + rng.normal(0, 5, (4, 1)) + rng.normal(0, 3, 3)
    return replace(
        pose,
        curl_deg=np.clip(curl_deg, (-15, -3, -5), (90, 105, 70)),
        thumb_deg=pose.thumb_deg + rng.normal(0, 5, 4),
        spread=float(np.clip(pose.spread + rng.normal(0, 0.15), 0, 1.2)),
        wrist_bend_deg=float(np.clip(rng.normal(-5, 22), -55, 55)),
        wrist_wave_deg=float(np.clip(rng.normal(-3, 10), -28, 18)),
    )


def knuckled_pose(rng: np.random.Generator) -> Pose:
    """Fingers bent at the knuckles on a straight wrist: from the side, easily taken for a wrist."""
    pose = random_pose(rng)
    bends_deg = rng.uniform((15, 0, 0), (70, 55, 30)) + rng.normal(0, 7, (4, 1))
    return replace(
        pose,
        curl_deg=np.maximum(bends_deg, 0),
        spread=pose.spread / 2,
        wrist_bend_deg=pose.wrist_bend_deg / 3,
    )


def signing_pose(rng: np.random.Generator) -> Pose:
    """Each finger takes a shape of its own, most often shut, as in counting and finger spelling."""
    shapes = np.array([STRAIGHT, LOOSE, SHUT, HOOKED, ARCHED, FOLDED, (25, 100, 65)], float)
    usual = rng.choice([0, 2, 2, 2, 3, 4, 6])
    chosen = np.where(rng.random(4) < 0.6, usual, rng.choice([0, 0, 0, 1, 2, 2, 3, 4, 5], 4))
    thumbs = np.array([THUMB_IN, THUMB_OUT, THUMB_WIDE, THUMB_PINCH, THUMB_SHUT, THUMB_TUCKED])
    return replace(
        random_pose(rng),
        curl_deg=shapes[chosen] + rng.normal(0, 4, (4, 3)),
        thumb_deg=rng.choice(thumbs) + rng.normal(0, 6, 4),
    )
