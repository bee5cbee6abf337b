"""Delay and reverb around the note, within a peak of 1.

The note and its echoes each get a share of that peak. Only the echoes need a limiter, and they are
late anyway, so it can look ahead without delaying the note or making it pump. For the same reason
they can be made in pieces of several short periods, which saves most of numpy's overhead.
"""

import math

import numpy as np

from appliance.settings.schema import music
from appliance.sound.effects.delay import Delay
from appliance.sound.effects.limiter import Limiter
from appliance.sound.effects.reverb import SHORTEST_S, Reverb
from appliance.sound.ramp import Ramp, Samples

LONGEST_PIECE = 256  # samples; on larger matrices the BLAS would start threads
RUNG_OUT_DB = 100.0  # echoes that have fallen this far are forgotten, which leaves true silence


class EffectsChain:
    """Feeds the note through the delay, the reverb and the limiter, in pieces of fixed length."""

    def __init__(self, settings: music.Effects, rate_hz: int) -> None:
        self._rate_hz = rate_hz
        piece = min(int(SHORTEST_S * rate_hz), LONGEST_PIECE)
        self._notes, self._filled = np.zeros(piece), 0
        self._echoes: Samples = np.zeros(piece)
        self._limiter = Limiter(rate_hz, piece)
        # One piece passes while it is filled, and one in the limiter.
        self._delay = Delay(settings, rate_hz, early=2 * piece)
        self._reverb = Reverb(settings.reverb_s, rate_hz, piece)
        self._wet, self._open, self._to_delay, self._to_reverb = (
            Ramp(0, rate_hz) for _ in range(4)
        )
        self._quiet_s: float | None = None  # since the last note; None while nothing is held
        self.configure(settings)
        self._wet.jump(self._wet.target)

    def configure(self, settings: music.Effects) -> None:
        self._settings, self._total = settings, settings.delay + settings.reverb
        self._wet.set_target(self._total / (1 + self._total))
        self._delay.configure(settings)
        self._reverb.configure(settings.reverb_s)
        repeats = 2 + RUNG_OUT_DB / (-20 * math.log10(max(settings.feedback, 1e-9)))
        self._ring_s = repeats * settings.delay_ms / 1000 + settings.reverb_s * RUNG_OUT_DB / 60

    def cut(self) -> None:
        """Call this after an underrun, so that the click does not come back as an echo."""
        for ramp in (self._open, self._to_delay, self._to_reverb):
            ramp.jump(0)
        self._forget()

    def around(self, note: Samples, sounding: bool, awake: bool) -> Samples:
        """The note mixed with its echoes. Unless `awake`, the echoes fade and are cleared."""
        if not (self._total or self._wet.left or self._open.value):
            return note
        self._open.set_target(1.0 if awake and self._total else 0.0)
        count = len(note)
        wet = self._wet.take(count)
        mixed = note * (1 - wet) + self._exchange(note) * (wet * self._open.take(count))
        if sounding:
            self._quiet_s = 0.0
        elif self._quiet_s is not None:
            self._quiet_s += count / self._rate_hz
            if self._quiet_s > self._ring_s:
                self._forget()
        if not self._open.value:
            self.cut()
        return mixed

    def _exchange(self, note: Samples) -> Samples:
        """Buffers the note for the next piece, and returns as many echo samples from the last."""
        start = self._filled
        end = min(start + len(note), len(self._notes))
        self._notes[start:end], echoes = note[: end - start], self._echoes[start:end]
        self._filled = end % len(self._notes)
        if not self._filled:
            self._echoes = self._echoes_of(self._notes)
        if len(echoes) < len(note):
            return np.concatenate((echoes, self._exchange(note[len(echoes) :])))
        return echoes

    def _echoes_of(self, notes: Samples) -> Samples:
        if self._total:
            self._to_delay.set_target(self._settings.delay / self._total)
            self._to_reverb.set_target(self._settings.reverb / self._total)
        echoes = self._delay.echoes(notes * self._to_delay.take(len(notes)))
        tail = self._reverb.tail((notes + echoes) * self._to_reverb.take(len(notes)))
        return self._limiter.limit(echoes + tail)

    def _forget(self) -> None:
        self._filled, self._echoes = 0, np.zeros(len(self._notes))
        if self._quiet_s is not None:
            self._quiet_s = None
            self._delay.clear()
            self._reverb.clear()
            self._limiter.clear()
