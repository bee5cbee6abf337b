"""Say which hand plays pitch and which volume."""

import math
from collections.abc import Sequence

from appliance.vision.frame import DROPOUT_S
from appliance.vision.layout import Layout, Size, place
from appliance.vision.tracking.track import Track

# On stage, the volume hand's place is kept for it this long. It must come back within this many
# of its own sizes of where it was last seen, or last seen whole.
REST_S, RETURN_SIZES = 10.0, 1.2

Cast = tuple[Track | None, Track | None]  # the pitch hand and the volume hand


class Roles:
    """Two hands play. Their roles last for as long as the note does."""

    def __init__(self, layout: Layout) -> None:
        self._side, self._divide = layout.side, layout.divide
        self._pitch: Track | None = None
        self._volume: Track | None = None
        self._paired_s = -math.inf

    def cast(self, present: Sequence[Track], time_s: float, size_px: Size) -> Cast:
        sounding = time_s - self._paired_s <= 2 * DROPOUT_S
        if len(present) == 1:
            return self._alone(present[0], sounding, size_px)
        if len(present) != 2:
            return None, None
        if not sounding:
            self._volume, self._pitch = sorted(present, key=self._reach_px)
        if self._pitch not in present or self._volume not in present:
            return None, None  # another hand does not take over a note: it fades in with the next
        self._paired_s = time_s
        return self._pitch, self._volume

    def _alone(self, track: Track, sounding: bool, size_px: Size) -> Cast:
        if track is self._volume:
            return None, track
        if track is not self._pitch:
            if sounding:
                return None, None
            if place(self._reach_px(track), self._side, size_px) < self._divide:
                return None, track
            self._pitch = track
        return track, None

    def _reach_px(self, track: Track) -> float:
        return (track.centre * self._side.conjugate()).real


class Stage:
    """Once two hands have played, keeps all others away from `Roles`."""

    def __init__(self) -> None:
        self._paired_s = -math.inf
        self._pitch: Track | None = None
        self._volume: Track | None = None
        self._strangers: set[Track] = set()
        self._pitch_at = self._volume_at = self._home = 0j
        self._size_px = 0.0

    def own(self, seen: Sequence[Track], time_s: float) -> list[Track]:
        """Those that may be the player's."""
        self._strangers &= set(seen)
        free = [track for track in seen if track not in self._strangers]
        if time_s - self._paired_s > REST_S:
            if self._pitch not in seen and self._volume not in seen:
                self._strangers.clear()
            return free
        pitch = self._pitch if self._pitch in free else None
        near = [
            t for t in free if t is not pitch and self._gap_px(t) < RETURN_SIZES * self._size_px
        ]
        volume = self._volume if self._volume in near else min(near, key=self._gap_px, default=None)
        if pitch is None:  # it leaps, so it may be found again anywhere on its own side
            beyond = [t for t in free if t not in near and self._nearer_pitch(t)]
            pitch = min(beyond, key=lambda t: abs(t.centre - self._pitch_at), default=None)
        return [track for track in (pitch, volume) if track]

    def note(self, cast: Cast, seen: Sequence[Track], time_s: float, volume_whole: bool) -> None:
        pitch, volume = cast
        if pitch:
            self._pitch, self._pitch_at = pitch, pitch.centre
        if volume:
            self._volume, self._volume_at = volume, volume.centre
            self._size_px = volume.hand.size_px
        if pitch and volume:
            self._paired_s = time_s
            self._home = self._volume_at if volume_whole else self._home
            # One that overlaps the player's may be a piece of it.
            self._strangers.update(
                track
                for track in seen
                if all(
                    abs(track.centre - own.centre) > own.hand.size_px / 2 for own in (pitch, volume)
                )
            )

    def _gap_px(self, track: Track) -> float:
        return min(abs(track.centre - self._volume_at), abs(track.centre - self._home))

    def _nearer_pitch(self, track: Track) -> bool:
        return abs(track.centre - self._pitch_at) < self._gap_px(track) + self._size_px
