"""Detects gestures in frames that show one hand. Live play, teaching and files all use it."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from appliance.gestures.features.close_up import Segmenter, close_up_silhouette
from appliance.gestures.features.examples import Example
from appliance.gestures.features.position import HandPosition, position_of, separation
from appliance.gestures.matching.recogniser import Recognition
from appliance.gestures.matching.shapes import ShapeIndex
from appliance.gestures.strokes import MIN_REACH, Stroke, StrokeSegmenter
from appliance.vision.frame import Frame
from appliance.vision.hands import Hands

Classifier = Callable[[Example], Recognition]

OBSERVE_EVERY_S = 0.09  # which is every third frame at 30 fps
AGREEING_OBSERVATIONS = 3
HELD_PER_S = 0.7  # hand sizes a second; a faster hand is not holding a pose
SAME_SHAPE = 0.22
AWAY_S = 0.15  # a pose that returns after this long counts as a new one
KEPT_OBSERVATIONS = 30


class Observation(NamedTuple):
    """One close-up of the hand, and how it was classified."""

    position: HandPosition
    silhouette: bytes
    recognition: Recognition


class DetectedGesture(NamedTuple):
    """A pose or a movement that the hand has made, recognised or not."""

    example: Example
    recognition: Recognition
    start_s: float
    stroke: Stroke | None = None
    again: bool = False  # the same pose as before, after the hand has moved

    @property
    def name(self) -> str | None:
        return self.recognition.name

    @property
    def leaving(self) -> bool:
        return bool(self.stroke and self.stroke.leaving)


class GestureDetector:
    """Reports a pose once several observations in a row agree, and a movement once it ends."""

    def __init__(self, network: Segmenter, classify: Classifier) -> None:
        self._network, self._classify = network, classify
        self._strokes = StrokeSegmenter()
        self._run: deque[Observation] = deque(maxlen=KEPT_OBSERVATIONS)  # consecutive, alike
        self._outlier: Observation | None = None
        self._held_since_s = self._seen_s = -math.inf
        self._last_position: HandPosition | None = None  # at the last observation
        self._reported: Observation | None = None  # the last pose that was reported
        self._changed_s = -math.inf  # when one pose last gave way to a recognised other
        self._in_view = False
        self._settled = False  # whether the present run has been reported or dismissed
        self._moving_shape: bytes | None = None

    @property
    def held(self) -> list[Observation]:
        """The latest observations of the pose that is being held. Empty if none is."""
        return list(self._run) if len(self._run) >= AGREEING_OBSERVATIONS else []

    @property
    def held_s(self) -> float:
        return self._run[-1].position.time_s - self._held_since_s if self.held else 0

    def update(self, frame: Frame, hands: Hands, may_observe: bool = True) -> list[DetectedGesture]:
        """A caller that has fallen behind can catch up by turning `may_observe` off."""
        position = position_of(hands.outlines_px[0], frame) if hands.count == 1 else None
        self._in_view = position is not None
        if position:
            self._seen_s = frame.time_s
        elif frame.time_s - self._seen_s > AWAY_S:
            self._run.clear()
            self._reported = self._last_position = None
        detected = list(self._stroke_gesture(self._strokes.update(frame.time_s, position)))
        before = self._last_position
        due = not before or frame.time_s - before.time_s >= OBSERVE_EVERY_S
        if position and may_observe and due:
            self._last_position = position
            held = not before or _is_still(before, position)
            wanted = held or (self._strokes.under_way and not self._moving_shape)
            shape = None
            if wanted:
                shape = close_up_silhouette(
                    self._network, frame.bgr, hands.outlines_px[0], tracked=True
                )
            if self._strokes.under_way:
                self._moving_shape = self._moving_shape or shape
            detected += self._observe_pose(position, shape if held else None)
        return detected

    def finish(self) -> list[DetectedGesture]:
        """Call this when a recording ends, to get the movement that may be under way."""
        return list(self._stroke_gesture(self._strokes.end(out_of_view=not self._in_view)))

    def _stroke_gesture(self, stroke: Stroke | None) -> Iterator[DetectedGesture]:
        if stroke is None:
            return
        example, self._moving_shape = Example(self._moving_shape, stroke.track), None
        detected = DetectedGesture(example, self._classify(example), stroke.start_s, stroke)
        # An unrecognised movement that only led to a newly reported pose is dropped.
        if detected.name or self._changed_s < stroke.end_s:
            yield detected

    def _observe_pose(
        self, position: HandPosition, silhouette: bytes | None
    ) -> Iterator[DetectedGesture]:
        run = self._run
        if silhouette is None:
            run.clear()
            return
        self._extend_run(Observation(position, silhouette, self._classify(Example(silhouette))))
        observation = run[-1]
        if self._settled or len(run) < AGREEING_OBSERVATIONS:
            return
        self._settled, reported, self._reported = True, self._reported, observation
        again = bool(reported and _alike(reported, observation))
        if reported and not observation.recognition.name and _same_shape(reported, observation):
            self._reported = reported  # a borderline pose must not be reported repeatedly
            return
        stroke = self._strokes.so_far()
        if stroke and self._classify(Example(track=stroke.track)).name:
            return  # the movement is the gesture, and the hand has merely come to rest
        if stroke or not again:
            if reported and observation.recognition.name and not again:
                self._changed_s = position.time_s
            example, since_s = Example(observation.silhouette), self._held_since_s
            yield DetectedGesture(example, observation.recognition, since_s, again=again)

    def _extend_run(self, observation: Observation) -> None:
        """One outlier does not end a run, but starts a new one if the next agrees with it."""
        run, outlier, self._outlier = self._run, self._outlier, None
        if run:
            recent, first = list(run)[-2:][0].position, run[0].position
            now = observation.position
            if not _is_still(recent, now) or separation(first, now) > MIN_REACH:
                run.clear()
                outlier = None
        if run and _alike(run[-1], observation):
            run.append(observation)
        elif len(run) > 1 and not outlier:
            self._outlier = observation
        else:
            kept = [outlier] if run and outlier and _alike(outlier, observation) else []
            run.clear()
            run.extend([*kept, observation])
            self._held_since_s, self._settled = run[0].position.time_s, False


def _is_still(earlier: HandPosition, position: HandPosition) -> bool:
    # Over a shorter time than this, the tracker's own steps would count as speed.
    return separation(earlier, position) < HELD_PER_S * max(position.time_s - earlier.time_s, 0.2)


def _same_shape(one: Observation, other: Observation) -> bool:
    return ShapeIndex([other.silhouette], stored=False).distance(one.silhouette) < SAME_SHAPE


def _alike(one: Observation, other: Observation) -> bool:
    name = one.recognition.name
    return name == other.recognition.name and (name is not None or _same_shape(one, other))
