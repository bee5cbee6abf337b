"""Where the `gestures` commands get their hands: pictures, videos or the running instrument."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2

from appliance.errors import ThereminError
from appliance.gestures.detector import Judge, Made, Watcher
from appliance.gestures.features.close_up import silhouettes_in
from appliance.gestures.features.examples import Example
from appliance.gestures.matching.recogniser import Verdict
from appliance.gestures.teaching import Lesson
from appliance.media.container import count_frames
from appliance.media.files import check_input, named_as
from appliance.media.pictures import read_picture
from appliance.media.video import read_video
from appliance.pipeline.frames_to_motion import Follower
from appliance.service.control.client import Client
from appliance.service.control.protocol import Part, Status, View
from appliance.service.control.views import unpack
from appliance.settings.schema import Settings
from appliance.vision.detection.network import Network

BLIND_S = 5.0  # without a picture from the instrument


class Eyes:
    def __init__(self, settings: Settings, judge: Judge) -> None:
        cv2.setNumThreads(0)
        self._settings, self._judge = settings, judge
        self._network = Network(settings.vision.model)

    def watcher(self) -> Watcher:
        return Watcher(self._network, self._judge)

    def examples(self, path: Path) -> list[Example]:
        """Of the one gesture that a picture or a video shows. Empty, unless one hand shows it."""
        try:
            bgr = read_picture(path)
        except ThereminError:
            if named_as(path, "image"):
                raise
            lesson, watcher = Lesson(), self.watcher()
            for made in self.video(path, watcher):
                lesson.see(made, watcher)
            return lesson.examples()
        found = silhouettes_in(self._network, bgr)
        return [Example(found[0])] if len(found) == 1 else []

    def verdict(self, path: Path) -> Verdict:
        verdicts = [self._judge(example) for example in self.examples(path)]
        votes = Counter(verdict.name for verdict in verdicts)
        return min(verdicts, key=lambda v: (-votes[v.name], v.distance), default=Verdict([]))

    def video(self, path: Path, watcher: Watcher) -> Iterator[list[Made]]:
        """What each frame completes."""
        count_frames(path)  # which refuses one that is cut short
        with Follower(self._settings, network=self._network) as follower:
            for frame, _ in read_video(path):
                yield watcher.see(frame, follower.follow(frame)[0])
        yield watcher.finish()


def live(client: Client, watcher: Watcher) -> Iterator[tuple[float, list[Made]]]:
    """The time of each of the running instrument's frames, and what it completes."""
    blind_since_s = None
    for reply in client.watch(views_hz=30):
        if isinstance(reply, View):
            frame, hands, _ = unpack(reply).moment
            blind_since_s = None
            yield frame.time_s, watcher.see(frame, hands)
        elif isinstance(reply, Status):
            blind_since_s = blind_since_s or reply.uptime_s
            if reply.uptime_s - blind_since_s > BLIND_S:
                why = [fault.words for fault in reply.faults if fault.part is Part.CAMERA]
                raise ThereminError(f"No picture comes. {[*why, 'See `theremin status`.'][0]}")


def check_files(paths: Iterable[Path]) -> None:
    for path in paths:
        check_input(path, "picture or video")
