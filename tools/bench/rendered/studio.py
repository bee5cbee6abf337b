"""Films a script once, and keeps the video and the true edge in a folder."""

import hashlib
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

import av
import cv2
import numpy as np

from appliance.errors import ThereminError
from appliance.media.video import read_video
from appliance.vision.frame import Picture
from tools.bench.rendered.hearing import Curve
from tools.bench.rendered.script import HAND_CM2, HandPath, Script, placement_at
from tools.train.data import sources
from tools.train.render.film import FilmedHand, Placement, lens
from tools.train.render.geometry import Pinhole

EXPOSURE_S = 1 / 120
SOFTNESS_PX = 0.6  # of the lens
SMEAR_STEP_PX = 0.5


@dataclass(frozen=True)
class Film:
    pictures: list[Picture]  # without noise
    edge_shares: Curve  # the pitch hand's true outer edge in mid-exposure, after mirroring


@dataclass(frozen=True)
class Studio:
    data: Path
    cache: Path

    def film(self, script: Script) -> Film:
        # A changed script gets a new name, so it is never judged on an old film.
        digest = hashlib.sha256(repr(script).encode()).hexdigest()[:8]
        video = self.cache / f"{script.name}_{script.stage.name}_{digest}.mkv"
        truth = video.with_suffix(".npy")
        if not (video.exists() and truth.exists()):
            self.cache.mkdir(parents=True, exist_ok=True)
            np.save(truth, self._shoot(script, video))
        return Film([frame.bgr for frame, _ in read_video(video)], np.load(truth))

    def _shoot(self, script: Script, video: Path) -> list[float]:
        stage, camera = script.stage, lens(script.stage.lens_deg)
        room = self._room(stage.room, camera)
        right, left = (
            FilmedHand(self.data, camera, stage.person, side, HAND_CM2) for side in (True, False)
        )
        lefts = _layers(left, camera, script.volume, script.times_s)
        rights = _layers(right, camera, script.pitch, script.times_s)
        with av.open(str(video), "w") as container:
            # Without loss and with full colour resolution; still parts cost next to nothing.
            stream = container.add_stream(
                "libx264rgb", stage.fps, {"qp": "0", "preset": "ultrafast", "threads": "1"}
            )
            assert isinstance(stream, av.VideoStream)
            stream.width, stream.height, stream.pix_fmt = camera.width_px, camera.height_px, "bgr24"
            for layers in zip(lefts, rights, strict=True):
                picture = room.copy()
                for layer in layers:
                    lay(picture, layer)
                soft = np.asarray(cv2.GaussianBlur(picture, (0, 0), SOFTNESS_PX), np.uint8)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(soft, "bgr24")))
            container.mux(stream.encode())
        edges_px = [right.edges_px(placement_at(script.pitch, t))[0] for t in script.times_s]
        return [1 - edge_px / camera.width_px for edge_px in edges_px]

    def _room(self, name: str, camera: Pinhole) -> Picture:
        for path in sources.pictures(self.data, *sources.ROOMS):
            if path.stem == name and sources.is_set_aside(path):
                size = (camera.width_px, camera.height_px)
                picture = np.asarray(cv2.imread(str(path)))
                return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC))
        raise ThereminError(f"{self.data} has no set-aside room {name}. Name the training data.")


def _layers(
    hand: FilmedHand, camera: Pinhole, path: HandPath, times_s: list[float]
) -> Iterator[Picture]:
    """Premultiplied BGRA. A placement that comes again is not drawn again."""
    drawn: dict[bytes, Picture] = {}
    for time_s in times_s:
        placement = placement_at(path, time_s)
        key = _key(placement)
        if key not in drawn:
            drawn[key] = np.asarray(cv2.cvtColor(hand.render(placement).bgra, cv2.COLOR_RGBA2mRGBA))
        opened, closed = (placement_at(path, time_s + EXPOSURE_S * half) for half in (-0.5, 0.5))
        ends_px = camera.project(
            np.array([[p.x_cm, p.y_cm, -p.height_cm] for p in (opened, closed)])
        )
        yield smeared(drawn[key], ends_px[1] - ends_px[0])


def _key(placement: Placement) -> bytes:
    x_cm, y_cm, height_cm, pose, *angles_deg = astuple(placement)
    numbers = np.hstack([x_cm, y_cm, height_cm, *map(np.ravel, pose), *angles_deg])
    return np.rint(numbers * 1e4).astype(int).tobytes()


def lay(view: Picture, premultiplied: Picture) -> None:
    clear = cv2.cvtColor(255 - premultiplied[..., 3], cv2.COLOR_GRAY2BGR)
    front = cv2.cvtColor(premultiplied, cv2.COLOR_BGRA2BGR)
    view[:] = cv2.add(cv2.multiply(view, clear, scale=1 / 255), front)


def smeared(layer: Picture, travel_px: Curve) -> Picture:
    """Motion blur along a straight line, as much before as after."""
    count = int(np.hypot(*travel_px) / SMEAR_STEP_PX) + 1
    if count == 1:
        return layer
    reach = int(np.abs(travel_px).max() / 2) + 1
    stops_px = np.outer((np.arange(count) + 0.5) / count - 0.5, travel_px)
    across, down = np.maximum(1 - np.abs(np.arange(-reach, reach + 1) - stops_px.T[..., None]), 0)
    return np.asarray(cv2.filter2D(layer, -1, down.T @ across / count))
