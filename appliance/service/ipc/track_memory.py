"""The memory that holds a backing track. The kernel gives it only as a track fills it.

The audio process maps it once, and so never opens a file or frees a track between two periods.
"""

import io
import mmap
import os
from contextlib import suppress

import numpy as np

from appliance.sound.accompaniment.backing import NO_FRAMES, Frames

MAX_FRAMES, FRAME_BYTES = 15 * 60 * 48_000, 4


def new_track_memory() -> io.FileIO:
    memory = io.FileIO(os.memfd_create("backing"), "r+")
    with suppress(OSError):  # under `ulimit -f` there is no room for a track, and the rest plays
        memory.truncate(MAX_FRAMES * FRAME_BYTES)
    return memory


def room_frames(memory: io.FileIO) -> int:
    return os.fstat(memory.fileno()).st_size // FRAME_BYTES


def mapped(memory: io.FileIO) -> Frames:
    if not room_frames(memory):
        return NO_FRAMES
    pages = mmap.mmap(memory.fileno(), 0, access=mmap.ACCESS_READ)
    return np.frombuffer(pages, np.int16).reshape(-1, 2)
