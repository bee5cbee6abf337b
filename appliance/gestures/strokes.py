"""Splits one hand's movement into strokes, each from one standstill to the next."""

import math
from typing import NamedTuple

import numpy as np

from appliance.gestures.features.position import HandPosition, offset, separation
from appliance.gestures.matching.trajectories import is_straight, track_of

STILL = 0.09  # a hand that stays within this many of its own sizes has not moved
MIN_REACH = 0.4  # fingers alone move the palm by less
# A stroke ends after a standstill this long, or up to twice that if it was slow, since a slow wave
# lingers at each turn.
END_S, SLOW_PER_S = 0.45, 2.0
PAUSE_S = 0.2  # this pause separates a stroke from the hand's entry or exit
GONE_S = 0.4  # the tracker may lose a fast hand for less than this
LONGEST_S = 12.0


class Stroke(NamedTuple):
    track: bytes
    start_s: float
    end_s: float
    length: float  # in sizes of the hand
    leaving: bool = False  # it went straight out of view, as a hand does after a gesture


class StrokeSegmenter:
    """Collects the hand's positions until it stands still or leaves."""

    def __init__(self) -> None:
        self._path: list[HandPosition] = []  # each is more than STILL from the one before
        self._stays_s: list[float] = []  # how long the hand stayed at each
        self._seen_s = -math.inf
        self._empty_since_s = math.inf
        self._arriving = False

    @property
    def under_way(self) -> bool:
        return bool(self._path) and separation(self._path[0], self._path[-1]) > MIN_REACH

    def so_far(self) -> Stroke | None:
        """The stroke as it would be if it ended now. A straight entry does not count."""
        stroke = self._stroke(0, len(self._path))
        return None if self._arriving and stroke and is_straight(stroke.track) else stroke

    def update(self, time_s: float, position: HandPosition | None) -> Stroke | None:
        """The stroke that has just ended, if one has."""
        if position is None:
            self._empty_since_s = min(self._empty_since_s, time_s)
            return self.end() if time_s - self._seen_s > GONE_S else None
        self._seen_s = time_s
        if not self._path:
            # A hand that is in view as a recording starts is found a frame or two late.
            self._arriving = time_s - self._empty_since_s > PAUSE_S and position.at_border
        if not self._path or separation(self._path[-1], position) > STILL:
            self._path.append(position)
            self._stays_s.append(0)
            if time_s - self._path[0].time_s - self._stays_s[0] > LONGEST_S:
                self._restart()
            return None
        stay_s = self._stays_s[-1] = time_s - self._path[-1].time_s
        if self._arriving and stay_s > PAUSE_S:
            if not self.so_far():
                self._restart()
            self._arriving = False
        if len(self._path) == 1 or stay_s < END_S * min(max(SLOW_PER_S / self._top_speed(), 1), 2):
            return None
        stroke = self.so_far()
        self._restart()
        return stroke

    def end(self, out_of_view: bool = True) -> Stroke | None:
        """Ends the stroke, because the hand has left or the frames have ended."""
        count = len(self._path)
        stroke = self._stroke(0, count)
        pauses = [number for number, stay_s in enumerate(self._stays_s) if stay_s > PAUSE_S]
        if out_of_view and stroke and pauses and self._path[-1].at_border:
            way_out = self._stroke(pauses[-1], count)
            if way_out and is_straight(way_out.track):
                stroke = self._stroke(0, pauses[-1] + 1) or way_out._replace(leaving=True)
        self._path, self._stays_s = [], []
        return stroke

    def _restart(self) -> None:
        self._path, self._stays_s, self._arriving = self._path[-1:], self._stays_s[-1:], False

    def _top_speed(self) -> float:
        """The highest speed so far, in hand sizes a second."""
        return max(
            separation(start, end) / max(end.time_s - start.time_s, 1e-3)
            for start, end in zip(self._path, self._path[1:], strict=False)
        )

    def _stroke(self, first: int, stop: int) -> Stroke | None:
        positions = self._path[first:stop]
        if len(positions) < 2:
            return None
        points = np.array([offset(positions[0], position) for position in positions])
        if np.linalg.norm(np.ptp(points, axis=0)) < MIN_REACH:
            return None
        length = float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())
        start_s = positions[0].time_s + self._stays_s[first]
        return Stroke(track_of(points), start_s, positions[-1].time_s, length)
