"""A Raspberry Pi camera through picamera2, which comes from apt and may be absent."""

import errno
import logging
import math
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from threading import Thread
from time import monotonic
from typing import Any

from appliance.devices.camera.interface import CameraStream, Capture, NoCameraError
from appliance.devices.camera.picamera_controls import PiCameraControls
from appliance.devices.camera.picamera_tuning import open_with_fixed_contrast
from appliance.devices.camera.pixel_formats import decode
from appliance.devices.camera.sensor_modes import SensorMode, choose_mode, describe_modes
from appliance.devices.camera.v4l2_modes import WANTED_PX, VideoMode
from appliance.errors import ThereminError
from appliance.settings.schema.camera import Camera
from appliance.vision.frame import Frame, working_size

TIMEOUT_S, POLL_S = 1.5, 0.1  # a longer wait for a frame means that the camera has hung
CLOSING_S = 1.0
RIBBON_HINT = "Switch off, and seat its ribbon cable again at both ends."
MEMORY_HINT = (
    "Close other programs, set camera.mode to a smaller one, "
    "or reserve more for it as docs/camera.md says."
)
# libcamera's name for a USB camera ends with its vendor and product.
USB_ID = re.compile(r"/usb|-[0-9a-f]{4}:[0-9a-f]{4}$")
# libcamera names the bits of a little-endian word, so its RGB888 holds the bytes B, G, R.
FOURCCS = {"RGB888": "BGR3", "BGR888": "RGB3", "NV12": "NV12", "YUYV": "YUYV", "UYVY": "UYVY"}

# Without a handler, picamera2's errors reach the terminal or the journal at every try.
logging.getLogger("picamera2").addHandler(logging.NullHandler())


def find_pi_camera() -> int:
    """The index that `Picamera2` takes, which is a position in its list and not the "Num"."""
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:FATAL")  # it would announce itself on stderr
    try:
        from picamera2 import Picamera2

        listed = Picamera2.global_camera_info()
    except (ImportError, ValueError, RuntimeError, OSError) as error:  # ValueError: a foreign numpy
        raise NoCameraError(
            f"A Pi camera needs picamera2, which cannot load: {error}. On a Pi, run install.sh."
        ) from error
    for number, about in enumerate(listed):
        if not USB_ID.search(about["Id"]):
            return number
    raise NoCameraError(f"No Pi camera answers. {RIBBON_HINT}")


@contextmanager
def open_pi_camera(number: int, settings: Camera) -> Iterator[CameraStream]:
    with ExitStack() as stack:
        with _translated_errors():
            camera = open_with_fixed_contrast(number)
            stack.callback(_close, camera)
            model = camera.camera_properties.get("Model", "camera")
            # Only a raw sensor has modes to list. Listing them reconfigures it, so it comes first.
            raw = "ColorFilterArrangement" in camera.camera_properties
            modes = describe_modes(model, _sensor_modes(camera) if raw else [])
            sensor = choose_mode(modes, settings.mode) if modes else None
            picture = _configure(camera, sensor)
            controls = PiCameraControls(camera, settings)
            camera.start()
        size = f"{picture.width_px}x{picture.height_px}"
        rate = f" at {1e6 / controls.frame_us:.0f} fps" if controls.frame_us else ""
        mode = f", sensor mode {sensor}" if sensor else ""
        yield CameraStream(
            f"Pi camera {model}, {size}{rate}{mode}",
            _captures(camera, picture, controls),
            f"{model} {sensor.size if sensor else size}",
            controls.meter,
            lambda: controls.rate.remark,
        )


def _sensor_modes(camera: Any) -> Any:
    """picamera2 configures each mode to list it. The buffers of the largest can exhaust a Zero."""
    from picamera2 import allocators

    real, camera.allocator = camera.allocator, allocators.Allocator()  # which allocates nothing
    try:
        return camera.sensor_modes
    finally:
        camera.allocator = real


