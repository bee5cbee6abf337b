"""Random skin and clothing, as the values that `surface.frag` reads."""

import colorsys

import numpy as np

from .geometry import Floats

Look = dict[str, float | Floats]

# sRGB of the back of the hand, palest to darkest.
SKIN_TONES = np.array(
    [(238, 205, 190), (224, 180, 152), (198, 150, 116), (160, 112, 80), (112, 74, 54), (64, 44, 37)]
)
PALEST_PALM = np.array([232, 180, 165])
METALS = np.array([(0.8, 0.55, 0.2), (0.6, 0.6, 0.62), (0.03, 0.03, 0.03)])


def random_look(rng: np.random.Generator, gloved: bool) -> Look:
    tone = rng.uniform(0, len(SKIN_TONES) - 1)
    back = np.array([np.interp(tone, range(len(SKIN_TONES)), part) for part in SKIN_TONES.T])
    palm = back + (PALEST_PALM - back) * rng.uniform(0.3, 0.55)
    cast = np.exp(rng.normal(0, 0.04, 3))
    nail = _linear(0.5 * palm + (118, 95, 92))
    return {
        "back_colour": _linear(back) * cast,
        "palm_colour": _linear(palm) * cast,
        "nail_colour": _dye(rng) if rng.random() < 0.12 else nail,
        "crease_depth": rng.uniform(0.08, 0.45),
        "mottle": rng.uniform(0.1, 0.45),
        "gloss": rng.uniform(0.03, 0.22),
        "grain_offset": rng.random(3),
        "glove_colour": _dye(rng),
        "gloved": float(gloved),
        "ring_digit": float(rng.choice([1, 2, 3, 3, 4])) if rng.random() < 0.2 else -9.0,
        "metal_colour": METALS[rng.integers(len(METALS))],
        "strap_colour": _dye(rng),
        "cloth_colour": _dye(rng),
        "print_colour": _dye(rng),
        "pattern": float(rng.choice(5, p=[0.55, 0.12, 0.08, 0.12, 0.13])),
        "pattern_cm": rng.uniform(0.7, 3.5),
    }


def _linear(srgb: Floats) -> Floats:
    return (srgb / 255) ** 2.2


def _dye(rng: np.random.Generator) -> Floats:
    """Mostly greys and muted colours, as in a wardrobe."""
    rgb = colorsys.hsv_to_rgb(rng.random(), 0.9 * rng.random() ** 1.5, rng.uniform(0.1, 0.95))
    return np.array(rgb) ** 2.2
