"""Recipes for videos, and for the clips of real hands that score the tracker."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from appliance.errors import ThereminError
from appliance.media.pictures import read_picture
from tools.data.manifest import Checkout
from tools.data.photos import resized, save

CLEAR_PX = 4  # an edge must lie this far outside the forearm, to be the hand's own


def _read(path: Path) -> Iterator[np.ndarray]:
    with av.open(str(path)) as container:
        yield from (frame.to_ndarray(format="bgr24") for frame in container.decode(video=0))


def write_mp4(path: Path, pictures: list[np.ndarray], fps: int) -> None:
    path.parent.mkdir(exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, {"crf": "14"})
        stream.height, stream.width = pictures[0].shape[:2]
        for frame in [*(av.VideoFrame.from_ndarray(bgr, "bgr24") for bgr in pictures), None]:
            container.mux(stream.encode(frame))


def videos(checkout: Checkout, out: Path) -> None:
    for name, path in checkout.files.items():
        pictures = [resized(picture, checkout.source.size_px) for picture in _read(path)]
        fps = round(cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FPS))
        write_mp4(out / "videos" / f"{name}.mp4", pictures, fps)


def stills(checkout: Checkout, out: Path) -> None:
    for name, path in checkout.files.items():
        for number, picture in itertools.islice(
            enumerate(_read(path)), 0, None, checkout.source.step
        ):
            save(out / "images" / f"{name}_{number:02}.jpg", picture)


def real_clips(checkout: Checkout, out: Path) -> None:
    """A clip of one hand gets a second: its mirror image, run backwards."""
    labels = out / "edges.json"
    edges_px = json.loads(labels.read_text()) if labels.exists() else {}
    for name, clip in checkout.source.clips.items():
        numbered = [path for key, path in checkout.files.items() if key.startswith(f"{clip.path}/")]
        numbered.sort(key=lambda path: int(path.stem))
        frames = map(read_picture, numbered) if numbered else _read(checkout.files[clip.path])
        left, top, width, height = clip.crop_px
        size_px = 640 if clip.two_hands else 320, 360
        pictures = [
            resized(frame[top : top + height, left : left + width], size_px)
            for frame in itertools.islice(frames, clip.first, clip.first + clip.count)
        ]
        if len(pictures) < clip.count:
            raise ThereminError(f"{clip.path} has {len(pictures)} of {clip.count} frames.")
        if not clip.two_hands:
            pairs = zip(pictures, pictures[::-1], strict=True)
            pictures = [np.hstack([picture, other[:, ::-1]]) for picture, other in pairs]
        write_mp4(out / f"{name}.mp4", pictures, clip.fps)
        if clip.blue_screen:
            keyed = enumerate(map(keyed_edge_px, pictures))
            edges_px[name] = {number: edge_px for number, edge_px in keyed if edge_px is not None}
    labels.write_text(json.dumps(edges_px))


def keyed_edge_px(picture: np.ndarray) -> float | None:
    """The leftmost point of skin before a blue screen, unless that is near the forearm's."""
    half = cv2.GaussianBlur(picture[:, :310].astype(np.float32), (0, 0), 1)
    redness = half[..., 2] - half[..., 0]
    if not (redness > 0).any():
        return None
    level = (np.median(redness) + np.median(redness[redness > 0])) / 2
    profile = redness.max(axis=0)
    column, forearm_px = (profile > level).argmax(), (redness[-40:].max(axis=0) > level).argmax()
    if not 0 < column < forearm_px - CLEAR_PX:
        return None
    return round(float(np.interp(level, profile[column - 1 : column + 1], (column - 1, column))), 2)