def _configure(camera: Any, sensor: SensorMode | None) -> VideoMode:
    """Returns the granted format. The size keeps the sensor mode's shape, to avoid cropping."""
    size_px = working_size(*sensor.size_px) if sensor else WANTED_PX
    wanted = camera.create_preview_configuration(
        main={"format": "RGB888", "size": tuple(side - side % 2 for side in size_px)},
        raw=None,
        # Without this, the small picture size would select the most cropped sensor mode.
        sensor={"output_size": sensor.size_px, "bit_depth": sensor.bit_depth} if sensor else {},
    )
    camera.configure(wanted)
    main = camera.camera_configuration()["main"]
    if main["format"] not in FOURCCS:
        raise ThereminError(
            f"The Pi camera gives {main['format']}, which is none of {', '.join(FOURCCS)}. "
            "Set camera.device to a USB webcam."
        )
    width_px, height_px = main["size"]
    return VideoMode(FOURCCS[main["format"]], width_px, height_px, Fraction(0), main["stride"])


def _captures(camera: Any, picture: VideoMode, controls: PiCameraControls) -> Iterator[Capture]:
    last_s = -math.inf
    with _translated_errors():
        while True:
            request = _next_request(camera)
            if camera.completed_requests:  # of frames that came together, the oldest is given first
                request.release()
                request = _next_request(camera)
            received_s = monotonic()
            try:
                metadata, data = request.get_metadata(), request.make_buffer("main")
            finally:
                request.release()
            time_s = _mid_exposure_s(metadata, received_s)
            if (bgr := decode(data, picture)) is None:
                raise ThereminError(f"The Pi camera sends incomplete pictures. {RIBBON_HINT}")
            if time_s > last_s:
                # Dropped frames have no sequence numbers, so they are counted from the timestamps.
                frame_us = metadata.get("FrameDuration", controls.frame_us)
                frames = (time_s - last_s) * 1e6 / frame_us if frame_us and last_s > 0 else 1
                last_s, controls.metadata, dropped = time_s, metadata, max(0, round(frames) - 1)
                controls.rate.count(time_s, dropped)
                yield Capture(Frame(time_s, bgr), received_s, dropped)


def _next_request(camera: Any) -> Any:
    job = camera.capture_request(wait=False)
    # Counting polls in place of seconds keeps a suspension by Ctrl-Z from looking like a hang.
    for _ in range(round(TIMEOUT_S / POLL_S)):
        try:
            return camera.wait(job, timeout=POLL_S)
        except TimeoutError:
            continue
    raise ThereminError(f"The Pi camera sends no pictures. {RIBBON_HINT}")


def _mid_exposure_s(metadata: dict[str, Any], received_s: float) -> float:
    """The middle of the exposure. The sensor's timestamp marks the end of the first row's."""
    stamp_s = metadata.get("SensorTimestamp", 0) / 1e9
    # libcamera documents the boot clock, which is ahead of ours once a machine has slept.
    if not 0 <= received_s - stamp_s < 1:
        stamp_s = received_s
    return float(stamp_s - metadata.get("ExposureTime", 0) / 2e6)


def _close(camera: Any) -> None:
    camera.cancel_all_and_flush()  # a job still waiting would swallow a buffer
    # Closing a dead camera can hang in the kernel, which must not keep its fault from being
    # reported.
    closing = Thread(target=camera.close, daemon=True)
    closing.start()
    closing.join(CLOSING_S)


@contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, OSError, IndexError) as error:  # IndexError: gone, in older versions
        cause = str(error.__cause__ or error.__context__ or error).rstrip(".")
        if os.strerror(errno.ENOMEM) in cause or "failed to allocate" in cause:
            raise ThereminError(f"The Pi camera is out of memory. {MEMORY_HINT}") from error
        raise ThereminError(
            f"Cannot use the Pi camera: {cause}. "
            "Close any program that is using it, and check its ribbon cable."
        ) from error
