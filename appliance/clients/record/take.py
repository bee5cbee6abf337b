"""Records one take from the control socket. However it ends, what was recorded is kept."""

import math
import os
import queue
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from appliance.clients.record.audio import AudioTrack, open_track, repair_header
from appliance.errors import ThereminError
from appliance.media.output_kinds import TAKE
from appliance.media.overwrite import check_outputs
from appliance.service.control.client import Client
from appliance.service.control.protocol import FrameView, SoundChunk, Status, Update
from appliance.system.signals import StopFlag

if TYPE_CHECKING:
    from appliance.clients.record.video import VideoTrack

RESERVE_BYTES = 64_000_000  # the box needs room for its calibration and its log
MAX_WAITING = 1000  # messages queued for a slow disk; beyond this, pictures are dropped
OVERTIME_S = 1.0  # how long after its end a take of set length waits for missing sound
CHECK_EVERY_S = 1.0


class Take:
    """One recording: its WAV, its optional video, and how long it has run."""

    def __init__(self, wav: Path, video: Path | None, max_s: float, stereo: bool = False) -> None:
        self.wav, self.video, self.max_s, self._stereo = wav, video, max_s, stereo
        self.paths = [path for path in (wav, video) if path]
        self.track: AudioTrack | None = None
        self.video_track: VideoTrack | None = None
        self.length_s = 0.0  # of what is on the disk
        self._files = ExitStack()
        self._origin_s: float | None = None
        self._began_s: float | None = None
        self._checked_s = -math.inf
        self._stops: int | None = None  # the service's count as the take began

    def claim(self, force: bool) -> None:
        """Checks the outputs. They are written in place, and created only once there is data."""
        check_outputs([(path, TAKE) for path in self.paths], force)
        self._check_room()

    def run(self, client: Client, stop: StopFlag, show: Callable[[float], None]) -> str | None:
        """Records until told to stop. Returns the reason if it ends early."""
        try:
            with self._files:
                if self.video:
                    from appliance.clients.record.video import VideoTrack

                    self.video_track = self._files.enter_context(closing(VideoTrack(self.video)))
                name = str(self.wav.absolute()).encode(errors="backslashreplace").decode()
                replies = client.watch(math.inf if self.video else 0, True, take=name)
                for reply in _buffered(replies, stop):
                    if self._add(reply, show):
                        break
        except ThereminError as error:
            return str(error)
        except OSError as error:
            return f"Cannot write on: {error.strerror}. Make room, or record to another disk."
        finally:
            self._finish()
        if self.track and self.track.full and self.length_s < self.max_s - 1:
            return "A WAV holds no more. Start another take."
        return None

    def _add(self, reply: Update, show: Callable[[float], None]) -> bool:
        """Adds one message to the take, and returns whether the take is complete."""
        if isinstance(reply, Status):
            self._stops = reply.take_stops if self._stops is None else self._stops
            return reply.take_stops != self._stops or self._tick(reply.uptime_s, show)
        assert isinstance(reply, FrameView | SoundChunk)  # nothing else was asked for
        if self._origin_s is None:
            self._origin_s = reply.time_s
        at_s = reply.time_s - self._origin_s
        if isinstance(reply, FrameView):
            if self.video_track and 0 <= at_s < self.max_s:
                self.video_track.add(reply, at_s)
            return False
        if self.track is None:
            track = open_track(self.wav, reply.rate_hz, self.max_s, self._stereo)
            self.track = self._files.enter_context(track)
        if reply.rate_hz != self.track.rate_hz:
            raise ThereminError(f"The sound changed to {reply.rate_hz} Hz. Start another take.")
        self.track.add(reply, at_s)
        return self.track.full

    def _tick(self, now_s: float, show: Callable[[float], None]) -> bool:
        self._began_s = now_s if self._began_s is None else self._began_s
        if now_s - self._checked_s >= CHECK_EVERY_S:
            self._checked_s = now_s
            self._check_room()
            if self.track:
                repair_header(self.wav)
            show(now_s - self._began_s)
        if (over := now_s - self._began_s > self.max_s + OVERTIME_S) and self.track:
            self.track.skip(self.max_s)
        return over

    def _check_room(self) -> None:
        for path in self.paths:
            if shutil.disk_usage(path.parent).free < RESERVE_BYTES:
                raise ThereminError(
                    f"The disk of {path} has under {RESERVE_BYTES // 10**6} MB free. "
                    "Make room, or record to another disk."
                )

    def _finish(self) -> None:
        with suppress(OSError):  # the disk has gone
            self.length_s = repair_header(self.wav) / self.track.rate_hz if self.track else 0
            if self.track and not self.length_s:
                self.wav.unlink()
        for path in self.paths:  # the plug may be pulled as soon as we return
            with suppress(OSError), path.open("rb") as file:
                os.fsync(file.fileno())


def _buffered(replies: Iterator[Update], stop: StopFlag) -> Iterator[Update]:
    """Reads replies on a thread, since an SD card can stall and the service does not wait."""
    waiting: queue.Queue[Update | Exception] = queue.Queue(10 * MAX_WAITING)

    def read() -> None:
        try:
            for reply in replies:
                if stop.wanted:
                    return
                if not isinstance(reply, FrameView) or waiting.qsize() < MAX_WAITING:
                    waiting.put(reply)
        except (ThereminError, OSError) as error:
            waiting.put(error)

    threading.Thread(target=read, name="take", daemon=True).start()
    while not (stop.wanted and waiting.empty()):
        with suppress(queue.Empty):
            reply = waiting.get(timeout=0.1)
            if isinstance(reply, Exception):
                raise reply
            yield reply
