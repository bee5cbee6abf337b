"""A camera that looks up at two drawn hands under a ceiling, and films them along any path."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from appliance.demo.anatomy import Field, HandPose
from appliance.demo.hands import HandSprite, draw_hand, mirrored
from appliance.demo.skin import Appearance, mottle
from appliance.vision.frame import Frame, Picture

WIDTH_PX, HEIGHT_PX = 640, 480
PITCH_HAND_SIZE = 0.21
VOLUME_HAND_SHARE = 0.21  # its middle, in picture widths from the left after mirroring
HANDS_DOWN_SHARE = 0.47  # their middles, in picture heights from the top
NOISE_LEVELS = 1.5  # of 255, as from a webcam in a lit room


class Placing(NamedTuple):
    """Where the hands are, in the instrument's own measures. None takes that hand out of view."""

    edge_share: float | None  # the pitch hand's outer edge, in picture widths after mirroring
    size: float | None  # the volume hand's sqrt(hand area / picture area)


def film(path: Callable[[float], Placing], duration_s: float, fps: float = 60) -> Iterator[Frame]:
    """Frames as a camera sees them: the player's right hand is on the picture's left."""
    pitch_hand = _HandLayer(_draw(HandPose(spread=0.3, thumb_out=0.45, arm_lean_rad=0.06), seed=1))
    volume_hand = _HandLayer(mirrored(_draw(HandPose(spread=0.2, thumb_out=0.35), seed=2)))
    rng = np.random.default_rng(0)
    ceiling = _ceiling(rng)
    # Fresh noise would cost more than the rest of a frame, so each frame takes a slice of this.
    noise = np.rint(rng.normal(0, NOISE_LEVELS, (2 * HEIGHT_PX, WIDTH_PX, 3))).astype(np.int16)
    for index in range(round(duration_s * fps)):
        edge_share, size = path(index / fps)
        view = ceiling.copy()
        if edge_share is not None:
            pitch_hand.paste(view, pitch_hand.edge_px, edge_share, PITCH_HAND_SIZE)
        if size is not None:
            volume_hand.paste(view, volume_hand.middle_px[0], VOLUME_HAND_SHARE, size)
        top = rng.integers(HEIGHT_PX)
        noisy = cv2.add(view, noise[top : top + HEIGHT_PX], dtype=cv2.CV_8U)
        yield Frame(index / fps, np.asarray(cv2.flip(noisy, 1), np.uint8))


def _draw(pose: HandPose, seed: int) -> HandSprite:
    return draw_hand(pose, Appearance(seed=seed), length_px=230, size_px=(256, 760))


class _HandLayer:
    """A hand's sprite, with its middle and outer edge in pixels from its top left corner."""

    def __init__(self, sprite: HandSprite) -> None:
        # Alpha is premultiplied, so that resampling does not bleed hidden colour into the outline.
        self._bgra = cv2.cvtColor(sprite.bgra, cv2.COLOR_RGBA2mRGBA)
        moments = cv2.moments(sprite.coverage)
        self._area_px = moments["m00"] / 255
        self.middle_px = [moments[name] / moments["m00"] + 0.5 for name in ("m10", "m01")]
        columns = sprite.coverage.max(axis=0) / 255
        inside = int(columns.argmax())
        self.edge_px = inside + float(columns[inside:].sum())

    def paste(self, view: Picture, anchor_px: float, share: float, size: float) -> None:
        """Put the sprite's column `anchor_px` at `share` of the width, to a fraction of a pixel."""
        scale = size * math.sqrt(WIDTH_PX * HEIGHT_PX / self._area_px)
        left_px = share * WIDTH_PX - scale * anchor_px
        top_px = HANDS_DOWN_SHARE * HEIGHT_PX - scale * self.middle_px[1]
        first = max(0, math.floor(left_px))
        strip = view[:, first : max(0, math.ceil(left_px + scale * self._bgra.shape[1]))]
        if strip.size == 0:
            return
        centring = (scale - 1) / 2  # OpenCV counts from the middle of the first pixel
        move = np.array([[scale, 0, left_px - first + centring], [0, scale, top_px + centring]])
        hand = cv2.warpAffine(self._bgra, move, (strip.shape[1], HEIGHT_PX))
        clear = cv2.cvtColor(255 - hand[..., 3], cv2.COLOR_GRAY2BGR)
        behind = cv2.multiply(strip, clear, scale=1 / 255)
        strip[:] = cv2.add(behind, cv2.cvtColor(hand, cv2.COLOR_BGRA2BGR))


def _ceiling(rng: np.random.Generator) -> Picture:
    """Pale tiles, brighter around a lamp that is just out of view."""
    y, x = np.mgrid[:HEIGHT_PX, :WIDTH_PX].astype(np.float32)
    light: Field = 0.72 + 0.26 * np.exp(-((x - 260) ** 2 + (y + 60) ** 2) / 380**2)
    light += 0.008 * mottle(rng, (WIDTH_PX, HEIGHT_PX), 12)
    for across in (x + 0.12 * y + 70, y - 0.12 * x + 130):
        light *= 1 - 0.1 * np.exp(-((across % 210 - 105) ** 2) / 5)
    return np.asarray(np.rint(light[..., None] * (236, 232, 224)), np.uint8)
