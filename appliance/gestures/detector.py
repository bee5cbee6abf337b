"""Frames with one hand in them become gestures. Live play, teaching and files all use this."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from appliance.gestures.features.close_up import Segmenter, look_closely
from appliance.gestures.features.examples import Example
from appliance.gestures.features.position import Spot, gap, spot_of
from appliance.gestures.matching.recogniser import Verdict
from appliance.gestures.matching.shapes import Shapes
from appliance.gestures.strokes import LEAST_REACH, Stroke, Strokes
from appliance.vision.frame import Frame
from appliance.vision.hands import Hands

Judge = Callable[[Example], Verdict]

LOOK_EVERY_S = 0.09  # which is every third frame at 30 fps
AGREEING_LOOKS = 3
HELD_PER_S = 0.7  # sizes of the hand; one that is faster is on its way somewhere
SAME_SHAPE = 0.22
AWAY_S = 0.15  # a pose that comes back after this is made anew
KEPT_LOOKS = 30


class Look(NamedTuple):
    spot: Spot
    silhouette: bytes
    verdict: Verdict


class Made(NamedTuple):
    """A gesture, recognised or not."""

    example: Example
    verdict: Verdict
    start_s: float
    stroke: Stroke | None = None
    again: bool = False  # the pose of before, after the hand has moved

    @property
    def name(self) -> str | None:
        return self.verdict.name

    @property
    def leaving(self) -> bool:
        return bool(self.stroke and self.stroke.leaving)


class Watcher:
    def __init__(self, network: Segmenter, judge: Judge) -> None:
        self._network, self._judge = network, judge
        self._strokes = Strokes()
        self._looks: deque[Look] = deque(maxlen=KEPT_LOOKS)  # in a row, and alike
        self._stray: Look | None = None
        self._held_since_s = self._seen_s = -math.inf
        self._last_spot: Spot | None = None  # when the last look was due
        self._told: Look | None = None  # the last pose
        self._changed_s = -math.inf  # when one pose last gave way to a recognised other
        self._in_view = False
        self._settled = False  # whether this run of looks has been dealt with
        self._moving_shape: bytes | None = None

    @property
    def held(self) -> list[Look]:
        """The latest looks at the pose that is being held, if one is."""
        return list(self._looks) if len(self._looks) >= AGREEING_LOOKS else []

    @property
    def held_s(self) -> float:
        return self._looks[-1].spot.time_s - self._held_since_s if self.held else 0

    def see(self, frame: Frame, hands: Hands, may_look: bool = True) -> list[Made]:
        """A caller that has fallen behind catches up by forbidding the costly looks."""
        spot = spot_of(hands.outlines_px[0], frame) if hands.count == 1 else None
        self._in_view = spot is not None
        if spot:
            self._seen_s = frame.time_s
        elif frame.time_s - self._seen_s > AWAY_S:
            self._looks.clear()
            self._told = self._last_spot = None
        made = list(self._moved(self._strokes.see(frame.time_s, spot)))
        before = self._last_spot
        if spot and may_look and (not before or spot.time_s - before.time_s >= LOOK_EVERY_S):
            self._last_spot = spot
            held = not before or _stays(before, spot)
            wanted = held or (self._strokes.under_way and not self._moving_shape)
            shape = None
            if wanted:
                shape = look_closely(self._network, frame.bgr, hands.outlines_px[0], tracked=True)
            if self._strokes.under_way:
                self._moving_shape = self._moving_shape or shape
            made += self._posed(spot, shape if held else None)
        return made

    def finish(self) -> list[Made]:
        """A recording has ended, perhaps in mid-movement."""
        return list(self._moved(self._strokes.end(out_of_view=not self._in_view)))

    def _moved(self, stroke: Stroke | None) -> Iterator[Made]:
        if stroke is None:
            return
        example, self._moving_shape = Example(self._moving_shape, stroke.track), None
        made = Made(example, self._judge(example), stroke.start_s, stroke)
        # Otherwise it only led to the new pose that has been told meanwhile.
        if made.name or self._changed_s < stroke.end_s:
            yield made

    def _posed(self, spot: Spot, silhouette: bytes | None) -> Iterator[Made]:
        looks = self._looks
        if silhouette is None:
            looks.clear()
            return
        self._take(Look(spot, silhouette, self._judge(Example(silhouette))))
        look = looks[-1]
        if self._settled or len(looks) < AGREEING_LOOKS:
            return
        self._settled, told, self._told = True, self._told, look
        again = bool(told and _alike(told, look))
        if told and not look.verdict.name and _same_shape(told, look):
            self._told = told  # a pose on the edge of being recognised must not stutter
            return
        stroke = self._strokes.so_far()
        if stroke and self._judge(Example(track=stroke.track)).name:
            return  # the movement is the gesture, and the hand has merely come to rest
        if stroke or not again:
            if told and look.verdict.name and not again:
                self._changed_s = spot.time_s
            yield Made(Example(look.silhouette), look.verdict, self._held_since_s, again=again)

    def _take(self, look: Look) -> None:
        """One stray look does not end a run. If the next agrees with it, it began a new one."""
        looks, stray, self._stray = self._looks, self._stray, None
        if looks:
            recent, first = list(looks)[-2:][0].spot, looks[0].spot
            if not _stays(recent, look.spot) or gap(first, look.spot) > LEAST_REACH:
                looks.clear()
                stray = None
        if looks and _alike(looks[-1], look):
            looks.append(look)
        elif len(looks) > 1 and not stray:
            self._stray = look
        else:
            begun = [stray, look] if looks and stray and _alike(stray, look) else [look]
            looks.clear()
            looks.extend(begun)
            self._held_since_s, self._settled = begun[0].spot.time_s, False


def _stays(earlier: Spot, spot: Spot) -> bool:
    # Over a shorter time than this, the tracker's own steps would count as speed.
    return gap(earlier, spot) < HELD_PER_S * max(spot.time_s - earlier.time_s, 0.2)


def _same_shape(one: Look, other: Look) -> bool:
    return Shapes([other.silhouette], stored=False).distance(one.silhouette) < SAME_SHAPE


def _alike(one: Look, other: Look) -> bool:
    name = one.verdict.name
    return name == other.verdict.name and (name is not None or _same_shape(one, other))
