"""Delay and reverb around the note, within a peak of 1.

The note and its echoes each get a share of that peak. Only the echoes need a limiter, and they are
late anyway, so it can look ahead without delaying the note or making it pump. For the same reason
they can be made in pieces.
"""

import math

import numpy as np

from appliance.settings.schema import music
from appliance.sound.channels import SIDES
from appliance.sound.effects.delay import Delay
from appliance.sound.effects.limiter import Limiter
from appliance.sound.effects.reverb import SHORTEST_S, Reverb
from appliance.sound.pieces import LONGEST_PIECE, Pieces
from appliance.sound.ramp import Ramp, Samples

RUNG_OUT_DB = 100.0  # echoes that have fallen this far are forgotten, which leaves true silence


class EffectsChain:
    """Feeds the note through the delay, the reverb and the limiter, in pieces of fixed length."""

    def __init__(self, settings: music.Effects, rate_hz: int, stereo: bool = False) -> None:
        self._rate_hz = rate_hz
        piece = min(int(SHORTEST_S * rate_hz), LONGEST_PIECE)
        silence = np.zeros((2, piece) if stereo else piece)
        self._pieces, self._limiter = Pieces(self._echoes_of, silence), Limiter(rate_hz, silence)
        # One piece passes while it is filled, and one in the limiter. The second delay is the side:
        # each of its repeats changes sign, so the echoes go left and right in turn.
        self._delays = [
            Delay(settings, rate_hz, early=2 * piece, sign=sign) for sign in (1, -1)[: 1 + stereo]
        ]
        self._reverb = Reverb(settings.reverb_s, rate_hz, piece)
        self._wet, self._open, self._to_delay, self._to_reverb = (
            Ramp(0, rate_hz) for _ in range(4)
        )
        self._width = Ramp(settings.width, rate_hz)
        self._quiet_s: float | None = None  # since the last note; None while nothing is held
        self.configure(settings)
        self._wet.jump(self._wet.target)

    def configure(self, settings: music.Effects) -> None:
        self._settings, self._total = settings, settings.delay + settings.reverb
        self._wet.set_target(self._total / (1 + self._total))
        self._width.set_target(settings.width)
        # The shares of the note that each effect is given. A hand may change these at any time.
        self.sends = {"delay": 1.0, "reverb": 1.0}
        for delay in self._delays:
            delay.configure(settings)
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
        mixed = note * (1 - wet) + self._pieces.exchange(note) * (wet * self._open.take(count))
        if sounding:
            self._quiet_s = 0.0
        elif self._quiet_s is not None:
            self._quiet_s += count / self._rate_hz
            if self._quiet_s > self._ring_s:
                self._forget()
        if not self._open.value:
            self.cut()
        return mixed

    def _echoes_of(self, notes: Samples) -> Samples:
        count, settings = len(notes), self._settings
        if self._total:
            self._to_delay.set_target(self.sends["delay"] * settings.delay / self._total)
            self._to_reverb.set_target(self.sends["reverb"] * settings.reverb / self._total)
        sent = notes * self._to_delay.take(count)
        echoes = [delay.echoes(sent) for delay in self._delays]
        tails = self._reverb.tails((notes + echoes[0]) * self._to_reverb.take(count))
        wet = echoes[0] + tails[0]
        if echoes[1:]:
            width = self._width.take(count)
            # The two loudspeakers together keep their power at any width.
            kept = (1 + width * width) ** -0.5
            wet = wet * kept + (echoes[1] + tails[1]) * (SIDES * (width * kept))
        return self._limiter.limit(wet)

    def _forget(self) -> None:
        self._pieces.clear()
        if self._quiet_s is not None:
            self._quiet_s = None
            for delay in self._delays:
                delay.clear()
            self._reverb.clear()
            self._limiter.clear()
