"""Make a picture into the network's input. Training uses the same steps."""

import cv2
import numpy as np

from appliance.vision.frame import Picture

INPUT_SIZE = (256, 192)
# Above this the gain would lift more noise than picture.
MOST_GAIN = 6.0
# A colour whose highlights are weaker than another's by over this ratio is lifted to it, as under
# stage light. Milder casts are left, since skin's own colour is a clue.
USUAL_CAST, MOST_COLOUR_GAIN = 1.5, 4.0


def brighten(bgr: Picture) -> Picture:
    """Lift a dim picture until its highlights are near white, so that light level matters less."""
    samples = bgr[::4, ::4].reshape(-1, 3)
    rank = len(samples) - 1 - len(samples) // 100
    highlights = np.maximum(np.partition(samples, rank, axis=0)[rank], 1.0)
    brightest = np.partition(samples.ravel(), 3 * rank + 2)[3 * rank + 2]
    gain = np.clip(220 / max(brightest, 1), 1, MOST_GAIN)
    colours = np.clip(highlights.max() / highlights / USUAL_CAST, 1, MOST_COLOUR_GAIN)
    return np.asarray(cv2.transform(bgr, np.diag(gain * colours)))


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
