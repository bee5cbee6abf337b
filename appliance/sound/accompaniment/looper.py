"""Records a loop, joins its ends, and plays it with its overdubs, within a peak of 1.

No step may touch the whole loop, which would outlast a period. So each sample holds the newest
overdub apart from the rest, with that overdub's number, and a later one folds it in as it passes.
"""

from collections import deque
from contextlib import suppress

import numpy as np

from appliance.commands import LoopMove
from appliance.errors import ThereminError
from appliance.sound.accompaniment.loop_state import (
    EMPTY,
    OVERDUBBING,
    PLAYING,
    RECORDING,
    LoopState,
)
from appliance.sound.effects.limiter import Limiter
from appliance.sound.ramp import Ramp, Samples

SHORTEST_S, LONGEST_S = 0.25, 120.0
JOIN_S = 0.01  # what was played just after the end is cross-faded into the start
# The end may move this far to where the waves agree, or a held note would dip at the join.
REACH_S = 0.005
NUMBERS = 2**16  # of overdubs, after which they repeat


class LoopTape:
    """Takes each piece that the player plays, and returns the loop's next piece."""

    def __init__(self, rate_hz: int, piece: int) -> None:
        self._rate_hz, self._steps, self._silence = rate_hz, np.arange(piece), np.zeros(piece)
        self._join, self._reach = round(JOIN_S * rate_hz), round(REACH_S * rate_hz)
        self._rising = np.sin(np.linspace(0, np.pi / 2, self._join)) ** 2
        # The kernel gives these memory only as they are recorded on.
        room = round((LONGEST_S + 1) * rate_hz)
        self._kept, self._newest = np.zeros(room, np.float32), np.zeros(room, np.float32)
        self._numbers, self._gains = np.zeros(room, np.uint16), np.zeros(NUMBERS, np.float32)
        self._in, self._out, self._last_gain = (Ramp(0, rate_hz) for _ in range(3))
        self._limiter = Limiter(rate_hz, self._silence)
        self.state = self._now = LoopState()  # after the waiting moves, and before them
        self._waiting: deque[LoopState] = deque()
        self.beat_frames = 0  # while the metronome runs, a loop is whole beats long
        self._length = self._place = 0
        self._ends: range | None = None  # the lengths to choose from, once it is told to close

    @property
    def length_s(self) -> float:
        frames = self._place if self._now.mode is RECORDING else self._length
        return frames / self._rate_hz if self.state.mode is not EMPTY else 0.0

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._now.mode is not EMPTY)

    def move(self, move: LoopMove) -> None:
        with suppress(ThereminError):  # the supervisor has not yet heard that the loop ran out
            self.state = self.state.after(move)
            self._waiting.append(self.state)

    def piece(self, played: Samples) -> Samples:
        # Each move waits for the fades of the one before, so that no order of moves can click.
        if self._waiting and not (self._in.left or self._out.left or self._last_gain.left):
            self._try_next()
        if self._now.mode is RECORDING:
            self._record(played)
        elif self._out.value or self._out.left or self._in.left:
            return self._limiter.limit(self._play(played))
        self._last_gain.jump(self._last_gain.target)
        return self._limiter.limit(self._silence)

    def _try_next(self) -> None:
        before, state = self._now, self._waiting[0]
        if before.mode is RECORDING and state.mode is not EMPTY:
            ends = self._ends = self._ends or self._possible_ends()
            if self._place < ends[-1] + self._join:
                return
            self._close(ends)
        elif state.mode is RECORDING:
            self._place, self._length, self._ends = 0, 0, None
        elif not self._out.value:
            self._place = -2 * len(self._steps)  # so that the reading starts at the top
        if state.overdubs > before.overdubs:
            self._gains[before.overdubs % NUMBERS] = not before.undone
            self._last_gain.jump(1)
        self._last_gain.set_target(float(not state.undone))
        self._in.set_target(float(state.mode is OVERDUBBING))
        self._out.set_target(float(state.mode in (PLAYING, OVERDUBBING)))
        if state.mode is EMPTY:  # it fades out as it was
            self._last_gain.jump(self._last_gain.value)
            state = before._replace(mode=EMPTY)
        self._now = state
        self._waiting.popleft()

    def _possible_ends(self) -> range:
        least, most = round(SHORTEST_S * self._rate_hz), round(LONGEST_S * self._rate_hz)
        if beat := self.beat_frames:
            length = beat * min(max(round(self._place / beat), -(-least // beat)), most // beat)
            return range(length, length + 1)
        length = min(max(self._place, least), most - self._reach)
        return range(length - self._reach, length + self._reach + 1)

    def _record(self, played: Samples) -> None:
        at = slice(self._place, self._place + len(played))
        self._kept[at], self._newest[at], self._numbers[at] = played, 0, 0
        self._place = at.stop
        if self._place >= LONGEST_S * self._rate_hz and not self._waiting:
            self.move("play")

    def _close(self, ends: range) -> None:
        start = self._kept[: self._join]
        agreement = np.correlate(self._kept[ends[0] : ends[-1] + self._join], start)
        # Where nothing sounds they all agree alike, and the player's own timing is kept.
        self._length = ends[int(agreement.argmax()) if agreement.any() else len(ends) // 2]
        after = self._kept[self._length : self._length + self._join]
        start[:] = after + (start - after) * self._rising
        self._place -= self._length

    def _play(self, played: Samples) -> Samples:
        count, last = len(played), self._now.overdubs % NUMBERS
        at = (self._place + self._steps) % self._length
        self._place = (self._place + count) % self._length
        if self._in.value or self._in.left:
            newest, numbers = self._newest[at], self._numbers[at]
            older = newest * (numbers != last)
            self._kept[at] += older * self._gains[numbers]
            self._newest[at] = newest - older + played * self._in.take(count)
            self._numbers[at] = last
        # One piece passed while `played` was gathered, and one will in the limiter.
        at = (at + 2 * count) % self._length
        numbers = self._numbers[at]
        gains = np.where(numbers == last, self._last_gain.take(count), self._gains[numbers])
        return (self._kept[at] + self._newest[at] * gains) * self._out.take(count)
