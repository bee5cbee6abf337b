"""Plays frames through the live code on the video's own clock, so that every run is the same."""

import math
from bisect import bisect
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from appliance.calibration.geometry import Calibration
from appliance.instrument.motion import Motion
from appliance.pipeline.frames_to_motion import Follower
from appliance.settings.schema import Settings
from appliance.sound.renderer import Renderer
from appliance.vision.frame import Frame
from appliance.vision.hands import Hands

Samples = NDArray[np.float32]  # with a second column for the earpiece, or for stereo

LONGEST_BLOCK_S = 0.01  # about a sound card's period, however far apart the frames are
CLOSING_FADE_S = 0.004  # a video that ends mid-note must not end on a click; one frame at 240 fps


class Moment(NamedTuple):
    """A frame and what the instrument made of it."""

    frame: Frame
    hands: Hands
    motion: Motion


class Setup(NamedTuple):
    """How the instrument is set, from this time in a video on."""

    settings: Settings
    calibration: Calibration | None
    from_s: float = 0.0


def setup_at(time_s: float, first: Setup, changes: Sequence[Setup]) -> Setup:
    # A frame's time and a change's may be rounded differently.
    passed = bisect(changes, time_s + 1e-6, key=lambda change: change.from_s)
    return changes[passed - 1] if passed else first


def play_frames(
    frames: Iterable[tuple[Frame, float]],
    settings: Settings,
    delay_s: float = 0,
    calibration: Calibration | None = None,
    changes: Sequence[Setup] = (),
    stereo: bool = False,
) -> Iterator[Moment | Samples]:
    """A moment for each frame, and between them the sound, from time 0 to the last frame's end.

    `frames` are pairs of a frame and the seconds that it lasts. `changes`, in the order of time,
    take over from `settings` and `calibration`.
    """
    track, setup = _OfflineRenderer(settings, stereo), Setup(settings, calibration)
    in_flight: deque[tuple[Motion, float | None, Settings, float]] = deque()
    end_s = 0.0
    with Follower(settings, calibration) as follower:
        for frame, length_s in frames:
            if (due := setup_at(frame.time_s, setup, changes)) is not setup:
                setup = due
                follower.configure(setup.settings, setup.calibration)
            hands, motion = follower.follow(frame)
            aside_sizes = hands.volume.aside_sizes if hands.volume else None
            in_flight.append((motion, aside_sizes, setup.settings, frame.time_s + delay_s))
            # The video may end with this frame, so the sound never runs ahead of it.
            while in_flight and in_flight[0][-1] <= frame.time_s:
                yield from track.receive(*in_flight.popleft())
            yield Moment(frame, hands, motion)
            end_s = frame.time_s + length_s
    for motion, aside_sizes, played_with, arrival_s in in_flight:
        if arrival_s < end_s:
            yield from track.receive(motion, aside_sizes, played_with, arrival_s, end_s)
    yield from track.render_until(end_s, end_s)


class _OfflineRenderer:
    """The renderer, clocked by the count of samples that it has made."""

    def __init__(self, settings: Settings, stereo: bool) -> None:
        self._settings, self._rate_hz = settings, settings.sound.rate_hz
        self._renderer = Renderer(settings, self._rate_hz, stereo=stereo)
        self._made, self._stereo = 0, stereo

    def receive(
        self,
        motion: Motion,
        aside_sizes: float | None,
        settings: Settings,
        arrival_s: float,
        end_s: float | None = None,
    ) -> Iterator[Samples]:
        yield from self.render_until(arrival_s, end_s)
        if settings is not self._settings:
            self._settings = settings
            self._renderer.configure(settings)
        self._renderer.accept(motion, arrival_s)
        self._renderer.steer(aside_sizes)

    def render_until(self, time_s: float, end_s: float | None) -> Iterator[Samples]:
        # This is rounded first, or 0.07 s at 48 kHz would come to 3361 samples.
        stop = math.ceil(round(time_s * self._rate_hz, 4))
        while self._made < stop:
            count = min(stop - self._made, round(LONGEST_BLOCK_S * self._rate_hz))
            now_s = self._made / self._rate_hz
            samples = self._renderer.render(now_s, now_s, count)
            if self._stereo and samples.ndim == 1:
                samples = np.column_stack((samples, samples))
            if end_s is not None:
                left_s = end_s - now_s - np.arange(1, count + 1) / self._rate_hz
                fade = np.clip(left_s / CLOSING_FADE_S, 0, 1).astype(np.float32)
                samples = samples * (fade if samples.ndim == 1 else fade[:, None])
            self._made += count
            yield samples
