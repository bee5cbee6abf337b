"""Drawn hands that make gestures, as pictures, videos and tracked frames."""

from functools import cache

import cv2
import numpy as np

from appliance.demo.anatomy import HandPose
from appliance.demo.hands import draw_hand
from appliance.demo.skin import Appearance
from appliance.pipeline.frames_to_motion import Follower
from appliance.settings.schema import Settings
from appliance.vision.frame import Frame
from tools.bench.gestures import acting
from tools.bench.gestures.acting import FPS, Cutout, Stand

ROOM = np.full((480, 640, 3), (150, 158, 155), np.uint8)
FOLDED, TUCKED = 0.08, -1.0
POSES = {
    "open": HandPose(0.8, 0.8),
    "fist": HandPose(0, TUCKED, (FOLDED,) * 4),
    "one": HandPose(0.4, TUCKED, (1, FOLDED, FOLDED, FOLDED)),
    "two": HandPose(1, TUCKED, (1, 1, FOLDED, FOLDED)),
    "horns": HandPose(0.5, TUCKED, (1, FOLDED, FOLDED, 1)),
    "shaka": HandPose(1, 1, (FOLDED, FOLDED, FOLDED, 1)),
}


@cache
def cutout(pose):
    return Cutout(*draw_hand(POSES[pose], Appearance(seed=3), length_px=130, size_px=(170, 480)))


def stand(pose, place_px=320 + 270j, palm_px=70, turn_rad=0, mirrored=False):
    return Stand(cutout(pose), place_px, palm_px, turn_rad, mirrored)


def photo(path, *stands):
    path.write_bytes(cv2.imencode(".png", acting.picture(ROOM, stands))[1].tobytes())
    return path


def scene(*steps):
    """Each step is its seconds, then a pose's name or a stand for each hand in view."""
    for seconds, *hands in steps:
        stands = [stand(hand) if isinstance(hand, str) else hand for hand in hands]
        yield from [acting.picture(ROOM, stands)] * round(seconds * FPS)


def tracked(pictures):
    with Follower(Settings()) as follower:
        frames = [Frame(number / FPS, bgr) for number, bgr in enumerate(pictures)]
        return [(frame, follower.follow(frame)[0]) for frame in frames]
