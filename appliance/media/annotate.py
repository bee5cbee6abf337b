"""Draws the masks, the field, the note and the volume on a frame, as the player would see it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.calibration.geometry import Calibration
from appliance.instrument.field_view import Shares, field_view, fitting, layout_of, line_at
from appliance.instrument.readout import readout
from appliance.pipeline.offline import Moment
from appliance.settings.schema import Settings
from appliance.vision.frame import Picture
from appliance.vision.hands import Role

PITCH_BGR, VOLUME_BGR, IDLE_BGR = (255, 190, 40), (90, 230, 90), (60, 140, 255)
TEXT_BGR, SHADOW_BGR, IGNORED_BGR = (255, 255, 255), (40, 40, 40), (220, 120, 220)
BANNER_PX = 44
FONT = cv2.FONT_HERSHEY_SIMPLEX
ROLE_BGR = {Role.PITCH: PITCH_BGR, Role.VOLUME: VOLUME_BGR, Role.NONE: IDLE_BGR}


def annotate(moment: Moment, settings: Settings, calibration: Calibration | None = None) -> Picture:
    frame, hands, motion = moment
    size_px = frame.bgr.shape[1], frame.bgr.shape[0]
    orientation, lines, ignored = field_view(settings, calibration, size_px)
    view = orientation.picture(frame.bgr)

    tinted = view.copy()
    for outline, role in zip(hands.outlines_px, hands.roles, strict=True):
        polygon = [_pixels(orientation.shares(outline, size_px), view)]
        cv2.fillPoly(tinted, polygon, ROLE_BGR[role])
        cv2.polylines(view, polygon, True, ROLE_BGR[role], 2, cv2.LINE_AA)
    cv2.addWeighted(tinted, 0.3, view, 0.7, 0, dst=view)

    for corners in ignored:
        cv2.polylines(view, [_pixels(corners, view)], True, IGNORED_BGR, 1, cv2.LINE_AA)
        _label(view, "ignored", corners.mean(axis=0), 28)
    for name, ends in lines:
        cv2.polylines(view, [_pixels(ends, view)], False, TEXT_BGR, 1, cv2.LINE_AA)
        _label(view, name, ends[1], 6 + 10 * len(name))
    if hand := hands.pitch or hands.lone_pitch:
        layout = layout_of(settings, fitting(calibration, size_px))
        if (edge := line_at(hand.edge_share, layout, size_px)) is not None:
            cv2.polylines(view, [_pixels(edge, view)], False, PITCH_BGR, 2, cv2.LINE_AA)

    _, volume, text, *_ = readout(motion, settings)
    _draw_banner(view[:BANNER_PX], volume, text)
    return view


def _pixels(shares: Shares, view: Picture) -> NDArray[np.int32]:
    return np.asarray(np.floor(shares * view.shape[1::-1]), np.int32)


def _label(view: Picture, text: str, at: Shares, left_px: int) -> None:
    x_px, y_px = _pixels(at, view).tolist()
    x_px, y_px = max(x_px - left_px, 4), max(y_px - 10, BANNER_PX + 16)
    for colour, offset in ((SHADOW_BGR, 1), (TEXT_BGR, 0)):
        cv2.putText(view, text, (x_px + offset, y_px + offset), FONT, 0.5, colour, 1, cv2.LINE_AA)


def _draw_banner(banner: Picture, volume: float, text: str) -> None:
    banner //= 3
    bar_px = banner.shape[1] // 4
    cv2.rectangle(banner, (12, 14), (12 + round(volume * bar_px), 30), VOLUME_BGR, cv2.FILLED)
    cv2.rectangle(banner, (12, 14), (12 + bar_px, 30), TEXT_BGR)
    scale = min(0.8, banner.shape[1] / 600)
    cv2.putText(banner, text, (bar_px + 28, 30), FONT, scale, TEXT_BGR, 1, cv2.LINE_AA)
