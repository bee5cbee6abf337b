"""Tell a picture that a camera has sent twice from a scene that stands still."""

import numpy as np

from appliance.vision.frame import DROPOUT_S, Frame

ROW_STEP = 32
# A sensor's noise changes more of the values than this, and drawn hands that move change fewer.
NOISY_SHARE = 0.3


class Repeats:
    """Holds the last frame, and whether noise set it apart from the one before."""

    def __init__(self) -> None:
        self._last: Frame | None = None
        self._noisy = False

    def is_repeat(self, frame: Frame) -> bool:
        """Never twice in a row, so a picture that freezes is measured again."""
        last, noisy, self._last, self._noisy = self._last, self._noisy, frame, False
        if not last or last.size_px != frame.size_px or frame.time_s - last.time_s > DROPOUT_S:
            return False
        changed = frame.bgr[::ROW_STEP] != last.bgr[::ROW_STEP]
        share = int(np.count_nonzero(changed)) / changed.size
        self._noisy = share > NOISY_SHARE
        return noisy and not share
