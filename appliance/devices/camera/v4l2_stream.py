"""V4L2 streaming through mapped buffers, keeping only the newest frame."""

import mmap
import select
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from ctypes import c_int
from fcntl import ioctl
from time import monotonic
from typing import Any, NamedTuple

import videodev2 as v4l2

from appliance.devices.camera.v4l2_modes import CAPTURE

BUFFERS = 4


class RawFrame(NamedTuple):
    data: bytes
    sequence: int  # the driver also counts the frames that it lost
    time_s: float
    received_s: float


class V4l2Stream:
    """The mapped buffers of a camera that is streaming."""

    def __init__(self, fd: int, maps: list[mmap.mmap]) -> None:
        self._fd = fd
        self._maps = maps

    def newest(self, timeout_s: float) -> RawFrame | None:
        """The newest undamaged frame, or None if no fresh one came in time."""
        select.select([self._fd], [], [], timeout_s)
        filled: list[Any] = []
        with suppress(BlockingIOError):
            while len(filled) < len(self._maps):
                buffer = _buffer()
                ioctl(self._fd, v4l2.VIDIOC_DQBUF, buffer)
                filled.append(buffer)
        received_s = monotonic()
        whole = [b for b in filled if b.bytesused and not b.flags & v4l2.V4L2_BUF_FLAG_ERROR]
        # With every buffer full the driver discards new frames, so these may be any age.
        overflowed = len(filled) == len(self._maps) > 1
        raw = self._copy(whole[-1], received_s) if whole and not overflowed else None
        for buffer in filled:
            ioctl(self._fd, v4l2.VIDIOC_QBUF, _buffer(buffer.index))
        return raw

    def _copy(self, buffer: Any, received_s: float) -> RawFrame:
        time_s = buffer.timestamp.tv_sec + buffer.timestamp.tv_usec / 1e6
        clock = buffer.flags & v4l2.V4L2_BUF_FLAG_TIMESTAMP_MASK
        # uvcvideo can be switched to the wall clock, and still flags its stamps as monotonic.
        if clock != v4l2.V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC or not 0 <= received_s - time_s < 1:
            time_s = received_s
        data = self._maps[buffer.index][: buffer.bytesused]
        return RawFrame(data, buffer.sequence, time_s, received_s)


@contextmanager
def streaming(fd: int) -> Iterator[V4l2Stream]:
    """`fd` must be non-blocking. Closing it, once the maps are gone, stops the stream."""
    request = v4l2.v4l2_requestbuffers(count=BUFFERS, type=CAPTURE, memory=v4l2.V4L2_MEMORY_MMAP)
    ioctl(fd, v4l2.VIDIOC_REQBUFS, request)
    with ExitStack() as stack:
        maps = []
        for index in range(request.count):
            buffer = _buffer(index)
            ioctl(fd, v4l2.VIDIOC_QUERYBUF, buffer)
            maps.append(stack.enter_context(mmap.mmap(fd, buffer.length, offset=buffer.m.offset)))
            ioctl(fd, v4l2.VIDIOC_QBUF, buffer)
        ioctl(fd, v4l2.VIDIOC_STREAMON, c_int(CAPTURE))
        yield V4l2Stream(fd, maps)


def _buffer(index: int = 0) -> Any:
    return v4l2.v4l2_buffer(index=index, type=CAPTURE, memory=v4l2.V4L2_MEMORY_MMAP)
