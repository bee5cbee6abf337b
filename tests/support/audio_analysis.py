"""Measures sound and MIDI files with none of the instrument's own code."""

import mido
import numpy as np
import soundfile
from scipy import signal

from tools.bench.tones import rises

CEILING = 10 ** (-12 / 20)  # the default peak level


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


def click_db(sound):
    """The peak above 12 kHz, where a clean note at 48 kHz has nothing."""
    hiss = signal.sosfilt(signal.butter(8, 12000, "high", fs=48000, output="sos"), sound, axis=0)
    return 20 * np.log10(np.abs(hiss).max())


def midi_pitches(path, bend_semitones=2):
    """The end time and the pitch, in cents from A4, of each stretch between two messages."""
    time_s, note, bend = 0, None, 0
    for message in mido.MidiFile(path):
        time_s += message.time
        if message.time and note:
            yield time_s, 100 * (note - 69 + bend_semitones * bend / 8192)
        note = message.note if message.type == "note_on" else note
        bend = message.pitch if message.type == "pitchwheel" else bend
