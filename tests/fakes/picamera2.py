"""picamera2 as its source behaves (0.3.31 and 0.3.38), in front of a simulated sensor.

`Rig(...).install()` puts it in sys.modules, in any process. It has no threads: whenever it is
called, it catches up with the frames that have come by the rig's clock.
"""

import errno
import json
import logging
import math
import os
import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType, SimpleNamespace

import cv2
import numpy as np

PI_ID = "/base/soc/i2c0mux/i2c@1/sensor@1a"
USB_IDS = "/base/scb/pcie@7d500000/pci@0,0/usb@0,0-1.2:1.0-046d:0825", r"\_SB_.XHC-5:1.0-04f2:b6d9"
LAG_FRAMES, RAW_BUFFERS = 3, 4
CONTROL_S = 0.03  # however fast the frames come, the exposure is steered no more often than this
TIMEOUT_S = 1.0  # after so long without a frame, libcamera cancels every request for good
WHOLE = "ExposureTime", "FrameDurationLimits", "AfMode", "NoiseReductionMode"
TUNING_VARIABLE = "LIBCAMERA_RPI_TUNING_FILE"
USUAL_AMOUNT = 16_000  # microseconds times gain, at which the scene in light 1 looks as drawn
IMX708 = [
    ((1536, 864), 10, 120.13, (768, 432, 3072, 1728)),
    ((2304, 1296), 10, 56.03, (0, 0, 4608, 2592)),
    ((4608, 2592), 10, 14.35, (0, 0, 4608, 2592)),
]
# Size, bit depth, fps and crop, as rpicam-hello lists them. libcamera's virtual camera has none.
SENSORS = {
    "imx708": IMX708,
    "imx708_wide": IMX708,
    "imx708_wide_noir": IMX708,
    "imx219": [
        ((640, 480), 10, 206.65, (1000, 752, 1280, 960)),
        ((1640, 1232), 10, 41.85, (0, 0, 3280, 2464)),
        ((1920, 1080), 10, 47.57, (680, 692, 1920, 1080)),
        ((640, 480), 8, 206.65, (1000, 752, 1280, 960)),
        ((1640, 1232), 8, 83.7, (0, 0, 3280, 2464)),
    ],
    "ov5647": [
        ((640, 480), 10, 58.92, (16, 0, 2560, 1920)),
        ((1296, 972), 10, 43.25, (0, 0, 2592, 1944)),
        ((1920, 1080), 10, 30.62, (348, 434, 1928, 1080)),
    ],
    "imx477": [
        ((1332, 990), 10, 120.05, (696, 528, 2664, 1980)),
        ((2028, 1520), 12, 40.01, (0, 0, 4056, 3040)),
    ],
    "imx296": [((1456, 1088), 10, 60.38, (0, 0, 1456, 1088))],
    "virtual": [],
}


class Clock:
    """Time that passes only when someone waits."""

    def __init__(self):
        self.now_s = 1000.0

    def monotonic(self):
        return self.now_s

    def sleep(self, seconds):
        self.now_s += seconds


@dataclass
class PiCameraRig:
    """What the camera sees and how it fails. The callables take the seconds since its start."""

    model: str | None = "imx708_wide"  # None: no Pi camera
    scene: Callable = lambda time_s: np.full((480, 640, 3), 120, np.uint8)  # B, G, R; any size
    light: Callable = lambda time_s: 1.0
    colour_gains: Callable = lambda time_s: (2.0, 1.6)  # what automatic white balance would choose
    hung: Callable = lambda time_s: False
    deaf: Callable = lambda time_s: False  # controls are set just as a buffer goes back, and lost
    usb_ids: tuple = ()
    busy: bool = False
    old: bool = False  # 0.3.31
    format: str | None = None  # granted whatever is asked for
    padding: int = 64  # bytes after each row
    batch: int = 1  # frames that picamera2's thread finds together, when it is kept waiting
    stamp_offset_s: float = 0
    contiguous_mb: float = 256  # from which buffers are allocated
    isp_fps: float = math.inf  # frames that come faster wait in the raw buffers, or are lost
    # The installed files, and the ce_enable of each.
    tuning_files: dict = field(default_factory=lambda: {f"{name}.json": 1 for name in SENSORS})
    clock: object = time
    opened: list = field(default_factory=list)

    def module(self):
        module = ModuleType("picamera2")
        fields = {"rig": self, "_cm": _CameraManager(self)}
        module.Picamera2 = type("Picamera2", (_Picamera2,), fields)
        module.allocators = SimpleNamespace(Allocator=_Allocator)
        return module

    def install(self):
        sys.modules["picamera2"] = self.module()


