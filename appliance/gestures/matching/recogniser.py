"""Names a gesture after its nearest examples, unless even those are too far from it."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from appliance.gestures.features.examples import Example, Taught
from appliance.gestures.matching.built_in import built_in
from appliance.gestures.matching.shapes import ShapeIndex
from appliance.gestures.matching.trajectories import TrackIndex
from appliance.settings.schema.gesture_names import built_ins, folded

# Distances are given in units of these, so that 1 is the limit for each kind.
FARTHEST_POSE = 0.35
FARTHEST_DRAWN_POSE = 0.375
FARTHEST_MOVEMENT = 0.62
VOTE_WEIGHT = 0.45
SAME_PATH = 0.3  # movements that are within this of the best are told apart by the hand's shape
SHAPE_WEIGHT = 0.8

Ranking = list[tuple[str, float]]  # names and their distances, likeliest first


class Recognition(NamedTuple):
    """The ranked names for one gesture. Only a distance under 1 counts as recognised."""

    ranking: Ranking

    @property
    def distance(self) -> float:
        return self.ranking[0][1] if self.ranking else math.inf

    @property
    def name(self) -> str | None:
        return self.ranking[0][0] if self.distance < 1 else None


class Gallery:
    """A set of named examples, indexed so that a new one can be ranked against them."""

    def __init__(self, taught: Taught, drawn: bool = False) -> None:
        named = [(name, example) for name, examples in taught.items() for example in examples]
        poses = [(name, e.silhouette) for name, e in named if e.silhouette and not e.track]
        self._pose_names = [name for name, _ in poses]
        silhouettes = [bits for _, bits in poses]
        self._shapes = ShapeIndex(silhouettes, any_way_round=drawn) if poses else None
        self._farthest_pose = FARTHEST_DRAWN_POSE if drawn else FARTHEST_POSE
        self._movements = [(name, example) for name, example in named if example.track]
        tracks = [example.track for _, example in named if example.track]
        self._tracks = TrackIndex(tracks) if tracks else None

    def classify(self, example: Example) -> Recognition:
        if example.track:
            return Recognition(self._movement(example.track, example.silhouette))
        return Recognition(self._pose(example.silhouette))

    def _pose(self, silhouette: bytes | None) -> Ranking:
        if not (self._shapes and silhouette):
            return []
        numbers, distances, votes = self._shapes.match(silhouette)
        names = [self._pose_names[number] for number in numbers]
        tally: Counter[str] = Counter()
        for name, vote in zip(names, votes.tolist(), strict=True):
            tally[name] += vote
        ranking = _nearest(names, distances / self._farthest_pose)
        return sorted(ranking, key=lambda pair: pair[1] - VOTE_WEIGHT * tally[pair[0]])

    def _movement(self, track: bytes, silhouette: bytes | None) -> Ranking:
        if not self._tracks:
            return []
        distances = self._tracks.distances(track) / FARTHEST_MOVEMENT
        ranking = _nearest([name for name, _ in self._movements], distances)
        close = [pair for pair in ranking if pair[1] < min(ranking[0][1] + SAME_PATH, 1)]
        if len(close) < 2 or not silhouette:
            return ranking

        def with_shape(pair: tuple[str, float]) -> float:
            """Two signed words may share a path, and differ in the hand that draws it."""
            own = [e.silhouette for name, e in self._movements if name == pair[0] and e.silhouette]
            apart = ShapeIndex(own).distance(silhouette) / FARTHEST_POSE if own else 1
            return pair[1] + SHAPE_WEIGHT * apart

        return sorted(close, key=with_shape) + ranking[len(close) :]


def _nearest(names: list[str], distances: Iterable[float]) -> Ranking:
    nearest: dict[str, float] = {}
    for distance, name in sorted(zip(map(float, distances), names, strict=True)):
        if distance < math.inf:
            nearest.setdefault(name, distance)
    return list(nearest.items())


class Recogniser:
    """Classifies a gesture among the taught gestures and the built-in ones."""

    def __init__(self, taught: Taught, in_use: frozenset[str] = frozenset()) -> None:
        self._taught = Gallery(taught)
        own = {folded(name): examples for name, examples in taught.items()}
        self._wanted = built_ins(taught, in_use)
        # Unused built-in gestures still compete, or three fingers would be taken for two.
        self._built_in = Gallery(built_in() if self._wanted else {}, drawn=True)
        self.names = own.keys() | self._wanted.keys()  # these and `poses` are case-folded
        self.poses = {name for name, examples in own.items() if any(not e.track for e in examples)}
        self.poses |= {name for name, kind in self._wanted.items() if kind == "pose"}

    def classify(self, example: Example) -> Recognition:
        taught, drawn = self._taught.classify(example), self._built_in.classify(example)
        if not (drawn.ranking and drawn.ranking[0][0] in self._wanted):
            return taught
        first, second = sorted((taught, drawn), key=lambda recognition: recognition.distance)
        ranking = [pair for pair in first.ranking + second.ranking if folded(pair[0]) in self.names]
        return Recognition(ranking[:1] + sorted(ranking[1:], key=lambda pair: pair[1]))
