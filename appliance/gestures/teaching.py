"""Works out from a stretch of video which one gesture is being shown, and picks its examples."""

from appliance.gestures.detector import Look, Made, Watcher
from appliance.gestures.features.examples import Example
from appliance.gestures.matching.recogniser import FARTHEST_MOVEMENT
from appliance.gestures.matching.trajectories import Tracks

POSE_EXAMPLES, POSE_S = 5, 2.0
MOVEMENT_EXAMPLES, MOST_MOVEMENTS = 3, 20
# The way back from a swipe is as long as the swipe, so the first kind of stroke has a head start.
HEAD_START = 1.4
# Before a hand goes out of view, so long a standstill makes it a pose, and not a swipe.
POSE_BEFORE_LEAVING_S = 0.9
# Beside a pose held for POSE_S, a shorter stroke than this is only the hand settling.
SETTLING = 0.8


class Lesson:
    def __init__(self) -> None:
        self._kinds: list[list[Made]] = []  # strokes that are like each other
        self._leaving: Made | None = None
        self._held: list[Look] = []
        self._held_s = 0.0

    def see(self, gestures: list[Made], watcher: Watcher) -> None:
        if watcher.held_s > self._held_s:
            self._held, self._held_s = watcher.held, watcher.held_s
        for made in gestures:
            if made.leaving:
                self._leaving = made
            elif made.stroke:
                self._sort(made, made.stroke.track)

    def _sort(self, made: Made, track: bytes) -> None:
        for kind in self._kinds[-MOST_MOVEMENTS:]:
            first = Tracks([kind[0].example.track or track])
            if first.distances(track)[0] < FARTHEST_MOVEMENT:
                kind.append(made)
                return
        self._kinds.append([made])

    @property
    def repeats(self) -> int:
        """How often the likeliest movement has been made."""
        return max(map(len, self._kinds), default=0)

    def enough(self) -> list[Example]:
        """For a player who is still before the camera: nothing until more would add little."""
        if self.repeats >= MOVEMENT_EXAMPLES:
            return [made.example for made in max(self._kinds, key=len)]
        return self._pose() if self._held_s >= POSE_S and self.repeats < 2 else []

    def examples(self) -> list[Example]:
        """For a recording that has ended."""
        lengths = [sum(made.stroke.length for made in kind if made.stroke) for kind in self._kinds]
        if lengths and (self._held_s < POSE_S or max(lengths) > SETTLING):
            lengths[0] *= HEAD_START
            kind = self._kinds[lengths.index(max(lengths))]
            return [made.example for made in kind[:MOST_MOVEMENTS]]
        if self._leaving and self._held_s < POSE_BEFORE_LEAVING_S:
            return [self._leaving.example]
        return self._pose()

    def _pose(self) -> list[Example]:
        spread = self._held[::-1][:: max(len(self._held) // POSE_EXAMPLES, 1)]
        return [Example(look.silhouette) for look in spread[:POSE_EXAMPLES]]
