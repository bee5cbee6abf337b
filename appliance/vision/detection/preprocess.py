"""Make a picture into the network's input. Training uses the same steps."""

import cv2
import numpy as np

from appliance.vision.frame import Picture

INPUT_SIZE = (256, 192)
# Above this the gain would lift more noise than picture.
MOST_GAIN = 6.0


def brighten(bgr: Picture) -> Picture:
    """Lift a dim picture until its highlights are near white, so that light level matters less."""
    samples = bgr[::4, ::4].ravel()
    rank = samples.size - 1 - samples.size // 100
    highlight = max(int(np.partition(samples, rank)[rank]), 1)
    return np.asarray(cv2.convertScaleAbs(bgr, alpha=min(max(220 / highlight, 1), MOST_GAIN)))


def shrink(bgr: Picture) -> Picture:
    """Stretch to the input's size. A portrait picture lies on its side, which distorts it less."""
    portrait = bgr.shape[0] > bgr.shape[1]
    width_px, height_px = INPUT_SIZE[::-1] if portrait else INPUT_SIZE
    # Area averaging is fast only by whole factors, so go to twice the size first.
    double = (2 * width_px, 2 * height_px)
    method = cv2.INTER_AREA if bgr.shape[1] > 2 * double[0] else cv2.INTER_LINEAR
    small = cv2.resize(bgr, double, interpolation=method)
    small = cv2.resize(small, (width_px, height_px), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.transpose(small) if portrait else small)