class _CameraManager:
    """libcamera's, which reads the tuning file once, as it starts."""

    def __init__(self, rig):
        self._rig, self.running, self.tuning = rig, False, None

    def start(self):
        if not self.running:
            self.reset()

    def reset(self):
        self.running = True
        if named := os.environ.get(TUNING_VARIABLE):
            self.tuning = json.loads(Path(named).read_text()) if os.path.exists(named) else None
        else:
            self.tuning = _tuning(self._rig.tuning_files.get(f"{self._rig.model}.json", 1))


def _tuning(ce_enable):
    return {
        "version": 2.0,
        "algorithms": [{"rpi.awb": {}}, {"rpi.contrast": {"ce_enable": ce_enable}}],
    }


class _Allocator:
    """The base class, which allocates nothing."""

    def allocate(self, rig, size_mb):
        pass


class _DmaAllocator(_Allocator):
    def allocate(self, rig, size_mb):
        if size_mb > rig.contiguous_mb:
            raise OSError(errno.ENOMEM, os.strerror(errno.ENOMEM))


class _Request:
    """One completed frame, which must be released exactly once."""

    def __init__(self, camera, time_s, metadata):
        self._camera, self._time_s, self._metadata, self._held = camera, time_s, metadata, True

    def get_metadata(self):
        assert self._held
        return dict(self._metadata)

    def make_buffer(self, name):
        assert self._held
        rig, main = self._camera.rig, self._camera.camera_config[name]
        amount = self._metadata.get("ExposureTime", USUAL_AMOUNT)
        amount *= self._metadata.get("AnalogueGain", 1) * rig.light(self._time_s)
        bgr = cv2.resize(rig.scene(self._time_s), main["size"], interpolation=cv2.INTER_AREA)
        bgr = cv2.convertScaleAbs(bgr, alpha=(amount / USUAL_AMOUNT) ** (1 / 2.2))
        width, height = main["size"]
        if main["format"] == "NV12":
            planes = cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420)
            rows = np.vstack([planes[:height], planes[height:].reshape(2, -1).T.reshape(-1, width)])
        else:
            rows = {"RGB888": bgr, "BGR888": bgr[..., ::-1]}[main["format"]].reshape(height, -1)
        return np.pad(rows, ((0, 0), (0, rig.padding)), constant_values=255).ravel()

    def release(self):
        if not self._held:
            raise RuntimeError("CompletedRequest: lock now has negative ref_count")
        self._held = False
        self._camera.recycle()


