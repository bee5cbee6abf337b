"""What each of the looper's commands does. The supervisor and the audio process both follow it."""

from enum import Enum
from typing import NamedTuple

from appliance.commands import LoopMove
from appliance.errors import ThereminError


class LoopMode(Enum):
    EMPTY = "empty"
    RECORDING = "recording"
    PLAYING = "playing"
    OVERDUBBING = "overdubbing"
    STOPPED = "stopped"


EMPTY, RECORDING, PLAYING, OVERDUBBING, STOPPED = LoopMode


class LoopState(NamedTuple):
    mode: LoopMode = EMPTY
    overdubs: int = 0  # all that were begun, so it is also the last one's number
    undone: bool = False  # the last overdub is taken out

    def after(self, move: LoopMove) -> "LoopState":
        """Raises the reason if the move cannot be made."""
        mode = self.mode
        if move == "clear" or (move, mode) == ("undo", RECORDING):
            return LoopState()
        if mode is EMPTY:
            if move in ("next", "record"):
                return LoopState(RECORDING)
            if move == "stop":
                return self
            raise ThereminError("There is no loop yet. Record one first.")
        if move == "record" and mode is not RECORDING:
            raise ThereminError("There is a loop already. Overdub it, or clear it first.")
        if move == "undo":
            if not self.overdubs:
                raise ThereminError("There is no overdub to undo. Clear removes the loop.")
            return LoopState(
                STOPPED if mode is STOPPED else PLAYING, self.overdubs, not self.undone
            )
        if (move == "overdub" and mode is not OVERDUBBING) or (move, mode) == ("next", PLAYING):
            return LoopState(OVERDUBBING, self.overdubs + 1)
        return self._replace(mode=STOPPED if move == "stop" else PLAYING)
