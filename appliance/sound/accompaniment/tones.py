"""The drone, an exercise's notes and the metronome. Each makes pieces that peak at 1 at most."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np

from appliance.notes import hertz
from appliance.sound.ramp import RAMP_S, Ramp, Samples

# Overtones let a small loudspeaker play a low note, and give the ear beats to tune by.
_NOTE = {1.0: 1.0, 2.0: 0.5, 3.0: 0.25, 4.0: 0.12}
_WITH_FIFTH = {**_NOTE, 1.5: 0.8, 3.0: 0.6, 4.5: 0.2, 6.0: 0.1}  # a pure fifth, which does not beat
CLICK_S, CLICK_ATTACK_S = 0.04, 0.001
CLICK_HZ, FIRST_CLICK_HZ = 1200.0, 1650.0


class Hum:
    """A steady tone. It fades out before it changes its note."""

    def __init__(self, rate_hz: int) -> None:
        self._rate_hz, self._level, self._phase_rad = rate_hz, Ramp(0, rate_hz), 0.0
        self.wanted: tuple[float, bool] | None = None  # its cents, and whether it has a fifth
        self._sounding: tuple[float, bool] | None = None

    def piece(self, count: int) -> float | Samples:
        if not self._level.value:
            if not self.wanted:
                return 0.0
            self._tune(*self.wanted)
        self._level.set_target(float(self.wanted == self._sounding))
        phases_rad = self._phase_rad + self._step_rad * np.arange(1, count + 1)
        self._phase_rad = phases_rad.item(-1) % (2 * math.tau)  # the fifth repeats every two turns
        waves = np.sin(self._ratios * phases_rad.astype(np.float32))
        return self._strengths.dot(waves) * self._level.take(count)

    def _tune(self, pitch_cents: float, fifth: bool) -> None:
        self._sounding, partials = (pitch_cents, fifth), _WITH_FIFTH if fifth else _NOTE
        self._step_rad = math.tau * hertz(pitch_cents) / self._rate_hz
        self._ratios = np.array([[ratio] for ratio in partials], np.float32)
        strengths = np.array([s * (r * self._step_rad < 2.8) for r, s in partials.items()])
        self._strengths = strengths / sum(partials.values())


class Prompter:
    """Plays a few notes in turn, with a short gap so that a repeated one is heard twice."""

    def __init__(self, rate_hz: int) -> None:
        self._rate_hz, self._hum = rate_hz, Hum(rate_hz)
        self.start(())

    def start(self, notes: Iterable[tuple[float, float]]) -> None:
        """Each note is its cents and its seconds."""
        self._notes, self._into_s = deque(notes), 0.0

    def piece(self, count: int) -> float | Samples:
        self._hum.wanted = None
        if self._notes:
            pitch_cents, length_s = self._notes[0]
            self._into_s += count / self._rate_hz
            if self._into_s < length_s - 2 * RAMP_S:
                self._hum.wanted = pitch_cents, False
            elif self._into_s >= length_s:
                self._into_s -= self._notes.popleft()[1]
        return self._hum.piece(count)


class Clicker:
    """The metronome. A beat is a whole number of samples, so a loop of whole beats stays on it."""

    def __init__(self, rate_hz: int) -> None:
        self.beat_frames, self.beats = 0, 1  # no frames is off
        self._clicks = _click(CLICK_HZ, rate_hz) * 0.7, _click(FIRST_CLICK_HZ, rate_hz)
        self._left = np.zeros(0)  # of the click that is sounding
        self.strike(0)

    def strike(self, beat: int, in_frames: int = 0) -> None:
        """This beat of the bar is the next, and falls this soon."""
        self._beat, self._due = beat, in_frames

    def piece(self, count: int) -> float | Samples:
        if self.beat_frames and self._due < count:
            if not len(self._left):  # a tap just after a click moves the beat, and adds no click
                click = self._clicks[self.beats > 1 and self._beat % self.beats == 0]
                self._left = np.concatenate((np.zeros(self._due), click))
            self.strike(self._beat + 1, self._due + self.beat_frames)
        self._due = max(self._due - count, 0)
        if not len(self._left):
            return 0.0
        part, self._left = self._left[:count], self._left[count:]
        return np.concatenate((part, np.zeros(count - len(part))))


def _click(pitch_hz: float, rate_hz: int) -> Samples:
    times_s = np.arange(round(CLICK_S * rate_hz)) / rate_hz
    attack = np.sin(np.minimum(times_s / CLICK_ATTACK_S, 1) * (math.pi / 2)) ** 2
    return np.sin(math.tau * pitch_hz * times_s) * attack * (1 - times_s / CLICK_S) ** 3
