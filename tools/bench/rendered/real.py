"""Real video has no true edge, so the tracked one is held against each frame's own mask."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.errors import ThereminError
from appliance.media.video import read_video
from appliance.pipeline.frames_to_motion import Follower
from appliance.settings.schema import Settings
from appliance.vision.detection.network import Network
from appliance.vision.detection.silhouettes import coverage, silhouettes
from appliance.vision.frame import Frame, Picture
from tools.bench.figures import Figure
from tools.bench.rendered.outcome import Outcome
from tools.bench.rendered.scores import longest_run
from tools.train.data import sources

ASTRAY_PERCENT = 2.0  # of the picture's width: two and a half cells of the mask


def real(data: Path) -> Iterator[Outcome]:
    videos = [path for path in sources.videos(data) if sources.is_set_aside(path)]
    if not videos:
        raise ThereminError(f"{data} has no intel_videos/videos. Name the training data.")
    network = Network()
    points: list[tuple[float, float]] = []
    start_s, longest_s, longest_in, frames, tracked = 0.0, 0.0, "none", 0, 0
    for video in videos:
        astray = []
        with Follower(Settings()) as follower:
            for whole, length_s in read_video(video):
                frame = _closer(whole)
                outlines_px = follower.follow(frame)[0].outlines_px
                masks = _masks(network, frame.bgr) if outlines_px else []
                gaps = [gap_percent(outline_px, masks) for outline_px in outlines_px]
                astray.append(not all(abs(gap) <= ASTRAY_PERCENT for gap in gaps))
                points += [(start_s + frame.time_s, gap) for gap in gaps]
                frames, tracked = frames + 1, tracked + bool(gaps)
                end_s = frame.time_s + length_s
        start_s += end_s
        if (run_s := longest_run(astray) * end_s / len(astray)) > longest_s:
            longest_s, longest_in = run_s, video.name
    time_s, all_gaps = np.reshape(points, (-1, 2)).T
    sizes = np.abs(all_gaps[np.isfinite(all_gaps)])
    median, high = np.percentile(sizes, (50, 95)) if sizes.size else (np.nan, np.nan)
    figures = [
        Figure("frames_with_a_hand_percent", 100 * tracked / frames),
        Figure("hands_on_no_mask_percent", 100 * float(np.isnan(all_gaps).mean())),
        Figure("gap_median_percent_of_width", median, most=0.5),
        Figure("gap_95th_percent_of_width", high, most=ASTRAY_PERCENT),
        Figure("longest_excursion_s", longest_s, most=0.5),
    ]
    curves = {"tracked less mask's edge, % of width": (time_s, all_gaps)}
    yield Outcome(f"{len(videos)} videos, longest excursion in {longest_in}", figures, curves)


def _closer(frame: Frame) -> Frame:
    """The signers stand far off. In the middle half of the picture, hands are of playing size."""
    height_px, width_px = frame.bgr.shape[:2]
    middle = frame.bgr[height_px // 5 : height_px * 7 // 10, width_px // 4 : width_px * 3 // 4]
    return Frame(frame.time_s, np.asarray(cv2.resize(middle, (width_px, height_px)), np.uint8))


def _masks(network: Network, bgr: Picture) -> list[Picture]:
    """One for each hand, also for those that could keep a track alive but not start one."""
    size = bgr.shape[1], bgr.shape[0]
    return [coverage(hand, hand.to_picture(), size) for hand in silhouettes(network(bgr), *size)]


def gap_percent(outline_px: NDArray[np.float32], masks: list[Picture]) -> float:
    """From the mask that most fills the outline's box; NaN if none touches it.

    Outward is to the left in a frame that is not yet mirrored.
    """
    (left, top), (right, bottom) = (
        np.maximum(corner, 0).astype(int) for corner in (outline_px.min(0), outline_px.max(0) + 1)
    )
    overlaps = [np.count_nonzero(mask[top:bottom, left:right]) for mask in masks]
    if not any(overlaps):
        return np.nan
    mask = masks[np.argmax(overlaps)]
    edge_px = mask.any(axis=0).argmax() - 0.5
    return float(100 * (edge_px - outline_px[:, 0].min()) / mask.shape[1])
