"""Follow every hand in view, and say which of two plays pitch and which volume."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from appliance.vision.frame import Frame
from appliance.vision.hands import DROPOUT_S, Hands, PitchHand, VolumeHand
from appliance.vision.outline import Outline
from appliance.vision.track import CUT_SHARE, Track, border_share

MOST_HANDS = 4  # more would cost time, and the instrument is silent from three
MOST_MISSES = 3  # runs of the network that may overlook a hand whose edges are still there
MOST_DOUBTS = 12  # runs in a row in which it may be unsure of one


class Tracker:
    def __init__(self, mirror: bool) -> None:
        self.outward = -1 if mirror else 1
        self._tracks: list[Track] = []
        self._pair_in_play: tuple[Track, Track] | None = None
        self._paired_s = -math.inf
        self._marked_s = 0.0

    @property
    def settled(self) -> bool:
        present = [track for track in self._tracks if track.present]
        return len(present) == 2 and all(track.settled for track in present)

    def mark(self, frame: Frame) -> None:
        """Note that this frame, the last one seen, is going to the network."""
        self._marked_s = frame.time_s
        for track in self._tracks:
            track.mark()

    def update(self, frame: Frame, outlines: Sequence[Outline] | None) -> Hands:
        """`outlines` are the hands of the marked frame, on the frame at which they become ready."""
        for track in self._tracks:
            track.follow(frame)
        if outlines is not None:
            self._match(outlines, frame)
        seen = [track for track in self._tracks if track.present]
        # A third hand stops the music, so it has to be there twice.
        confirmed = [track for track in seen if track.sightings > 1]
        present = confirmed if len(confirmed) >= 2 else seen
        shapes = tuple(track.alignment.points.view(np.float32).reshape(-1, 2) for track in present)
        pair = self._pair(present, frame.time_s)
        if pair is None:
            return Hands(frame.time_s, len(present), outlines_px=shapes)
        return Hands(
            frame.time_s, 2, self._pitch_hand(pair[0], frame), _volume_hand(pair[1], frame), shapes
        )

    def _match(self, outlines: Sequence[Outline], frame: Frame) -> None:
        waiting = dict(enumerate(outlines))
        unmatched = list(self._tracks)
        centres = {track: complex(track.marked.points.mean()) for track in unmatched}
        pairs = [
            (abs(centres[t] - o.centre), t, n) for t, (n, o) in product(unmatched, waiting.items())
        ]
        for distance_px, track, number in sorted(pairs, key=lambda pair: pair[0]):
            outline = waiting.get(number)
            if outline and track in unmatched:
                lost = outline.sure and not track.marked.seen
                if distance_px < outline.shape.root_area * (2 if lost else 0.8):
                    track.adopt(waiting.pop(number), frame)
                    unmatched.remove(track)
        for track in unmatched:
            track.misses += 1
        self._tracks = [
            track
            for track in self._tracks
            if track.misses < min(track.sightings, MOST_MISSES if track.seen else 2)
            and track.doubts < MOST_DOUBTS
        ]
        for outline in waiting.values():
            if outline.sure and len(self._tracks) < MOST_HANDS:
                self._tracks.append(Track(outline, self._marked_s, self.outward))
                self._tracks[-1].follow(frame)

    def _pair(self, present: list[Track], time_s: float) -> tuple[Track, Track] | None:
        """The pitch hand and the volume hand. Their roles last for as long as the note does."""
        if len(present) != 2:
            return None
        if self._pair_in_play is None or time_s - self._paired_s > 2 * DROPOUT_S:
            volume, pitch = sorted(
                present, key=lambda t: self.outward * t.alignment.points.real.mean()
            )
            self._pair_in_play = pitch, volume
        if set(present) != set(self._pair_in_play):
            return None  # another hand does not take over a note: it fades in with the next
        self._paired_s = time_s
        return self._pair_in_play

    def _pitch_hand(self, track: Track, frame: Frame) -> PitchHand:
        width_px = frame.bgr.shape[1]
        edge_share = 0.5 + self.outward * ((track.edge.edge_px + 0.5) / width_px - 0.5)
        palm_share, noise_share = track.palm.length_px / width_px, track.noise_px / width_px
        return PitchHand(edge_share, palm_share, noise_share, track.restarted_s == frame.time_s)


def _volume_hand(track: Track, frame: Frame) -> VolumeHand:
    height_px, width_px = frame.bgr.shape[:2]
    whole = border_share(track.alignment.points, frame) < CUT_SHARE
    return VolumeHand(track.size.length_px / math.sqrt(width_px * height_px), whole)
