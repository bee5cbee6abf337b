"""A delay line, and the echo effect that is built on it."""

import numpy as np

from appliance.settings.schema.music import LONGEST_DELAY_MS, Effects
from appliance.sound.ramp import Ramp, Samples


class DelayLine:
    """A ring buffer of past samples."""

    def __init__(self, length: int) -> None:
        self._ring = np.full(length, 0.0)  # np.zeros would leave page faults for later
        self._written = 0

    def clear(self) -> None:
        """Takes constant time: whatever has not been written since reads as silence."""
        self._written = 0

    def read(self, back: int, count: int) -> Samples:
        """Reads from `back` samples ago. The result may be a view that a later write changes."""
        start = self._written - back
        if start < 0:
            known = self._ring[: max(start + count, 0)]
            return np.concatenate((np.zeros(count - len(known)), known))
        start %= len(self._ring)
        if (over := start + count - len(self._ring)) > 0:
            return np.concatenate((self._ring[start:], self._ring[:over]))
        return self._ring[start : start + count]

    def write(self, samples: Samples) -> None:
        start, count = self._written % len(self._ring), len(samples)
        if (room := len(self._ring) - start) < count:
            self._ring[start:], self._ring[: count - room] = samples[:room], samples[room:]
        else:
            self._ring[start : start + count] = samples
        self._written += count


class Delay:
    """An echo with feedback, which cross-fades when its time changes."""

    def __init__(self, settings: Effects, rate_hz: int, early: int, sign: int = 1) -> None:
        """Echoes come out `early` samples before they are due. `sign` is the feedback's."""
        self._rate_hz, self._early, self._sign = rate_hz, early, sign
        self._line = DelayLine(LONGEST_DELAY_MS * rate_hz // 1000 + 2 * early)
        # Averaging two samples this far apart dulls each repeat a little, as tape does.
        self._apart = max(rate_hz // 24_000, 1)
        self._feedback, self._old_share = Ramp(settings.feedback, rate_hz), Ramp(0, rate_hz)
        self.configure(settings)
        self._back = self._old_back = self._wanted_back

    def configure(self, settings: Effects) -> None:
        self._wanted_back = round(settings.delay_ms * self._rate_hz / 1000)
        self._feedback.set_target(settings.feedback)

    def clear(self) -> None:
        self._line.clear()

    def echoes(self, samples: Samples) -> Samples:
        count = len(samples)
        if self._wanted_back != self._back and not self._old_share.left:
            # Sliding to the new time in place of cross-fading would bend the echoes' pitch.
            self._old_back, self._back = self._back, self._wanted_back
            self._old_share.jump(1)
            self._old_share.set_target(0)
        heard, again = self._taps(self._back, count)
        if self._old_share.left:
            share = self._old_share.take(count)
            old_heard, old_again = self._taps(self._old_back, count)
            heard, again = heard + share * (old_heard - heard), again + share * (old_again - again)
        self._line.write(samples + again * (self._feedback.take(count) * self._sign / 2))
        return heard

    def _taps(self, back: int, count: int) -> tuple[Samples, Samples]:
        due = self._line.read(back + self._apart, count + self._apart)
        return self._line.read(back - self._early, count), due[:count] + due[self._apart :]
