"""A UVC webcam behind ioctl. Numbers and offsets are those of linux/videodev2.h on 64 bits.

They are written out, not imported, so that a wrong structure in the product cannot cancel out.
"""

import errno
import mmap
import os
import struct

BUFFER_BYTES = 512 * mmap.PAGESIZE
MONOTONIC, DAMAGED = 0x2000, 0x40
AUTO_PRIORITY, POWER_LINE = 0x009A0903, 0x00980918
REQUESTS = {
    0x80685600: "querycap",
    0xC0405602: "enum_fmt",
    0xC02C564A: "enum_framesizes",
    0xC034564B: "enum_frameintervals",
    0xC0D05605: "s_fmt",
    0xC0CC5616: "s_parm",
    0xC0145608: "reqbufs",
    0xC0585609: "querybuf",
    0xC058560F: "qbuf",
    0xC0585611: "dqbuf",
    0x40045612: "streamon",
    0xC008561B: "g_ctrl",
    0xC008561C: "s_ctrl",
}


class FakeWebcam:
    """A webcam's modes and buffers. `path` is a plain file that can be mapped like the device."""

    def __init__(self, path):
        self.path = path
        path.touch()
        os.truncate(path, 4 * BUFFER_BYTES)
        self.modes = {b"YUYV": {(640, 480): [30, 15]}}
        self.device_caps = 0x04200001
        self.bus = b"usb-xhci-hcd.0-1"
        self.row_padding = 0
        self.controls = {AUTO_PRIORITY: 1}
        self.errors = {}  # a request's name, and the errno that it fails with
        self.when_idle = lambda: None
        self.chosen = self.fps = None
        self._streaming, self._sequence, self._empty, self._full = False, 0, [], []

    def expose(self, data, time_s, flags=MONOTONIC):
        """With no empty buffer the frame is lost, though it is counted."""
        if self._streaming and self._empty:
            index = self._empty.pop(0)
            with self.path.open("r+b") as file:
                file.seek(index * BUFFER_BYTES)
                file.write(data)
            self._full.append((index, len(data), flags, time_s, self._sequence))
        self._sequence += 1

    def ioctl(self, fd, request, argument):
        name = REQUESTS[request & 0xFFFFFFFF]
        if name in self.errors:
            raise OSError(self.errors[name], os.strerror(self.errors[name]))
        raw = memoryview(argument).cast("B")
        try:
            getattr(self, f"_{name}")(raw, *struct.unpack_from(f"{len(raw) // 4}I", raw))
        except LookupError:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL)) from None

    def _querycap(self, raw, *_):
        struct.pack_into("32s32s", raw, 16, b"Fake Cam", self.bus)
        struct.pack_into("2I", raw, 84, 0x84A00001, self.device_caps)

    def _enum_fmt(self, raw, index, *_):
        raw[44:48] = list(self.modes)[index]

    def _enum_framesizes(self, raw, index, *_):
        struct.pack_into("3I", raw, 8, 1, *list(self.modes[bytes(raw[4:8])])[index])

    def _enum_frameintervals(self, raw, index, code, width, height, *_):
        struct.pack_into("3I", raw, 16, 1, 1, self.modes[bytes(raw[4:8])][width, height][index])

    def _s_fmt(self, raw, kind, padding, width, height, *_):
        fourcc = bytes(raw[16:20])
        self.chosen, self.fps = (fourcc, width, height), self.modes[fourcc][width, height][-1]
        row_bytes = {b"YUYV": 2 * width, b"UYVY": 2 * width, b"MJPG": 0}.get(fourcc, width)
        struct.pack_into("I", raw, 24, row_bytes + self.row_padding)

    def _s_parm(self, raw, kind, capability, mode, numerator, denominator, *_):
        self.fps = denominator / numerator

    def _reqbufs(self, raw, count, *_):
        struct.pack_into("I", raw, 0, min(count, 4))

    def _querybuf(self, raw, index, *_):
        struct.pack_into("QI", raw, 64, index * BUFFER_BYTES, BUFFER_BYTES)

    def _qbuf(self, raw, index, *_):
        assert index not in self._empty
        self._empty.append(index)

    def _dqbuf(self, raw, *_):
        if not self._full:
            self.when_idle()
            raise OSError(errno.EAGAIN, os.strerror(errno.EAGAIN))
        index, size, flags, time_s, sequence = self._full.pop(0)
        struct.pack_into("4I", raw, 0, index, 1, size, flags)
        struct.pack_into("2q", raw, 24, *divmod(round(time_s * 1e6), 10**6))
        struct.pack_into("I", raw, 56, sequence)

    def _streamon(self, raw, kind):
        self._streaming = kind == 1

    def _g_ctrl(self, raw, control, value):
        struct.pack_into("i", raw, 4, self.controls[control])

    def _s_ctrl(self, raw, control, value):
        self.controls[control] += value - self.controls[control]  # unknown controls are refused
