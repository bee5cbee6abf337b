"""The distance and depth estimators: where the hands are, as pitch and as height."""

import math

import numpy as np

from appliance.calibration.geometry import Calibration
from appliance.instrument.tuning import EDGE_CENTS
from appliance.settings.schema import Settings
from appliance.vision.hands import PitchHand

# A change of pose moves the measured size by a few percent, and each percent would cost up to 27
# cents. So a change of this share is corrected by half, and one of half that hardly at all.
DOUBTFUL_NEARNESS = 0.063


def cents_per_share(settings: Settings, calibration: Calibration | None = None) -> float:
    edges = calibration or settings.pitch
    return 2 * EDGE_CENTS / (edges.high_edge - edges.low_edge)


def log_nearness(hand: PitchHand, settings: Settings, calibration: Calibration | None) -> float:
    """How much larger the pitch hand looks than at playing height; 0 where that is not known."""
    if calibration is None:
        usual_palm = settings.pitch.reference_palm
    elif calibration.palms_from_size:
        edges = calibration.low_edge, calibration.high_edge
        palms = calibration.low_palm, calibration.high_palm
        usual_palm = float(np.interp(hand.edge_share, edges, palms))
    else:
        usual_palm = 0
    return math.log(hand.palm_share / usual_palm) if usual_palm else 0.0


def pitch_cents(
    hand: PitchHand, settings: Settings, calibration: Calibration | None = None, nearness: float = 0
) -> float:
    """`nearness` is a `log_nearness`."""
    edge_share, pitch = hand.edge_share, settings.pitch
    if pitch.height_correction:
        # A rising hand shrinks toward the middle of the picture, and its palm by the same factor.
        excess = (nearness / DOUBTFUL_NEARNESS) ** 10
        edge_share = 0.5 + (edge_share - 0.5) * math.exp(-nearness * excess / (1 + excess))
    low_edge = (calibration or pitch).low_edge
    return (edge_share - low_edge) * cents_per_share(settings, calibration) - EDGE_CENTS


def height(size: float, settings: Settings, calibration: Calibration | None = None) -> float:
    """0 at the silent size and 1 at the full one. Distance from a lens goes as 1 / size."""
    if calibration:
        near, far = 1 / calibration.near_size, 1 / calibration.far_size
    else:
        near, far = 1 / settings.volume.silent_size, 1 / settings.volume.full_size
    risen = (1 / size - near) / (far - near)
    return 1 - risen if settings.volume.reversed else risen
