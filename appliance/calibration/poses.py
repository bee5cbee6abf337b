"""Works out the playing field from the two hands in the low pose and in the high pose."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import ValidationError, convert

from appliance.calibration.geometry import MAX_IGNORED, MIN_SIZE_RATIO, NARROWEST_FIELD, Calibration
from appliance.calibration.stillness import HeldBlob
from appliance.errors import ThereminError
from appliance.vision.layout import BORDER_PX, Reaches, Size, place

# A hand that has moved or changed less than this is still in the same pose.
MOVED_PX, RESIZED = 20.0, 0.07
CUT_OFF = "A hand is cut by the picture's border. Keep both hands higher, and nearer to the middle."

HeldPose = Sequence[HeldBlob]


class BadPoses(ThereminError):
    """The poses do not give a usable calibration."""


class Move(NamedTuple):
    """One hand as it was in each of the two poses."""

    low: HeldBlob
    high: HeldBlob

    @property
    def travel_px(self) -> complex:
        return self.high.centre - self.low.centre

    @property
    def shrinking(self) -> float:
        return math.log(self.low.size / self.high.size)

    @property
    def significant(self) -> bool:
        return abs(self.travel_px) > MOVED_PX or abs(self.shrinking) > RESIZED


def moves(low: HeldPose, high: HeldPose) -> list[Move]:
    """Pairs the hands of the two poses by least squares, which assumes that they do not cross."""
    ways = ([Move(*pair) for pair in zip(low, order, strict=True)] for order in (high, high[::-1]))
    return min(ways, key=lambda way: sum(abs(move.travel_px) ** 2 for move in way))


def solve(
    low: HeldPose,
    high: HeldPose,
    ignored: Sequence[Reaches],
    size_px: Size,
    view: str,
    low_is_loud: bool,
) -> Calibration:
    if not all(hand.whole for hand in (*low, *high)):
        raise BadPoses(CUT_OFF)
    # The volume hand mainly changes its size, and the pitch hand mainly its position.
    pitch, volume = sorted(
        moves(low, high), key=lambda move: abs(move.shrinking) - abs(move.travel_px) / size_px[0]
    )
    outward = _unit(pitch.travel_px)
    low_edge, high_edge = (_edge_share(hand, outward, size_px) for hand in pitch)
    if high_edge - low_edge < NARROWEST_FIELD:
        raise BadPoses(
            "The field is too narrow. Move the pitch hand further between the two poses."
        )
    far_size, near_size = sorted(hand.size for hand in volume)
    if near_size < MIN_SIZE_RATIO * far_size:
        raise BadPoses(
            "The volume range is too narrow. Change that hand's height by 10 cm or more."
        )
    if (volume.shrinking < 0) != low_is_loud:
        went, way = ("rose", "Lower") if low_is_loud else ("sank", "Raise")
        raise BadPoses(
            f"The volume hand {went}. {way} it for full volume, or change volume.reversed."
        )

    side = _unit(sum(_unit(p.centre - v.centre) for p, v in zip(pitch, volume, strict=True)))
    inner_px = min((hand.centre / side).real for hand in pitch)
    outer_px = max((hand.centre / side).real for hand in volume)
    fields = {
        "view": view,
        "aspect": size_px[0] / size_px[1],
        "outward_deg": _degrees(outward),
        "low_edge": low_edge,
        "high_edge": high_edge,
        "low_palm": pitch.low.palm_share,
        "high_palm": pitch.high.palm_share,
        "palms_from_size": True,
        "near_size": near_size,
        "far_size": far_size,
        "side_deg": _degrees(side),
        "divide": place((inner_px + outer_px) / 2, side, size_px),
        "fingers_deg": _degrees(sum(_fingers(hand) for hand in (*low, *high))),
        "ignored": [reaches.round(4).tolist() for reaches in ignored[:MAX_IGNORED]],
    }
    try:  # this makes the same checks as reading the stored file will
        return convert(fields, Calibration)
    except ValidationError:
        raise BadPoses("The pitch hand changed too much. Keep its height and its shape.") from None


def _edge_share(hand: HeldBlob, outward: complex, size_px: Size) -> float:
    outlines = [sample.hand.fingers_px @ (1, 1j) for sample in hand.samples]
    tip = complex(np.mean([points[(points / outward).real.argmax()] for points in outlines]))
    if min(tip.real, tip.imag, size_px[0] - 1 - tip.real, size_px[1] - 1 - tip.imag) < BORDER_PX:
        raise BadPoses(CUT_OFF)
    edges_px = sorted((points / outward).real.max() for points in outlines)
    # Averaging the middle half leaves out bad outlines and the start of the next movement.
    quarter = len(edges_px) // 4
    return place(float(np.mean(edges_px[quarter : len(edges_px) - quarter])), outward, size_px)


def _fingers(hand: HeldBlob) -> complex:
    """Where the fingers point. They have much outline and little area, so they pull its mean."""
    last = hand.samples[-1]
    return complex(last.points.mean()) - last.centre


def _unit(step: complex) -> complex:
    return cmath.rect(1, cmath.phase(step))


def _degrees(step: complex) -> float:
    return math.degrees(cmath.phase(step))


def summary(calibration: Calibration) -> str:
    span = calibration.high_edge - calibration.low_edge
    message = f"field spans {span:.0%} of the picture's width"
    count = len(calibration.ignored)
    return (
        f"{message}, and {count} still thing{'s are' if count > 1 else ' is'} ignored"
        if count
        else message
    )
