"""Packs frames for the clients that watch, on a thread that gives way to the tracker."""

import logging
import math
from concurrent.futures import Future, ThreadPoolExecutor

from appliance.service.control.protocol import FrameView
from appliance.service.control.views import ViewContent, pack
from appliance.service.ipc.channel import Channel
from appliance.vision.scheduler import yield_to_tracking

log = logging.getLogger(__name__)


class ViewTap:
    """Encodes one frame at a time, so a slow board skips frames and queues none."""

    def __init__(self, channel: Channel[FrameView]) -> None:
        self._channel = channel
        self._worker = ThreadPoolExecutor(1, "views", yield_to_tracking)
        self._job: Future[None] | None = None
        self._due_s = -math.inf

    def offer(self, viewed: ViewContent, rate_hz: float) -> None:
        time_s = viewed.moment.frame.time_s
        if time_s < self._due_s or (self._job and not self._job.done()):
            return
        if self._job and (error := self._job.exception()):
            log.error("A picture could not be sent:", exc_info=error)
        self._due_s = max(self._due_s, time_s - 0.5 / rate_hz) + 1 / rate_hz
        self._job = self._worker.submit(lambda: self._channel.send(pack(viewed)))

    def close(self) -> None:
        self._worker.shutdown()
