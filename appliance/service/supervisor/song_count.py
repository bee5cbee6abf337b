"""Counts out a song's number for a player who has no screen: a long mark is five, a short one."""

from collections import deque

from appliance.sound.cues import Cue

# Each mark's tone, and its light in steps of 0.1 s.
FIVE, ONE = (Cue.HANDS_AWAY, "#######..."), (Cue.ARMED, "##..")
PAUSE = "." * 5  # sets the count apart from the steady light, and from a gesture's own cue


class SongCount:
    """Gives the tones one at a time, so that a change of song cuts the old count short."""

    def __init__(self) -> None:
        self._steps: deque[Cue | None] = deque()
        self._light = ""

    def start(self, number: int, aloud: bool) -> None:
        marks = [FIVE] * (number // 5) + [ONE] * (number % 5)
        self._light = PAUSE + "".join(light for _, light in marks) + PAUSE
        self._steps = deque([None] * len(PAUSE))
        for cue, light in marks if aloud else ():
            self._steps += [cue] + [None] * (len(light) - 1)

    def tick(self) -> tuple[Cue | None, str]:
        """The tone that is due, and the LED's whole pattern if a count has just begun."""
        light, self._light = self._light, ""
        return self._steps.popleft() if self._steps else None, light
