"""A camera's bytes become a BGR picture of the working size."""

import cv2
import numpy as np

from appliance.devices.camera.v4l2_modes import VideoMode
from appliance.vision.frame import Picture, working_size

# Bytes in a pixel of the first plane, rows for each row of the picture, and the conversion.
UNCOMPRESSED = {
    "YUYV": (2, 1.0, cv2.COLOR_YUV2BGR_YUYV),
    "UYVY": (2, 1.0, cv2.COLOR_YUV2BGR_UYVY),
    "NV12": (1, 1.5, cv2.COLOR_YUV2BGR_NV12),
    "GREY": (1, 1.0, cv2.COLOR_GRAY2BGR),
    "RGB3": (3, 1.0, cv2.COLOR_RGB2BGR),
    "BGR3": (3, 1.0, None),
}
FOURCCS = (*UNCOMPRESSED, "MJPG", "JPEG")


def decode(data: bytes | Picture, mode: VideoMode) -> Picture | None:
    """Returns None for a short or damaged frame. The picture may share `data`'s memory."""
    flat = np.frombuffer(data, np.uint8)
    size_px = working_size(mode.width_px, mode.height_px)
    if mode.fourcc in UNCOMPRESSED:
        pixel_bytes, rows_per_row, conversion = UNCOMPRESSED[mode.fourcc]
        rows, used_bytes = round(mode.height_px * rows_per_row), mode.width_px * pixel_bytes
        row_bytes = max(mode.row_bytes, used_bytes)
        if flat.size < rows * row_bytes:
            return None
        padded = flat[: rows * row_bytes].reshape(rows, row_bytes)
        pixels = padded[:, :used_bytes].reshape(rows, -1, pixel_bytes)
        bgr = pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    else:
        halved = mode.width_px >= 2 * size_px[0]
        decoded = cv2.imdecode(flat, cv2.IMREAD_REDUCED_COLOR_2 if halved else cv2.IMREAD_COLOR)
        if decoded is None:
            return None
        bgr = decoded
    if bgr.shape[1::-1] != size_px:
        bgr = cv2.resize(bgr, size_px, interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(bgr, np.uint8)
