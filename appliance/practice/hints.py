"""Chooses when to tell a player who has no screen why there is no sound."""

import math

from appliance.instrument.motion import PlayState
from appliance.sound.cues import Cue

LASTING_S = 1.5  # hands pass through every one of these states on their way in and out
_CUES = {
    PlayState.ONE_HAND: Cue.ONE_HAND,
    PlayState.PITCH_ONLY: Cue.ONE_HAND,
    PlayState.AT_BORDER: Cue.ONE_HAND,
    PlayState.TOO_MANY_HANDS: Cue.TOO_MANY_HANDS,
    PlayState.TOO_CLOSE: Cue.TOO_CLOSE,
}


class Hints:
    """Gives each reason once, until a note has sounded or the hands have gone."""

    def __init__(self) -> None:
        self._told: set[Cue] = set()
        self._reason: Cue | None = None
        self._since_s = math.inf

    def cue(self, now_s: float, state: PlayState, too_dark: bool) -> Cue | None:
        if state is PlayState.PLAYING:
            # A player who has made a note and then lowers the hand is resting.
            self._told, self._reason, self._since_s = {Cue.TOO_CLOSE}, None, math.inf
            return None
        unseen = too_dark and state is not PlayState.TOO_CLOSE
        reason = Cue.TOO_DARK if unseen else _CUES.get(state)
        if reason is not self._reason or self._since_s == math.inf:
            self._reason, self._since_s = reason, now_s
        if now_s - self._since_s < LASTING_S or reason in self._told:
            return None
        self._told = self._told | {reason} if reason else set()
        return reason
