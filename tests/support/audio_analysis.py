"""Measures a WAV with none of the instrument's own code."""

import numpy as np
import soundfile

from tools.bench.tones import rises


class WavAnalysis:
    """A WAV's samples, with the level and pitch of any stretch of them."""

    def __init__(self, path):
        self.samples, self.rate_hz = soundfile.read(path)
        self.length_s = len(self.samples) / self.rate_hz

    def between(self, start_s, end_s):
        return self.samples[round(start_s * self.rate_hz) : round(end_s * self.rate_hz)]

    def peak(self, start_s, end_s):
        return np.abs(self.between(start_s, end_s)).max()

    def cents(self, start_s, end_s):
        """Mean pitch from A4, by rising zero crossings."""
        crossings = rises(self.between(start_s, end_s))
        assert len(crossings) > 2, f"silent from {start_s:.2f} to {end_s:.2f} s"
        return 1200 * np.log2(self.rate_hz / np.diff(crossings).mean() / 440)
