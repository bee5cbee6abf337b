"""Reads still pictures, and writes PNG files."""

import os
from pathlib import Path

import cv2
import numpy as np

from appliance.errors import ThereminError
from appliance.media.files import check_input
from appliance.vision.frame import Picture

# `appliance/__init__.py` sets this limit, since OpenCV takes it only from the environment.
MAX_MEGAPIXELS = int(os.environ["OPENCV_IO_MAX_IMAGE_PIXELS"]) // 10**6


def read_picture(path: Path) -> Picture:
    """Returns 8-bit BGR, turned upright by its EXIF tag, whatever its depth and channels."""
    check_input(path, "picture")
    try:
        # The file is mapped, so that a long video named by mistake is not read into memory.
        bgr = cv2.imdecode(np.memmap(path, mode="r"), cv2.IMREAD_COLOR)
    except cv2.error as error:
        raise ThereminError(
            f"{path} is too large: the limit is {MAX_MEGAPIXELS} megapixels. Scale it down."
        ) from error
    if bgr is None:
        raise ThereminError(
            f"{path} is not a picture, or is cut short. Name a whole JPEG, PNG, WebP, TIFF or BMP."
        )
    return np.asarray(bgr, np.uint8)


def write_png(path: Path, picture: Picture) -> None:
    path.write_bytes(cv2.imencode(".png", picture)[1].tobytes())
