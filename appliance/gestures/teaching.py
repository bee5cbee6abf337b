"""Works out from a stretch of video which one gesture is being shown, and picks its examples."""

from appliance.gestures.detector import DetectedGesture, GestureDetector, Observation
from appliance.gestures.features.examples import Example
from appliance.gestures.matching.recogniser import FARTHEST_MOVEMENT
from appliance.gestures.matching.trajectories import TrackIndex

POSE_EXAMPLES, POSE_S = 5, 2.0
MOVEMENT_EXAMPLES, MAX_MOVEMENTS = 3, 20
# The way back from a swipe is as long as the swipe, so the first kind of stroke has a head start.
HEAD_START = 1.4
# A hand that stands still this long before it leaves has shown a pose, and not a swipe.
POSE_BEFORE_LEAVING_S = 0.9
# Beside a pose held for POSE_S, a shorter stroke than this is only the hand settling.
SETTLING = 0.8


class ExampleCollector:
    """Keeps the longest held pose and groups of similar strokes, while a gesture is taught."""

    def __init__(self) -> None:
        self._kinds: list[list[DetectedGesture]] = []  # strokes that are like each other
        self._leaving: DetectedGesture | None = None
        self._held: list[Observation] = []
        self._held_s = 0.0

    def update(self, gestures: list[DetectedGesture], detector: GestureDetector) -> None:
        if detector.held_s > self._held_s:
            self._held, self._held_s = detector.held, detector.held_s
        for detected in gestures:
            if detected.leaving:
                self._leaving = detected
            elif detected.stroke:
                self._sort(detected, detected.stroke.track)

    def _sort(self, detected: DetectedGesture, track: bytes) -> None:
        for kind in self._kinds[-MAX_MOVEMENTS:]:
            first = TrackIndex([kind[0].example.track or track])
            if first.distances(track)[0] < FARTHEST_MOVEMENT:
                kind.append(detected)
                return
        self._kinds.append([detected])

    @property
    def repeats(self) -> int:
        """How often the likeliest movement has been made."""
        return max(map(len, self._kinds), default=0)

    def enough(self) -> list[Example]:
        """For live teaching: the examples once there are enough, and until then none."""
        if self.repeats >= MOVEMENT_EXAMPLES:
            return [detected.example for detected in max(self._kinds, key=len)]
        return self._pose() if self._held_s >= POSE_S and self.repeats < 2 else []

    def examples(self) -> list[Example]:
        """For a recording that has ended: the examples of its likeliest gesture."""
        lengths = [sum(each.stroke.length for each in kind if each.stroke) for kind in self._kinds]
        if lengths and (self._held_s < POSE_S or max(lengths) > SETTLING):
            lengths[0] *= HEAD_START
            kind = self._kinds[lengths.index(max(lengths))]
            return [detected.example for detected in kind[:MAX_MOVEMENTS]]
        if self._leaving and self._held_s < POSE_BEFORE_LEAVING_S:
            return [self._leaving.example]
        return self._pose()

    def _pose(self) -> list[Example]:
        spaced = self._held[::-1][:: max(len(self._held) // POSE_EXAMPLES, 1)]
        return [Example(observation.silhouette) for observation in spaced[:POSE_EXAMPLES]]
