"""Where the `gestures` commands get their hands: pictures, videos or the running instrument."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2

from appliance.errors import ThereminError
from appliance.gestures.detector import Classifier, DetectedGesture, GestureDetector
from appliance.gestures.features.close_up import silhouettes_in
from appliance.gestures.features.examples import Example
from appliance.gestures.matching.recogniser import Recognition
from appliance.gestures.teaching import ExampleCollector
from appliance.media.container import count_frames
from appliance.media.files import named_as
from appliance.media.pictures import read_picture
from appliance.media.video import read_video
from appliance.pipeline.frames_to_motion import Follower
from appliance.service.control.client import Client
from appliance.service.control.protocol import FrameView, Status, Subsystem
from appliance.service.control.views import unpack
from appliance.settings.schema import Settings
from appliance.vision.detection.network import Network

NO_PICTURE_S = 5.0  # how long to wait for a picture from the running instrument


class GestureReader:
    """Holds the network and a classifier, and finds the gestures in pictures and videos."""

    def __init__(self, settings: Settings, classify: Classifier) -> None:
        cv2.setNumThreads(0)
        self._settings, self._classify = settings, classify
        self._network = Network(settings.vision.model)

    def detector(self) -> GestureDetector:
        return GestureDetector(self._network, self._classify)

    def examples(self, path: Path) -> list[Example]:
        """Examples of the gesture in a picture or video. Empty unless it shows just one hand."""
        try:
            bgr = read_picture(path)
        except ThereminError:
            if named_as(path, "image"):
                raise
            collector, detector = ExampleCollector(), self.detector()
            for detected in self.video(path, detector):
                collector.update(detected, detector)
            return collector.examples()
        found = silhouettes_in(self._network, bgr)
        return [Example(found[0])] if len(found) == 1 else []

    def recognition(self, path: Path) -> Recognition:
        results = [self._classify(example) for example in self.examples(path)]
        votes = Counter(recognition.name for recognition in results)
        return min(results, key=lambda v: (-votes[v.name], v.distance), default=Recognition([]))

    def video(self, path: Path, detector: GestureDetector) -> Iterator[list[DetectedGesture]]:
        """Yields, for each frame, the gestures that it completes."""
        count_frames(path)  # this refuses a truncated video
        with Follower(self._settings, network=self._network) as follower:
            for frame, _ in read_video(path):
                yield detector.update(frame, follower.follow(frame)[0])
        yield detector.finish()


def live(
    client: Client, detector: GestureDetector
) -> Iterator[tuple[float, list[DetectedGesture]]]:
    """Yields the time of each live frame, and the gestures that it completes."""
    last_picture_s = None
    for reply in client.watch(views_hz=30):
        if isinstance(reply, FrameView):
            frame, hands, _ = unpack(reply).moment
            last_picture_s = None
            yield frame.time_s, detector.update(frame, hands)
        elif isinstance(reply, Status):
            last_picture_s = last_picture_s or reply.uptime_s
            if reply.uptime_s - last_picture_s > NO_PICTURE_S:
                why = [fault.message for fault in reply.faults if fault.part is Subsystem.CAMERA]
                raise ThereminError(f"No picture comes. {[*why, 'See `theremin status`.'][0]}")
