"""Follow every hand in view, and measure those that play."""

import math
from functools import partial
from itertools import combinations

import numpy as np

from appliance.vision.detection.search import Search, confirmed
from appliance.vision.detection.silhouettes import Silhouette
from appliance.vision.frame import Frame, Picture
from appliance.vision.hands import PALM_PER_SIZE, AnyHand, Hands, PitchHand, Role, VolumeHand
from appliance.vision.layout import (
    CUT_SHARE,
    Layout,
    Points,
    Polygon,
    alike,
    extent,
    middle_px,
    place,
)
from appliance.vision.measurement.crops import Backdrop
from appliance.vision.measurement.measurer import Measurement, Measurer
from appliance.vision.measurement.pool import MeasurerPool
from appliance.vision.measurement.room import backdrop, within_reach
from appliance.vision.tracking.roles import Roles, Stage
from appliance.vision.tracking.track import Track, TrackState

MOST_HANDS = 4  # more would cost time, and the instrument is silent from three
MOST_HANDS_ON_STAGE = 6
MISSING_S = 0.3  # a hand that is missing for longer must be found anew
OVERLOOKED_S = 1.0  # the whole-frame network may overlook a hand for this long,
BEYOND_DOUBT_LOGIT = 4.5  # or for as long as the hand-crop network is this sure of it
PROVEN_LOGIT = 3.0  # a new hand counts at once if both networks are sure of it
SAME_HAND_SIZES = 0.5  # two centres this near to each other are of one hand
SMALL_SIZE = 0.1  # a thing under this size must move before it counts
EDGE_NOISE_PX = 0.1


