"""A camera view for the page. The phone turns and draws it, so the box codes each picture once."""

import msgspec

from appliance.instrument.field_view import Shares, field_view, fitting, layout_of, line_at
from appliance.service.control.protocol import FrameView
from appliance.service.control.views import details


def packed(view: FrameView) -> bytes:
    """One line of JSON, then the JPEG. Points are shares of the player's view."""
    seen = details(view)
    hands, size_px = seen.hands, seen.hands.size_px
    orientation, lines, ignored = field_view(seen.settings, seen.calibration, size_px)
    edge = None
    if hand := hands.pitch or hands.lone_pitch:
        layout = layout_of(seen.settings, fitting(seen.calibration, size_px))
        edge = line_at(hand.edge_share, layout, size_px)
    overlay = {
        "orientation": {name: bool(value) for name, value in orientation._asdict().items()},
        "hands": [
            {"role": role, "points": _points(orientation.shares(outline, size_px))}
            for outline, role in zip(hands.outlines_px, hands.roles, strict=True)
        ],
        "lines": [{"note": note, "points": _points(ends)} for note, ends in lines],
        "edge": None if edge is None else _points(edge),
        "ignored": [_points(corners) for corners in ignored],
    }
    return msgspec.json.encode(overlay) + b"\n" + view.jpeg


def _points(shares: Shares) -> list[list[float]]:
    return shares.round(3).tolist()
