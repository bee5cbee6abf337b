"""A player who follows the calibration's prompts, before a box that lies any way round."""

import zlib
from functools import cache, lru_cache

import numpy as np

from appliance.calibration.geometry import CalibrationStep
from appliance.pipeline.frames_to_motion import Follower
from appliance.settings.schema import Settings
from appliance.vision.detection.network import Network
from appliance.vision.frame import Frame
from tests.support.stage import Hand, picture

# The volume hand, then the pitch hand.
LOW, HIGH = (Hand(0.2, 0.25), Hand(0.55, 0.2)), (Hand(0.24, 0.17), Hand(0.83, 0.2))
MOVE_S = 0.6

_model, _answers = cache(Network), {}


@lru_cache(32)
def _picture(hands, turns, left):
    bgr = picture(hands)
    return np.ascontiguousarray(np.rot90(bgr[:, ::-1] if left else bgr, turns))


def _network(bgr):
    """The real model, asked once about each picture."""
    key = bgr.shape, zlib.crc32(bgr)
    if key not in _answers:
        _answers[key] = _model()(bgr)
    return _answers[key]


def between(first, second, share):
    share = float(np.clip(share, 0, 1))
    share = share * share * (3 - 2 * share)
    pairs = zip(first, second, strict=True)
    return tuple(Hand(*np.round(a + share * np.subtract(b, a), 6).tolist()) for a, b in pairs)


class CalibrationRig:
    """A `Follower`, and a simulated camera that shows it drawn hands."""

    def __init__(self, calibration=None, settings=None, fps=15, turns=0, left=False, wait=None):
        """With `wait`, the network has a thread, and calls it before each answer."""
        network = (lambda bgr: wait() and _network(bgr)) if wait else _network
        self.follower = Follower(settings or Settings(), calibration, bool(wait), network)
        self.fps, self._turns, self._left = fps, turns, left
        self.time_s = 0.0

    def frame(self, hands):
        self.time_s += 1 / self.fps
        return Frame(self.time_s, _picture(tuple(hands), self._turns, self._left))

    def show(self, hands_at, seconds):
        """Each frame's hands and motion. `hands_at` is a function of time, or the hands."""
        at = hands_at if callable(hands_at) else lambda _: hands_at
        times_s = np.arange(round(seconds * self.fps)) / self.fps
        return [self.follower.follow(self.frame(at(time_s))) for time_s in times_s.tolist()]

    def move(self, first, second, hold_s=0.8):
        """Moves the hands between two poses, and returns the last motion."""
        return self.show(lambda t: between(first, second, t / MOVE_S), MOVE_S + hold_s)[-1][1]

    def calibrate(self, low=LOW, high=HIGH, always=(), lingering=(), tremor_px=0):
        follower = self.follower
        follower.calibrate("test")
        step, began_s = None, 0
        while not follower.progress.ended:
            if follower.progress.step != step:
                step, began_s = follower.progress.step, self.time_s
            hands = lingering if step == CalibrationStep.HANDS_AWAY else low
            if step == CalibrationStep.HIGH_POSE:
                hands = between(low, high, (self.time_s - began_s - 0.3) / MOVE_S)
            off = tremor_px * (round(self.time_s * self.fps) % 3 - 1) / 640
            hands = [hand._replace(x=hand.x + off, y=hand.y - off) for hand in hands]
            _, motion = follower.follow(self.frame((*always, *hands)))
            assert not motion.pitched
        return follower.progress