class _Picamera2:
    """One open camera, with its queue of buffers and the lag of its controls."""

    rig: PiCameraRig

    @classmethod
    def global_camera_info(cls):
        if "LIBCAMERA_LOG_LEVELS" not in os.environ:
            os.write(2, b"INFO Camera camera_manager.cpp:326 libcamera v0.5.2\n")
        cls._cm.start()
        # Sorted as picamera2 sorts them, which misses USB cameras whose names lack "/usb".
        cameras = [("UVC", name) for name in cls.rig.usb_ids]
        cameras += [(cls.rig.model, PI_ID)] if cls.rig.model and cls._cm.tuning else []
        listed = [{"Model": model, "Id": id_, "Num": n} for n, (model, id_) in enumerate(cameras)]
        return sorted(listed, key=lambda c: ("/usb" not in c["Id"], c["Id"]), reverse=True)

    @classmethod
    def load_tuning_file(cls, name):
        if os.path.isabs(name) and os.path.isfile(name):
            return json.loads(Path(name).read_text())
        if name not in cls.rig.tuning_files:
            raise RuntimeError("Tuning file not found")
        return _tuning(cls.rig.tuning_files[name])

    @staticmethod
    def find_tuning_algo(tuning, name):
        return next(each for each in tuning["algorithms"] if name in each)[name]

    def __init__(self, camera_num=0, tuning=None):
        os.environ.pop(TUNING_VARIABLE, None)
        os.environ.update({TUNING_VARIABLE: tuning} if tuning else {})
        rig, listed = self.rig, self.global_camera_info()
        if camera_num >= len(listed) and not rig.old:
            raise RuntimeError(f"No camera number {camera_num} found")
        self.camera_properties = {"Model": listed[camera_num]["Model"]}
        if rig.busy or any(other.is_open for other in rig.opened):
            failure = RuntimeError("Camera __init__ sequence did not complete.")
            logging.getLogger("picamera2.picamera2").error(failure)
            cause = RuntimeError("Failed to acquire camera: Device or resource busy")
            setattr(failure, "__context__" if rig.old else "__cause__", cause)
            raise failure
        self._modes = SENSORS[self.camera_properties["Model"]]
        if self._modes:
            self.camera_properties["ColorFilterArrangement"] = 0
        self.is_open, self.started, self.camera_config, self.mode = True, False, {}, None
        self.in_force, self._pending, self._jobs, self.completed_requests = {}, {}, [], []
        self.lent = 0  # requests that are not back with the sensor
        self.allocator, self.tuning = _DmaAllocator(), self._cm.tuning
        rig.opened.append(self)

    @property
    def sensor_modes(self):
        if not self._modes:  # the virtual pipeline has no raw role
            raise AttributeError("'NoneType' object has no attribute 'at'")
        for size, bits, _, _ in self._modes:
            sensor = {"output_size": size, "bit_depth": bits}
            self.configure(self.create_preview_configuration(raw={"size": size}, sensor=sensor))
        keys = "size", "bit_depth", "fps", "crop_limits"
        return [dict(zip(keys, mode, strict=True)) for mode in self._modes]

    @property
    def camera_controls(self):
        if not self._modes:
            return {"FrameDurationLimits": (33333, 33333, None)}
        fps = (self.mode or self._modes[-1])[2]
        controls = {
            "FrameDurationLimits": (round(1e6 / fps), 77_208_384, None),
            "ExposureTime": (9, 77_208_145, 20_000),
            "AnalogueGain": (1.12, 16.0, 1.0),
            "NoiseReductionMode": (0, 4, 0),
            "AwbEnable": (False, True, None),
            "ColourGains": (0.0, 32.0, None),
        }
        if self.rig.model.startswith("imx708"):
            controls |= {"AfMode": (0, 2, 0), "LensPosition": (0.0, 15.0, 1.0)}
        return controls

    def create_preview_configuration(self, main=(), raw=(), sensor=(), buffer_count=4):
        main = {"format": "XBGR8888", "size": (640, 480)} | dict(main)
        return {"main": main, "raw": raw, "sensor": dict(sensor), "buffer_count": buffer_count}

    def configure(self, config):
        if self.started:
            raise RuntimeError("Camera must be stopped before configuring")
        main, sensor = config["main"], config["sensor"]
        if type(main["size"]) is not tuple:
            raise RuntimeError("size in main stream should be (width, height)")
        if any(side % 2 for side in main["size"]):
            raise RuntimeError("width and height should be even")
        if self._modes:
            size, bits = sensor.get("output_size", main["size"]), sensor.get("bit_depth", 10)
            self.mode = min(self._modes, key=lambda mode: _misfit(mode, size, bits))
            granted = {"format": self.rig.format or main["format"], "size": main["size"]}
        else:
            granted = {"format": "NV12", "size": (640, 480)}
        pixel_bytes = {"NV12": 1, "XBGR8888": 4}.get(granted["format"], 3)
        granted["stride"] = granted["size"][0] * pixel_bytes + self.rig.padding
        frame_bytes = granted["stride"] * granted["size"][1]
        if config["raw"]:
            frame_bytes += math.prod(self.mode[0]) * self.mode[1] / 8
        self.allocator.allocate(self.rig, config["buffer_count"] * frame_bytes / 1e6)
        minimal = {"NoiseReductionMode": 3} if self._modes else {}  # the preview's default
        self.camera_config, self._pending = config | {"main": granted}, minimal

    def camera_configuration(self):
        return self.camera_config

    def set_controls(self, controls):
        for name in controls.keys() - self.camera_controls.keys():
            raise RuntimeError(f"Control {name} is not advertised by libcamera")
        for name in controls.keys() & WHOLE:
            # The real one raises later, in its own thread, and no frame comes again.
            assert np.asarray(controls[name]).dtype.kind == "i", f"libcamera cannot cast {name}"
        if not (self.started and self.rig.deaf(self._last_s - self._started_s)):
            self._pending |= controls

    def start(self):
        assert isinstance(self.allocator, _DmaAllocator), "there are no buffers"
        self._raw_s, self._processed_s = deque(), 0
        self.started, self.in_force, self._pending = True, self._pending, {}
        self._started_s = self._last_s = self._heard_s = self.rig.clock.monotonic()
        self._steered_s, self._asked = 0, {}
        self._queued = deque({} for _ in range(self.camera_config["buffer_count"]))
        self._lagging, self._arrived = deque({} for _ in range(LAG_FRAMES)), []

    def recycle(self):
        """Controls travel with the next buffer that goes back."""
        self.lent -= 1
        self._queued.append(self._pending)
        self._pending = {}

    def capture_request(self, wait=None):
        self._catch_up()
        job = SimpleNamespace(result=None)
        self._jobs.append(job)
        self._dispatch()
        return job if wait is False else self.wait(job, None if wait is True else wait)

    def wait(self, job, timeout=None):
        """A job that times out stays queued."""
        clock = self.rig.clock
        end_s = clock.monotonic() + (timeout or 60)
        while self._catch_up() or job.result is None:
            if clock.monotonic() >= end_s:
                assert timeout, "the real one would block for ever"
                raise TimeoutError
            due_s = min(end_s, self._last_s + self._frame_us() / 1e6)
            clock.sleep(max(0, due_s - clock.monotonic()) + 1e-6)
        if job.result is CancelledError:
            raise CancelledError
        return job.result

    def cancel_all_and_flush(self):
        for job in self._jobs:
            job.result = CancelledError
        self._jobs = []

    def close(self):
        assert not self._jobs, "a job that still waits would swallow a buffer"
        for request in self.completed_requests + (self._arrived if self.started else []):
            request.release()
        self.is_open = self.started = self._cm.running = False

    def _frame_us(self):
        min_us = self.camera_controls["FrameDurationLimits"][0]
        # Left free, the rate sags in the light of an ordinary room.
        return max(min_us, min(self.in_force.get("FrameDurationLimits", (0, 83333))[1], 60_000))

    def _catch_up(self):
        while (due_s := self._last_s + self._frame_us() / 1e6) <= self.rig.clock.monotonic():
            self._last_s = due_s
            if due_s - self._heard_s < TIMEOUT_S and not self.rig.hung(due_s - self._started_s):
                self._heard_s = due_s
                if len(self._raw_s) < RAW_BUFFERS:
                    self._raw_s.append(due_s)
                # The image processor takes the oldest.
                while self._raw_s and self._processed_s <= due_s:
                    read_out_s = self._raw_s.popleft()
                    self._processed_s = max(self._processed_s, read_out_s) + 1 / self.rig.isp_fps
                    if self._queued:  # else it is lost
                        self._steer(due_s)
                        self._arrived.append(self._expose(read_out_s))
            if len(self._arrived) >= self.rig.batch:
                self.completed_requests += self._arrived
                self._arrived = []
                self._dispatch()

    def _steer(self, due_s):
        self._asked |= self._queued.popleft()
        turn = due_s - self._steered_s >= CONTROL_S
        self._steered_s = due_s if turn else self._steered_s
        self._lagging.append(dict(self._asked) if turn else {})
        self.in_force |= self._lagging.popleft()

    def _expose(self, due_s):
        self.lent += 1
        time_s, frame_us, given = due_s - self._started_s, self._frame_us(), self.in_force
        metadata = {"SensorTimestamp": round((due_s + self.rig.stamp_offset_s) * 1e9)}
        if self._modes:
            automatic = given.get("AwbEnable", "ColourGains" not in given)
            lines = min(given.get("ExposureTime", 8000), frame_us - 400) // 9
            metadata |= {
                "FrameDuration": frame_us,
                "ExposureTime": max(1, lines) * 9,
                "AnalogueGain": min(max(given.get("AnalogueGain", 2.0), 1.12), 16.0),
                "ColourGains": self.rig.colour_gains(time_s) if automatic else given["ColourGains"],
            }
        self.metadata = metadata
        return _Request(self, time_s, metadata)

    def _dispatch(self):
        while self._jobs and self.completed_requests:
            self._jobs.pop(0).result = self.completed_requests.pop(0)
        while len(self.completed_requests) > 1:
            self.completed_requests.pop(0).release()


def _misfit(mode, size, bits):
    """A mode that is too small costs eight times as much as one too large."""
    (width, height), mode_bits, _, _ = mode
    gaps = size[0] - width, size[1] - height, 1500 * (size[0] / size[1] - width / height)
    return sum(max(2 * gap, -gap / 4) for gap in gaps) + 500 * abs(bits - mode_bits)
