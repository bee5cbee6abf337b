"""Packs a frame and what the instrument made of it for the control socket, and unpacks it."""

from typing import NamedTuple

import cv2
import numpy as np
from msgspec import Struct, msgpack

from appliance.calibration.geometry import Calibration
from appliance.instrument.motion import Motion
from appliance.pipeline.offline import Moment
from appliance.service.control.protocol import LARGEST_REPLY_BYTES, FrameView
from appliance.service.ipc.device_settings import without_gestures
from appliance.settings.schema import Settings
from appliance.vision.frame import Frame
from appliance.vision.hands import Hands


class ViewContent(NamedTuple):
    moment: Moment
    settings: Settings
    calibration: Calibration | None


class ViewDetails(Struct):
    hands: Hands
    motion: Motion
    settings: Settings
    calibration: Calibration | None


def pack(viewed: ViewContent) -> FrameView:
    frame, hands, motion = viewed.moment
    seen = ViewDetails(hands, motion, without_gestures(viewed.settings), viewed.calibration)
    packed = msgpack.encode(seen, enc_hook=lambda array: array.tolist())
    for quality in (92, 70, 30):  # only a very noisy picture needs the lower ones
        jpeg = cv2.imencode(".jpg", frame.bgr, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()
        if len(jpeg) + len(packed) < 0.98 * LARGEST_REPLY_BYTES:
            break
    return FrameView(frame.time_s, jpeg, packed)


def details(view: FrameView) -> ViewDetails:
    """All but the picture, which costs far more to decode."""
    return msgpack.decode(view.seen, type=ViewDetails, dec_hook=lambda _, xy: np.float32(xy))


def unpack(view: FrameView) -> ViewContent:
    seen = details(view)
    bgr = np.asarray(cv2.imdecode(np.frombuffer(view.jpeg, np.uint8), cv2.IMREAD_COLOR), np.uint8)
    moment = Moment(Frame(view.time_s, bgr), seen.hands, seen.motion)
    return ViewContent(moment, seen.settings, seen.calibration)
