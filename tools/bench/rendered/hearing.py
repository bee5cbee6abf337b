"""Play frames through the instrument, and read pitch and level back from its samples."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from appliance.pipeline.offline import Moment, Samples, play_frames
from appliance.settings.schema import Settings
from appliance.vision.frame import Frame
from appliance.vision.hands import Hands
from tools.bench.tones import rises

Curve = NDArray[np.float64]

STEP_S = 0.001
CYCLE_STEPS = 5  # holds a crest of any note above 100 Hz
FLOOR_DB = -100.0
SILENT_DB = -60.0


@dataclass(frozen=True)
class Heard:
    """One point every `STEP_S`."""

    cents: Curve  # from A4; NaN during silence
    level_db: Curve  # from full volume

    @property
    def time_s(self) -> Curve:
        return (np.arange(len(self.cents)) + 0.5) * STEP_S

    def note_cents(self, start_s: float, end_s: float) -> float:
        """NaN if any of it is silent."""
        return float(self.cents[during(start_s, end_s)].mean())


def during(start_s: float, end_s: float) -> slice:
    return slice(round(start_s / STEP_S), round(end_s / STEP_S))


def hear(samples: Samples, settings: Settings) -> Heard:
    rate_hz = settings.sound.rate_hz
    per_step = round(rate_hz * STEP_S)
    steps = len(samples) // per_step
    crests = np.abs(samples[: steps * per_step]).reshape(steps, -1).max(axis=1).astype(float)
    crests = sliding_window_view(np.pad(crests, CYCLE_STEPS // 2), CYCLE_STEPS).max(axis=1)
    level_db = 20 * np.log10(crests + 1e-12) - settings.sound.ceiling_db

    cents = np.full(steps, np.nan)
    rises_s = rises(samples) / rate_hz
    if len(rises_s) > 1:
        cycles_cents = -1200 * np.log2(440 * np.diff(rises_s))
        middles_s = (rises_s[1:] + rises_s[:-1]) / 2
        cents = np.interp((np.arange(steps) + 0.5) * STEP_S, middles_s, cycles_cents)
        # The "cycle" that spans a silence is no pitch, and it colours its neighbours.
        quietest_db = sliding_window_view(np.pad(level_db, 10, "edge"), 21).min(axis=1)
        cents[quietest_db < SILENT_DB] = np.nan
    return Heard(cents, np.maximum(level_db, FLOOR_DB))


def play(
    frames: Iterable[tuple[Frame, float]], settings: Settings, delay_s: float = 0
) -> tuple[Heard, list[Hands]]:
    blocks, hands = [], []
    for made in play_frames(frames, settings, delay_s):
        if isinstance(made, Moment):
            hands.append(made.hands)
        else:
            blocks.append(made)
    return hear(np.concatenate(blocks), settings), hands
