"""A theremin made of MediaPipe Hands and our field and oscillator: no smoothing, no prediction."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.errors import ThereminError
from appliance.instrument import field
from appliance.instrument.loudness import amplitude
from appliance.settings.schema import Settings
from appliance.sound.voices.oscillator import Oscillator
from appliance.vision.frame import Frame
from appliance.vision.hands import PitchHand

VERSION = "0.10.21"


class Reading(NamedTuple):
    time_s: float
    pitch_cents: float = math.nan  # NaN unless there are two hands
    size: float = math.nan  # sqrt(area of the volume hand's landmarks' hull / picture area)


class Rival:
    """Reads the pitch from the outermost landmark of MediaPipe's lite model."""

    def __init__(self, settings: Settings) -> None:
        try:
            import mediapipe
        except ModuleNotFoundError:
            mediapipe = None
        if mediapipe is None or mediapipe.__version__ != VERSION:
            raise ThereminError(
                f"This needs MediaPipe {VERSION}. Make its environment as docs/benchmarks.md says."
            )
        self._settings = settings
        self._finder = mediapipe.solutions.hands.Hands(
            static_image_mode=False, max_num_hands=2, model_complexity=0
        )

    def follow(self, frame: Frame) -> Reading:
        found = self._finder.process(cv2.cvtColor(frame.bgr, cv2.COLOR_BGR2RGB))
        hands = [
            np.array([(1 - point.x, point.y) for point in hand.landmark], np.float32)
            for hand in found.multi_hand_landmarks or ()
        ]
        if len(hands) != 2:
            return Reading(frame.time_s)
        volume, pitch = sorted(hands, key=lambda mirrored: mirrored[:, 0].mean())
        cents = field.pitch_cents(PitchHand(float(pitch[:, 0].max()), 0, 0), self._settings)
        return Reading(frame.time_s, cents, math.sqrt(cv2.contourArea(cv2.convexHull(volume))))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._finder.close()


def sound(
    readings: Sequence[Reading], size_gain: float, settings: Settings, delay_s: float, end_s: float
) -> NDArray[np.float64]:
    """Each reading holds from its arrival until the next one's."""
    rate_hz = settings.sound.rate_hz
    oscillator = Oscillator(rate_hz)
    arrivals_s = np.minimum([*(reading.time_s + delay_s for reading in readings), end_s], end_s)
    starts = np.rint(arrivals_s * rate_hz).astype(int)
    blocks: list[NDArray[np.float64]] = [np.zeros(starts[0])]
    for reading, count in zip(readings, np.diff(starts).tolist(), strict=True):
        if count:
            height = field.height(reading.size * size_gain, settings) if reading.size > 0 else 0.0
            volume = amplitude(height, settings.voice.volume_curve)
            steps = len(oscillator.steps_s(count))
            swing = oscillator.generate(
                [reading.pitch_cents] * steps, [volume] * steps, None, count
            )
            blocks.append(swing.levels * np.sin(swing.phases_rad))
    return 10 ** (settings.sound.ceiling_db / 20) * np.concatenate(blocks)
