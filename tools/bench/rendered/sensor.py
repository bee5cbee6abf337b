"""What a sensor adds to clean pictures. It is added at play time, so no two frames are alike."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from appliance.vision.frame import Frame, Picture

NOISE_LEVELS = 3.0  # rms
FLICKER_HZ = 100
READOUT_SHARE = 0.9  # of the frame interval, from the first row's exposure to the last's


def sensed(
    pictures: Iterable[Picture], fps: int, band_share: float = 0
) -> Iterator[tuple[Frame, float]]:
    """`band_share` of the light pulses with the mains, which a rolling shutter shows as bands."""
    rng = np.random.default_rng(0)
    grain = None
    for number, picture in enumerate(pictures):
        rows, columns, _ = picture.shape
        if grain is None:
            grain = np.rint(rng.normal(0, NOISE_LEVELS, (2 * rows, 2 * columns, 3))).astype(np.int8)
        time_s = number / fps
        if band_share:
            rows_s = time_s + np.linspace(0, READOUT_SHARE / fps, rows)
            gains = 1 + band_share * np.sin(2 * np.pi * FLICKER_HZ * rows_s)
            lit = picture * gains.astype(np.float32)[:, None, None]
            picture = np.asarray(cv2.convertScaleAbs(lit), np.uint8)
        top, left = rng.integers(rows), rng.integers(columns)
        noisy = cv2.add(picture, grain[top : top + rows, left : left + columns], dtype=cv2.CV_8U)
        yield Frame(time_s, np.asarray(noisy)), 1 / fps
