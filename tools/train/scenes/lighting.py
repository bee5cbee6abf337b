"""What skin, lamps and cameras do to a picture. Pictures here are float32 BGR from 0 to 255."""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from appliance.vision.frame import Picture

Floats = NDArray[Any]  # float32, which the stubs of numpy and OpenCV lose track of


def field(rng: Generator, shape: tuple[int, ...], cells: int) -> Floats:
    """Smooth noise of about unit size."""
    grid = rng.standard_normal((cells, cells), np.float32)
    return np.asarray(cv2.resize(grid, shape[1::-1], interpolation=cv2.INTER_CUBIC), np.float32)


def tinted(bgr: Floats, gains: NDArray[np.floating], offset: float = 0) -> Floats:
    return np.asarray(cv2.transform(bgr, np.c_[np.diag(gains), np.full(3, offset)]), np.float32)


def shaded(bgr: Floats, light: Floats) -> Floats:
    return np.asarray(cv2.multiply(bgr, cv2.merge([light] * 3)), np.float32)


def greyed(bgr: Floats, share: float, weights: NDArray[np.floating]) -> Floats:
    mix = (1 - share) * np.eye(3) + share * weights
    return np.asarray(cv2.transform(bgr, mix), np.float32)


def side_light(alpha: Floats, rng: Generator) -> Floats:
    """One hard lamp from the side: the far side of each finger, and of the hand, falls dark."""
    width_px = 2 * int(rng.integers(2, 11)) + 1
    mound = cv2.GaussianBlur(alpha, (width_px, width_px), width_px / 3)
    angle = rng.uniform(0, 2 * np.pi)
    across, down = (cv2.Sobel(mound, -1, *order) for order in ((1, 0), (0, 1)))
    away = (np.cos(angle) * across + np.sin(angle) * down) * width_px / 8
    away += 0.2 * field(rng, alpha.shape, 12)
    shadow = np.clip((away - rng.uniform(0, 0.5)) * rng.uniform(2, 8), 0, 1)
    return np.asarray(1 - rng.uniform(0.55, 0.93) * shadow, np.float32)


def vary_skin(bgr: Floats, alpha: Floats, rng: Generator) -> Floats:
    """Another skin tone or a glove, under a light of its own."""
    mean_bgr = cv2.mean(bgr, (alpha > 0.5).view(np.uint8))[:3]
    gains = np.exp(rng.normal(0, 0.05, 3))
    if rng.random() < 0.3:  # a bare lamp deepens the shade between and behind the fingers
        shade = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY) / np.float32(np.mean(mean_bgr) + 1)
        bgr = shaded(bgr, cv2.pow(np.minimum(shade, 1.08), rng.uniform(1, 4)))
    kind = rng.random()
    if kind < 0.28:  # more melanin takes most from blue
        gains *= np.array([0.30, 0.36, 0.48]) ** rng.uniform(0.3, 1.5)
    elif kind < 0.45:  # pale, or burnt out by a lamp close by
        bgr = greyed(bgr, rng.uniform(0.2, 0.7), np.array([0.1, 0.3, 0.6]))
        gains *= rng.uniform(1, 1.8) * np.array([rng.uniform(1, 1.15), 1, rng.uniform(1, 1.1)])
    elif kind < 0.53:  # a silhouette
        gains *= rng.uniform(0.12, 0.45)
    elif kind < 0.57:  # a glove
        bgr = greyed(cv2.blur(bgr, (3, 3)), 1, np.full(3, 1 / 3))
        gains *= rng.uniform(0.2, 1.6, 3)
    light = np.exp(field(rng, bgr.shape, 4) * np.float32(rng.uniform(0, 0.22)))
    if rng.random() < 0.3:
        light *= side_light(alpha, rng)
    if rng.random() < 0.3:  # a cast shadow
        cover = field(rng, bgr.shape, int(rng.integers(4, 14))) - rng.uniform(0.2, 1)
        light *= 1 - rng.uniform(0.4, 0.93) * np.clip(cover * rng.uniform(1.5, 8), 0, 1)
    # A hand that nobody could see would only teach the network to guess.
    gains *= max(1, 24 / max(float(np.mean(gains * mean_bgr)), 4))
    return shaded(tinted(bgr, gains), light)


