"""Measure one hand in one frame, with two small int8 networks.

The hand-crop network takes 64x64 pixels of `crops.network_input`. Each cell of its 16x16 output
holds ten logits: a 2x2 block of the hand up to the wrist, a 2x2 block of its fingers, whether there
is a hand at all, and how much larger it is than the crop assumed. "Fingers" means the part that may
set the pitch: the hand without its wrist and heel.

The edge-strip network takes a strip of 48x96 pixels across the outer edge, with the first network's
fingers as a fifth channel. Each cell of its 12x24 output holds 2 rows of 4 logits of the fingers.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.vision.frame import Picture
from appliance.vision.layout import Points
from appliance.vision.measurement.crops import (
    EDGE_STRIP,
    HAND_CROP,
    UNKNOWN_CHANGE,
    Backdrop,
    Window,
    network_input,
    tone_curves,
    warped,
)
from appliance.vision.runtime import cpu_interpreter

Floats = NDArray[np.float32]

HAND_MODEL, EDGE_MODEL = "hand_crop.tflite", "edge_strip.tflite"
LOGIT_LIMIT = 8.0  # of every network's output
SIZE_LOGITS = 10.0  # for a hand e times as large
# Probabilities this near to 0 or 1 count as 0 or 1, so that only the outline moves the edge.
SURE_SHARE = 0.1
# The edge is a soft maximum over rows. It passes from one finger to another without a corner.
CROP_SOFTNESS_CELLS, STRIP_SOFTNESS_CELLS = 0.35, 0.6
# A round fingertip reads this much short: the mean `offset_cents` of the `steadiness` benchmark.
STRIP_BIAS_CELLS = 0.3
# A crop is cut again, at most twice, if its hand is this far off centre or off size.
OFF_CENTRE_SIZES, OFF_SIZE_SHARE, MOST_CUTS = 0.04, 0.03, 3
# In the levels of a crop's fourth channel, where an unknown room is 128 and a hand is near 200.
MOST_ROOM_CHANGE, ROOM_CHANGE_MARGIN = 110, 20
FOREARM_SIZES = np.array((0.4j, 4 + 1.2j, 4 - 1.2j, -0.4j))  # along the arm and across it
_MEANS = "m10", "m01"
OUTLINE_ZOOM = 3  # an outline is traced on a map this many times as fine


class Edge(NamedTuple):
    reach_px: float  # how far the fingers reach outward, from the frame's corner
    tip: complex  # the point at which they do
    outward: complex
    strip: Window
    pixels: Picture  # as the network got them
    row_ends: Floats  # the column at which the fingers end, for every second row of them


@dataclass(frozen=True)
class Measurement:
    presence_logit: float
    centre: complex  # of the hand's area
    size_px: float  # the root of the area that the hand would cover if it were open and flat
    root_area_px: float  # of the area that it does cover
    elongation: float  # 0 for a round outline, and toward 1 for a thin one
    window: Window
    pixels: Picture  # as the network got them
    curves: Picture
    hand: Floats  # the share of each cell of the crop that is hand
    fingers: Floats

    @cached_property
    def outline(self) -> Points:
        return self.outline_of(self.hand)

    @property
    def crop_size_px(self) -> float:
        """The hand size that its crop was cut for."""
        return abs(self.window.across) * self.window.columns / HAND_CROP.width_sizes

    def forearm(self) -> Points:
        """A wedge that probably covers the forearm. It runs from the palm out past the heel."""
        heel = cv2.moments(np.maximum(self.hand - self.fingers, 0))
        cell = self.window.columns / len(self.hand)
        wrist = self.window.point(*(cell * (heel[m] / (heel["m00"] + 1e-6) + 0.5) for m in _MEANS))
        way = (wrist - self.centre) / (abs(wrist - self.centre) + 1e-6)
        return np.asarray(self.centre + way * self.size_px * FOREARM_SIZES, np.complex64)

    def outline_of(self, shares: Floats) -> Points:
        """Evenly spread points round the largest piece of one of the maps."""
        fine = cv2.resize(shares, None, fx=OUTLINE_ZOOM, fy=OUTLINE_ZOOM)
        # A contour runs through the middles of the outermost pixels, so it is traced further out.
        inside = (fine > 0.5 - 0.5 / OUTLINE_ZOOM).view(np.uint8)
        chains = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
        if not chains:
            return np.array([self.centre], np.complex64)
        chain = max(chains, key=len)[::2].astype(np.float32)
        to_frame = self.window.to_frame(len(fine) / self.window.rows)
        return np.asarray(cv2.transform(chain, to_frame)).view(np.complex64).ravel()


class _Model:
    def __init__(self, name: str) -> None:
        self._interpreter = cpu_interpreter((files("theremin_models") / name).read_bytes())
        (given,), (made,) = (
            self._interpreter.get_input_details(),
            self._interpreter.get_output_details(),
        )
        self._input, self._output = given["index"], made["index"]
        scale, zero = made["quantization"]
        # For each byte of the output.
        self.logits = (np.arange(256).astype(np.int8) - np.float32(zero)) * np.float32(scale)
        chances = 1 / (1 + np.exp(-self.logits))
        self.shares = np.clip((chances - SURE_SHARE) / (1 - 2 * SURE_SHARE), 0, 1)

    def __call__(self, pixels: Picture) -> NDArray[np.uint8]:
        self._interpreter.set_tensor(self._input, pixels[None])
        self._interpreter.invoke()
        return self._interpreter.get_tensor(self._output)[0].view(np.uint8)

    def map(self, cells: NDArray[np.uint8]) -> Floats:
        """From cells that each hold two rows of logits, to one map of shares."""
        rows, columns, _ = cells.shape
        blocks = cells.reshape(rows, columns, 2, -1).transpose(0, 2, 1, 3)
        return self.shares.take(blocks.reshape(2 * rows, -1))


def _row_ends(shares: Floats) -> Floats:
    """Each row's length up to its outermost part, to a fraction of a cell."""
    return np.maximum.accumulate(shares[:, ::-1], axis=1).sum(axis=1)