class Tracker:
    """Holds the tracks and the remembered room, and gives the hands their roles."""

    def __init__(self, layout: Layout, pool: MeasurerPool) -> None:
        self.layout = layout
        self._quieter = -1 if layout.low_is_loud else 1
        self.room: Picture | None = None
        self._pool = pool
        self._most_hands = MOST_HANDS
        self._tracks: list[Track] = []
        self._searched: dict[Track, complex] = {}  # where each was in the frame being searched
        self._roles = Roles(layout)
        self._pitch: Track | None = None  # in the last frame
        self._stage: Stage | None = None

    def set_stage(self, on: bool) -> None:
        self._stage = (self._stage or Stage()) if on else None
        self._most_hands = MOST_HANDS_ON_STAGE if on else MOST_HANDS

    @property
    def settled(self) -> bool:
        """Whether there is nothing to look for but a third hand."""
        return sum(track.state is TrackState.SEEN for track in self._tracks) == 2

    def covered(self) -> list[Points]:
        """Polygons in which a hand or its forearm may be, and so no room is learnt."""
        hands = [track.hand for track in self._tracks]
        return [within_reach(h.centre, h.size_px) for h in hands] + [h.forearm() for h in hands]

    def mark(self) -> None:
        """Note that the last frame is going to the whole-frame network."""
        self._searched = {track: track.centre for track in self._tracks}

    def update(self, frame: Frame, search: Search | None) -> Hands:
        """`search` is of the marked frame, and comes with the frame at which it becomes ready."""
        time_s, size_px = frame.time_s, frame.size_px
        room = backdrop(self.room, frame.bgr)
        seen = self._follow(frame, room, search)
        present = self._stage.own(seen, time_s) if self._stage else seen
        if len(present) > 2:
            # A third hand stops the music, so it has to be found twice.
            twice = [track for track in present if track.sure_finds >= 2]
            present = twice if len(twice) >= 2 else present
        pitch, volume = cast = self._roles.cast(present, time_s, size_px)
        self._pitch = pitch
        if pitch:
            self._measure(pitch, volume, room)
            if pitch.leaving:
                present, pitch = [track for track in present if track is not pitch], None
        pitch_hand = self._pitch_hand(pitch) if pitch else None
        volume_hand = self._volume_hand(volume) if pitch and volume else None
        shown = present
        if self._stage:
            self._stage.note(cast, seen, time_s, bool(volume_hand and volume_hand.whole))
            shown = present + [track for track in seen if track not in present]
        roles = [
            Role.PITCH if t is pitch else Role.VOLUME if t is volume else Role.NONE for t in shown
        ]
        return Hands(
            time_s,
            len(present),
            pitch_hand if volume else None,
            volume_hand,
            tuple(_polygon(track.hand.outline) for track in shown),
            tuple(roles),
            size_px,
            self.layout.orientation,
            None if volume else pitch_hand,
            centres_px=tuple((track.centre.real, track.centre.imag) for track in shown),
        )

    def survey(self, frame: Frame, search: Search | None) -> Hands:
        """In place of `update`, while nothing is known about the hands' roles."""
        room = backdrop(self.room, frame.bgr)
        seen = self._follow(frame, room, search)
        return Hands(
            frame.time_s,
            len(seen),
            outlines_px=tuple(_polygon(track.hand.outline) for track in seen),
            roles=(Role.NONE,) * len(seen),
            size_px=frame.size_px,
            survey=tuple(self._any_hand(track, room, search is not None) for track in seen),
            looked=search is not None,
        )

    def _follow(self, frame: Frame, room: Backdrop | None, search: Search | None) -> list[Track]:
        outwards = {self._pitch: self.layout.outward}
        self._pool.run([partial(t.follow, frame, room, outwards.get(t, 0)) for t in self._tracks])
        self._tracks = [t for t in self._tracks if frame.time_s - t.frame.time_s <= MISSING_S]
        for older, newer in list(combinations(self._tracks, 2)):
            if newer in self._tracks and older in self._tracks and _same(older.hand, newer.centre):
                self._tracks.remove(older if older.lost else newer)
        if search:
            self.room = search.room
            for proposal in search.proposals:
                self._consider(proposal, frame, room)
            self._tracks = [track for track in self._tracks if self._credible(track, frame)]
        return [t for t in self._tracks if t.state is TrackState.SEEN and t.frame is frame]

    def _consider(self, proposal: Silhouette, frame: Frame, room: Backdrop | None) -> None:
        for track, centre in self._searched.items():
            if (
                track.frame is frame
                and abs(centre - proposal.centre) < SAME_HAND_SIZES * track.hand.size_px
            ):
                track.proposed_s = frame.time_s
                track.sure_finds += proposal.sure
                return
        hand = confirmed(proposal, self._pool.own, frame.bgr, room)
        if hand is None or self._is_ignored(hand, frame):
            return
        if any(track.frame is frame and _same(track.hand, hand.centre) for track in self._tracks):
            return
        missing = [track for track in self._tracks if track.lost]
        large = hand.size_px > SMALL_SIZE * math.sqrt(math.prod(frame.size_px))
        if missing:
            nearest = min(missing, key=lambda track: abs(track.centre - hand.centre))
            nearest.restart(hand, frame, TrackState.SEEN)
        elif len(self._tracks) < self._most_hands:
            proven = large and (
                proposal.certain or (proposal.sure and hand.presence_logit > PROVEN_LOGIT)
            )
            state = TrackState.SEEN if proven else TrackState.UNPROVEN
            self._tracks.append(Track(hand, frame, state, proposal.sure))

    def _credible(self, track: Track, frame: Frame) -> bool:
        proposed = frame.time_s - track.proposed_s < OVERLOOKED_S
        sure = track.hand.presence_logit > BEYOND_DOUBT_LOGIT
        return (proposed or sure) and not self._is_ignored(track.hand, frame)

    def _is_ignored(self, hand: Measurement, frame: Frame) -> bool:
        ignored = self.layout.ignored
        return any(alike(np.array(thing), extent(hand.outline, frame.size_px)) for thing in ignored)

    def _measure(self, pitch: Track, volume: Track | None, room: Backdrop | None) -> None:
        def steady_sizes(_: Measurer) -> None:
            pitch.size.update(pitch.hand, pitch.frame.time_s, 1)
            if volume:
                volume.size.update(volume.hand, volume.frame.time_s, self._quieter)

        self._pool.run([partial(pitch.measure_reach, self.layout.outward, room), steady_sizes])

    def _pitch_hand(self, track: Track) -> PitchHand:
        size_px = track.frame.size_px
        edge_share = place(track.reach.px, self.layout.outward, size_px)
        return PitchHand(
            edge_share, _palm_share(track), EDGE_NOISE_PX / size_px[0], track.reach.jumped
        )

    def _volume_hand(self, track: Track) -> VolumeHand:
        hand, size_px = track.hand, track.frame.size_px
        whole = track.cut_share < CUT_SHARE
        aside_px = ((middle_px(size_px) - hand.centre) * self.layout.side.conjugate()).real
        size = track.size.px / math.sqrt(math.prod(size_px))
        return VolumeHand(size, whole, float(aside_px / track.size.px))

    def _any_hand(self, track: Track, room: Backdrop | None, looked: bool) -> AnyHand:
        # Four more runs of a network are too many for every frame, and a pose holds still.
        if looked or track.fingers is None:
            track.fingers = self._pool.own.fingers(track.frame.bgr, room, track.hand)
        track.size.update(track.hand, track.frame.time_s, 1)
        volume = self._volume_hand(track)
        return AnyHand(volume.size, _palm_share(track), volume.whole, _polygon(track.fingers))


def _palm_share(track: Track) -> float:
    return PALM_PER_SIZE * track.size.px / track.frame.bgr.shape[1]


def _same(hand: Measurement, centre: complex) -> bool:
    return abs(hand.centre - centre) < SAME_HAND_SIZES * hand.size_px


def _polygon(points: Points) -> Polygon:
    return points.view(np.float32).reshape(-1, 2)
