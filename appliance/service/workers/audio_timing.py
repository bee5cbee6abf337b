"""When each block will sound, and how long a period the device needs. No clock is read here."""

from collections import deque

SMOOTHING_S = 0.5
LONGEST_PERIOD_FRAMES = 2048
# One underrun may be chance, and a longer period adds latency until the next restart.
PERSISTENT_COUNT, PERSISTENT_WITHIN_S = 3, 30.0
# Doubling a period shorter than this adds under 3 ms, which is not worth a second click.
CHEAP_BELOW_FRAMES = 128


class SoundClock:
    """The time at which each block's first sample sounds.

    A queue is read in steps of a USB packet or a whole period, and that jitter would reach the
    predicted pitch. So blocks follow each other by their length, and readings only steer.
    """

    def __init__(self, period_s: float) -> None:
        self._period_s = period_s
        self._sound_s = 0.0
        self._blocks = 0

    def next_block_s(self, measured_s: float) -> float:
        self._blocks += 1
        expected_s = self._sound_s + self._period_s
        # The gain starts as that of a plain mean, so that a poor first reading is soon forgotten.
        gain = max(1 / self._blocks, self._period_s / (SMOOTHING_S + self._period_s))
        self._sound_s = expected_s + gain * (measured_s - expected_s)
        return self._sound_s


class PeriodChoice:
    """Doubles the period whenever underruns persist."""

    def __init__(self, first_frames: int) -> None:
        self.frames = first_frames
        self._underruns_s: deque[float] = deque(maxlen=PERSISTENT_COUNT)

    def raised_by_underrun(self, now_s: float, granted_frames: int) -> bool:
        self._underruns_s.append(now_s)
        frames = max(self.frames, granted_frames)
        recent = sum(now_s - time_s <= PERSISTENT_WITHIN_S for time_s in self._underruns_s)
        tolerated = recent < PERSISTENT_COUNT and frames >= CHEAP_BELOW_FRAMES
        if tolerated or 2 * frames > LONGEST_PERIOD_FRAMES:
            return False
        self.frames = 2 * frames
        self._underruns_s.clear()
        return True