def _outermost(ends: Floats, softness: float) -> float:
    weights = np.exp((ends - ends.max()) / softness)
    return float(weights.dot(ends) / weights.sum())


class Measurer:
    """Holds both networks. One thread at a time may use it."""

    def __init__(self) -> None:
        self._hand, self._edge = _Model(HAND_MODEL), _Model(EDGE_MODEL)

    def hand(
        self, bgr: Picture, room: Backdrop | None, centre: complex, size_px: float, outward: complex
    ) -> Measurement:
        """The hand that is expected near `centre`, at about this size.

        `outward` is 0 except for the pitch hand. Its crop is mirrored to put the edge on the right,
        where the network knows it best, and shows the room, which helps against camouflage. With
        the room, sizes read about 2% smaller, and in a volume hand that would be heard.
        """
        window, model = HAND_CROP.at(centre, size_px, -1 if outward.real < 0 else 1), self._hand
        fine = window.fine(bgr)
        curves = tone_curves(fine)
        pixels = network_input(fine, window, curves, room)
        changes = pixels[::2, ::2, 3].astype(np.float32).ravel()
        if not outward:
            pixels[..., 3] = UNKNOWN_CHANGE
        cells = model(pixels)
        hand, fingers = model.map(cells[..., :4]), model.map(cells[..., 4:8])
        moments, cell = cv2.moments(hand), window.columns / len(hand)
        area, wide, tall = moments["m00"], moments["mu20"], moments["mu02"]
        if area >= 1:
            centre = window.point(*(cell * (moments[m] / area + 0.5) for m in _MEANS))
        weights = (cv2.resize(hand, cells.shape[1::-1]) + 1e-3).ravel()
        presence, growths = model.logits.take(cells[..., 8:].reshape(-1, 2).T)
        presence_logit = float(presence.sum()) / presence.size
        change = float(changes.dot(hand.ravel())) / max(area, 1)
        if area < 1 or change < min(MOST_ROOM_CHANGE, float(changes.mean()) + ROOM_CHANGE_MARGIN):
            presence_logit = -LOGIT_LIMIT  # what it outlined is the remembered room
        return Measurement(
            presence_logit,
            centre,
            size_px * math.exp(float(growths.dot(weights) / weights.sum()) / SIZE_LOGITS),
            math.sqrt(area) * cell * abs(window.across),
            math.hypot(wide - tall, 2 * moments["mu11"]) / (wide + tall + 1e-6),
            window,
            pixels,
            curves,
            hand,
            fingers,
        )

    def centred(
        self, bgr: Picture, room: Backdrop | None, centre: complex, size_px: float, outward: complex
    ) -> Measurement:
        """The same, from a crop that fits it, so that the first guess hardly matters."""
        for _ in range(MOST_CUTS):
            hand = self.hand(bgr, room, centre, size_px, outward)
            off_centre = abs(hand.centre - centre) > OFF_CENTRE_SIZES * size_px
            if not (off_centre or abs(hand.size_px / size_px - 1) > OFF_SIZE_SHARE):
                break
            centre, size_px = hand.centre, hand.size_px
        return hand

    def fingers(self, bgr: Picture, room: Backdrop | None, hand: Measurement) -> Points:
        """Their outline, stretched to meet the edge that each of four directions would give."""
        right, down, left, up = (
            self.edge(bgr, room, hand, way).reach_px for way in (1, 1j, -1, -1j)
        )
        points = hand.outline_of(hand.fingers)
        x = np.interp(points.real, (points.real.min(), points.real.max()), (-left, right))
        y = np.interp(points.imag, (points.imag.min(), points.imag.max()), (-up, down))
        return np.asarray(x + 1j * y, np.complex64)

    def edge(
        self, bgr: Picture, room: Backdrop | None, hand: Measurement, outward: complex
    ) -> Edge:
        """The strip is placed by this frame's `hand` alone, so no earlier frame can mislead it."""
        crop, cells = hand.window, len(hand.fingers)
        cell = crop.columns / cells
        turned = HAND_CROP._replace(columns=cells, rows=cells, anchor_column=cells / 2).at(
            crop.middle, hand.crop_size_px, outward
        )
        shares = warped(hand.fingers, turned.onto(crop, 1 / cell), (cells, cells))
        rough = turned.point(_outermost(_row_ends(shares), CROP_SOFTNESS_CELLS), 0)
        anchor = hand.centre + outward * ((rough - hand.centre) / outward).real
        strip = EDGE_STRIP.at(anchor, hand.size_px, outward)
        pixels = network_input(strip.fine(bgr), strip, hand.curves, room)
        fingers = cv2.convertScaleAbs(hand.fingers, alpha=255)
        guide = warped(fingers, strip.onto(crop, 1 / cell), (strip.columns, strip.rows))
        channels = cv2.merge((pixels, guide))
        ends = _row_ends(self._edge.map(self._edge(np.asarray(channels, np.uint8))))
        row = (int(ends.argmax()) + 0.5) * strip.rows / len(ends)
        tip = strip.point(_outermost(ends, STRIP_SOFTNESS_CELLS) + STRIP_BIAS_CELLS, row)
        return Edge((tip / outward).real, tip, outward, strip, pixels, ends)
