"""Instruction counts for each piece of work, and the times that they suggest."""

from statistics import fmean
from typing import NamedTuple, Self

import numpy as np

from appliance.settings.schema import Settings
from tools.bench.arm.boards import Board, Range
from tools.bench.arm.guest import COUNTED_FRAMES, FPS
from tools.bench.figures import markdown

LANDMARKS, DETECTOR = "hand_landmark_lite", "palm_detection_lite"
OUR_MODELS = "hand_crop", "edge_strip"


class Counts(NamedTuple):
    """Instructions."""

    tracker: float  # for each frame, on all threads
    tracker_kernels: float  # the part of that inside the two small networks
    path: float  # the part of `tracker` that a note waits for, since no other thread takes it
    path_kernels: float
    network: float  # the whole-frame network, for each run
    proposals: float  # for each run, from its maps to proposed hands and the remembered room
    period: float
    landmarks: float  # MediaPipe's, for each hand in each frame
    detector: float  # MediaPipe's, for each frame in which it lacks a hand

    @classmethod
    def of(cls, pieces: dict[str, list[int]]) -> Self:
        means = {label: fmean(counts) for label, counts in pieces.items()}
        (periods,) = (label for label in means if label.startswith("periods "))
        hand, edge = (means[name] for name in OUR_MODELS)
        return cls(
            tracker=means["frame"],
            tracker_kernels=2 * hand + edge,
            path=means["frame"] - sum(pieces["handed job"]) / COUNTED_FRAMES,
            path_kernels=hand + edge,
            network=means["network"],
            proposals=means["frame with network"] - means["frame"] - means["network"],
            period=means[periods] / int(periods.split()[1]),
            landmarks=means[LANDMARKS],
            detector=means[DETECTOR],
        )


def count_table(cpus: dict[str, Counts], settings: Settings) -> str:
    network_hz = settings.vision.network_hz

    def column(counts: Counts) -> dict[str, float]:
        ours = counts.tracker + (counts.network + counts.proposals) * network_hz / FPS
        return {
            "Our tracker, a frame": counts.tracker,
            "Of that, in its networks": counts.tracker_kernels,
            "Of that, what a note waits for": counts.path,
            "Our whole-frame network, a run": counts.network,
            "Our proposals and room, a run": counts.proposals,
            f"Our renderer, a period of {settings.sound.period_frames}": counts.period,
            "MediaPipe's landmark model, a hand": counts.landmarks,
            "MediaPipe's palm detector, a run": counts.detector,
            f"Ours, mean for a frame at {FPS} fps with the network at {network_hz:g} Hz": ours,
            "MediaPipe's models alone, a frame with two hands": 2 * counts.landmarks,
        }

    columns = [column(counts) for counts in cpus.values()]
    rows = [(name, *(f"{own[name] / 1e6:.2f}" for own in columns)) for name in columns[0]]
    return markdown(("Million instructions, counted", *cpus), rows)


def projected(board: Board, counts: Counts, settings: Settings) -> dict[str, Range]:
    tracker_ms, path_ms = (
        board.kernel_ms(kernels) + board.python_ms(whole - kernels)
        for whole, kernels in (
            (counts.tracker, counts.tracker_kernels),
            (counts.path, counts.path_kernels),
        )
    )
    network_ms = board.kernel_ms(counts.network) + board.python_ms(counts.proposals)
    period_frames, network_hz = settings.sound.period_frames, settings.vision.network_hz
    period_ms = 1000 * period_frames / settings.sound.rate_hz
    rival_ms = board.kernel_ms(2 * counts.landmarks)
    return {
        "Tracker, CPU ms a frame": tracker_ms,
        "Tracker on two cores, ms from frame to note": path_ms,
        "Tracker on two cores, most frames a second": 1000 / path_ms,
        "Whole-frame network, ms a run": network_ms,
        f"Network at {network_hz:g} Hz, % of a core": network_ms * network_hz / 10,
        f"Renderer at a period of {period_frames}, % of a core": (
            100 * board.python_ms(counts.period) / period_ms
        ),
        "MediaPipe's models alone, ms a frame": rival_ms,
        "MediaPipe's models alone, most frames a second": 1000 / rival_ms,
    }


def projection_table(boards: dict[Board, Counts], settings: Settings) -> str:
    columns = [
        {
            "Assumed clock, GHz": np.array([board.clock_ghz]),
            "Assumed instructions a cycle, networks": np.array(board.kernel_ipc),
            "Assumed instructions a cycle, the rest": np.array(board.python_ipc),
        }
        | projected(board, counts, settings)
        for board, counts in boards.items()
    ]
    rows = [(name, *(_span(own[name]) for own in columns)) for name in columns[0]]
    return markdown(("Projected, not measured", *(board.name for board in boards)), rows)


def _span(ends: Range) -> str:
    """Two digits, since the assumptions are no better."""
    return " to ".join(f"{float(f'{end:.2g}'):g}" for end in sorted(ends))
