"""Alter a labelled photo to other skin and light. Fixed, and apart from training's augmentation."""

import cv2
import numpy as np

from appliance.vision.frame import Picture
from tools.train.data.parts import Part
from tools.train.data.stock import Photo
from tools.train.finder.score.forearms import limbs
from tools.train.scenes.lighting import Floats

UNALTERED = "As photographed"
# The mean colour given to skin: a deep brown, well inside the darkest band of `skin_band`.
DARK_SKIN_BGR = (52, 66, 96)
NOISE_LEVELS = 2.0  # of 255, in each colour of each pixel
SKIN_BANDS_DEG = {
    "Light (over 41°)": 41,
    "Intermediate and tan (10° to 41°)": 10,
    "Brown (-30° to 10°)": -30,
    "Dark (under -30°)": -90,
}


def altered(photo: Photo) -> dict[str, Photo]:
    # Altering the label's inside alone would draw the wrist line into the picture.
    skin = limbs(photo)
    grey = cv2.cvtColor(photo.bgr, cv2.COLOR_BGR2GRAY)
    pictures = {
        UNALTERED: photo.bgr,
        "Darker skin": _darker_skin(photo.bgr, skin),
        "Quarter light": _quarter_light(photo.bgr),
        "Backlight": _backlit(photo.bgr, skin),
        "Monochrome": cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR),
    }
    return {name: Photo(np.asarray(bgr, np.uint8), photo.label) for name, bgr in pictures.items()}


def _blend(skin_bgr: Picture, room_bgr: Picture, skin: Floats) -> Picture:
    return np.asarray(cv2.blendLinear(skin_bgr, room_bgr, skin, 1 - skin), np.uint8)


def _darker_skin(bgr: Picture, skin: Floats) -> Picture:
    mean_bgr = np.maximum(cv2.mean(bgr, (skin > 0.5).view(np.uint8))[:3], 1)
    gains = np.minimum(DARK_SKIN_BGR / mean_bgr, 1)
    return _blend(np.asarray(cv2.transform(bgr, np.diag(gains)), np.uint8), bgr, skin)


def _quarter_light(bgr: Picture) -> Picture:
    """A quarter of each stored value: with gamma, much darker than a quarter of the photons."""
    noise = np.random.default_rng(0).standard_normal(bgr.shape, np.float32)
    return np.asarray(cv2.addWeighted(bgr, 0.25, noise, NOISE_LEVELS, 0, dtype=cv2.CV_8U), np.uint8)


def _backlit(bgr: Picture, skin: Floats) -> Picture:
    """Skin in shade before a nearly white room, whose glare spills over the outline."""
    room = cv2.convertScaleAbs(bgr, alpha=1.3, beta=90)
    picture = _blend(np.asarray(cv2.convertScaleAbs(bgr, alpha=0.3)), np.asarray(room), skin)
    spread_px = max(bgr.shape[1] // 50, 1)
    glare = cv2.blur(picture, (spread_px, spread_px))
    return np.asarray(cv2.max(picture, cv2.addWeighted(picture, 0.7, glare, 0.3, 0)), np.uint8)


def skin_band(photo: Photo) -> str:
    """By the hands' individual typology angle. It measures the picture, exposure and all."""
    lab = cv2.cvtColor(photo.bgr, cv2.COLOR_BGR2Lab)[photo.label >= Part.HAND]
    lightness, _, yellowness = np.median(lab, axis=0) * (100 / 255, 1, 1) - (0, 128, 128)
    angle_deg = np.degrees(np.arctan2(lightness - 50, max(yellowness, 1)))
    return next(name for name, least_deg in SKIN_BANDS_DEG.items() if angle_deg > least_deg)


def moved_back(photo: Photo, size: float) -> Photo:
    """Widen the view until the hands' sqrt(area / picture area) is at most `size`."""
    height_px, width_px = photo.label.shape
    area_px = np.count_nonzero(photo.label >= Part.HAND) / size**2
    wide_px = max(np.sqrt(area_px * 4 / 3), width_px, height_px * 4 / 3)
    x_px, y_px = round((wide_px - width_px) / 2), round((wide_px * 3 / 4 - height_px) / 2)
    margins_px = ((y_px, y_px), (x_px, x_px))
    # The edge's pixels run on, as an arm would. What runs on from a hand counts neither way.
    label = np.where(np.pad(photo.label, margins_px, "edge") > Part.ARM, Part.UNKNOWN, Part.NOTHING)
    label[y_px : y_px + height_px, x_px : x_px + width_px] = photo.label
    return Photo(np.pad(photo.bgr, (*margins_px, (0, 0)), "edge"), label.astype(np.uint8))