def camouflaged(bgr: Floats, behind: Floats, hand: Floats, rng: Generator) -> Floats:
    """Nearly the colour of what lies behind it, as before a face or a pale shirt."""
    where = (hand > 0.5).view(np.uint8)
    own, other = (np.array(cv2.mean(picture, where)[:3]) + 12 for picture in (bgr, behind))
    return tinted(bgr, (other * rng.uniform(0.7, 1) / own) ** rng.uniform(0.5, 0.9))


def rim_lit(bgr: Floats, alpha: Floats, rng: Generator) -> Floats:
    """A light behind the hand gives one side of it a sheen, in the light's own colour."""
    shift = np.rint(rng.normal(0, 4, 2)).astype(int).tolist()
    inner = np.roll(cv2.blur(alpha, (7, 7)), shift, (0, 1))
    kept = 1 - (1 - inner) * np.float32(rng.uniform(0.3, 0.9))
    colour = rng.uniform(110, 260) * np.exp(rng.normal(0, 0.08, 3))
    return shaded(bgr, kept) + tinted(cv2.merge([1 - kept] * 3), colour)


def add_lamp(bgr: Floats, rng: Generator) -> Floats:
    height, width = bgr.shape[:2]
    lamp = np.zeros((height, width), np.float32)
    centre = (rng.uniform(0, width), rng.uniform(0, height))
    outline = (centre, (rng.uniform(6, 70), rng.uniform(6, 70)), rng.uniform(0, 180))
    if rng.random() < 0.5:
        cv2.ellipse(lamp, outline, 1, -1)
    else:
        cv2.fillConvexPoly(lamp, cv2.boxPoints(outline).astype(np.int32), 1)
    glow = cv2.blur(cv2.blur(lamp, (31, 31)), (31, 31))
    light = cv2.blur(lamp, (3, 3)) * (rng.random() < 0.7) + glow * rng.uniform(0.2, 1.5)
    colour = 255 * np.array([rng.uniform(0.4, 1), rng.uniform(0.75, 1), 1])
    return np.asarray(bgr + tinted(cv2.merge([light] * 3), colour))


def film(bgr: Floats, rng: Generator) -> Picture:
    """The room's light, and the camera's faults."""
    gains = np.exp(rng.normal(0, 0.4 if rng.random() < 0.12 else 0.07, 3) + rng.normal(0, 0.17))
    bgr = tinted(bgr, gains, rng.normal(0, 8))
    if rng.random() < 0.3:
        bgr = shaded(bgr, np.exp(field(rng, bgr.shape, 3) * np.float32(0.25)))
    if rng.random() < 0.12:  # haze on the lens, or a picture that is too bright
        haze = rng.uniform(0.1, 0.45)
        bgr = tinted(bgr, np.full(3, 1 - haze), 240 * haze)
    if rng.random() < 0.18:  # skin is pale under infrared, as it is in the red channel
        bgr = greyed(bgr, 1, rng.dirichlet([1, 3, 3]))
    elif rng.random() < 0.5:
        bgr = greyed(bgr, rng.uniform(-0.4, 0.6), np.array([0.114, 0.587, 0.299]))
    if rng.random() < 0.15:
        streak = np.zeros((7, 7), np.float32)
        dx, dy = (int(step) for step in rng.integers(-3, 4, 2))
        cv2.line(streak, (3 - dx, 3 - dy), (3 + dx, 3 + dy), 1)
        bgr = cv2.filter2D(bgr, -1, streak / streak.sum())
    elif rng.random() < 0.3:
        bgr = cv2.GaussianBlur(bgr, (5, 5), rng.uniform(0.4, 1))
    level = rng.uniform(0.15, 0.6) if rng.random() < 0.2 else 1
    curve = 255 * level * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.2))
    picture = cv2.LUT(cv2.convertScaleAbs(np.maximum(bgr, 0)), np.rint(curve).astype(np.uint8))
    grain = np.frombuffer(rng.bytes(picture.size // 3), np.int8).reshape(picture.shape[:2])
    share = rng.exponential(1.3) / 74  # random bytes have an rms of 74
    picture = cv2.addWeighted(picture, 1, cv2.merge([grain] * 3), share, 0, dtype=cv2.CV_8U)
    if rng.random() < 0.25:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 95))]
        jpeg = cv2.imencode(".jpg", picture, quality)[1]
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)
    return np.asarray(picture, np.uint8)
