"""Any number of drawn hands, anywhere in view, played through the real model and tracker."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from appliance.demo.anatomy import HandPose
from appliance.demo.hands import draw_hand
from appliance.demo.skin import Appearance
from appliance.pipeline.offline import Moment, play_frames
from appliance.settings.schema import Settings
from appliance.vision.frame import Frame
from tools.bench.tones import rises

RATE_HZ = Settings().sound.rate_hz


class Hand(NamedTuple):
    """A drawn hand. Its middle is in shares of the picture, as the player sees it."""

    x: float
    size: float = 0.22
    y: float = 0.5
    stretch: float = 1  # of its length; under 1 it looks tilted


@cache
def _sprite():
    sprite = draw_hand(HandPose(spread=0.3), Appearance(seed=3), length_px=230, size_px=(256, 700))
    moments = cv2.moments(sprite.coverage)
    middle = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    return sprite.bgra, middle, np.sqrt(moments["m00"] / 255 / (640 * 480))


def picture(hands, room=None):
    bgra, middle, size = _sprite()
    view = np.full((480, 640, 3), (120, 128, 125), np.uint8) if room is None else room
    for hand in hands:
        zoom = hand.size / size * np.array([1, hand.stretch])
        move = np.c_[np.diag(zoom), (640 * hand.x, 480 * hand.y) - zoom * middle]
        layer = cv2.warpAffine(bgra, move, (640, 480))
        alpha = layer[..., 3] / np.float32(255)
        view = cv2.blendLinear(cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR), view, alpha, 1 - alpha)
    return cv2.flip(view, 1)


class Performance:
    """Plays drawn hands offline, and holds the tracked hands and the samples."""

    def __init__(self, hands_at, seconds, fps=60, delay_s=0, settings=None, room=None, blur_s=0):
        still = cache(lambda hands: picture(hands, room))

        def shot(time_s):
            moments_s = time_s + np.linspace(-blur_s / 2, blur_s / 2, 9)
            poses = dict.fromkeys(tuple(hands_at(moment_s)) for moment_s in moments_s.tolist())
            if len(poses) == 1:
                return still(*poses)
            return np.mean([picture(hands, room) for hands in poses], axis=0).astype(np.uint8)

        frames = ((Frame(n / fps, shot(n / fps)), 1 / fps) for n in range(round(seconds * fps)))
        made = list(play_frames(frames, settings or Settings(), delay_s))
        self.hands = [part.hands for part in made if isinstance(part, Moment)]
        self.samples = np.concatenate([part for part in made if not isinstance(part, Moment)])

    def _between(self, start_s, end_s):
        return self.samples[round(start_s * RATE_HZ) : round(end_s * RATE_HZ)]

    def levels(self, start_s, end_s):
        """The peak of each 10 ms."""
        part = np.abs(self._between(start_s, end_s))
        return part[: len(part) // 480 * 480].reshape(-1, 480).max(axis=1)

    def cents(self, start_s, end_s):
        """The time and pitch of each cycle."""
        rises_s = start_s + rises(self._between(start_s, end_s).astype(float)) / RATE_HZ
        return (rises_s[1:] + rises_s[:-1]) / 2, -1200 * np.log2(440 * np.diff(rises_s))
