"""The distance and depth estimators: where the hands are, as pitch and as height."""

import numpy as np
from numpy.typing import NDArray

from appliance.settings import Settings
from appliance.vision.hands import PitchHand

LOWEST_CENTS, RANGE_CENTS = -1200.0, 2400.0  # A3, and two octaves
# Below this height the square law gives way to a steeper fall, so that a short stroke which comes
# near the silent level makes a clean gap.
KNEE = 0.1


def cents_per_share(settings: Settings) -> float:
    return RANGE_CENTS / (settings.pitch.high_edge - settings.pitch.low_edge)


def pitch_cents(hand: PitchHand, settings: Settings) -> float:
    edge_share = hand.edge_share
    if settings.pitch.reference_palm:
        # A rising hand shrinks toward the middle of the picture, and its palm by the same factor.
        edge_share = 0.5 + (edge_share - 0.5) * settings.pitch.reference_palm / hand.palm_share
    return LOWEST_CENTS + (edge_share - settings.pitch.low_edge) * cents_per_share(settings)


def height(size: float, settings: Settings) -> float:
    """0 at the silent size and 1 at the full one. Distance from a lens goes as 1 / size."""
    silent, full = 1 / settings.volume.silent_size, 1 / settings.volume.full_size
    return (1 / size - silent) / (full - silent)


def volume(heights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Amplitude from 0 to 1."""
    heights = np.minimum(np.maximum(heights, 0), 1)
    return heights * heights * np.minimum(heights / KNEE, 1) ** 3
