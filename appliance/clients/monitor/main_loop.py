"""The monitor's loop, which draws the newest status whenever the terminal is ready for it."""

import os
import sys
import threading
import time

from appliance.clients.monitor.layout import page, picture_room_px
from appliance.clients.monitor.picture import PaintedView, Painter
from appliance.clients.monitor.screen import Screen
from appliance.clients.monitor.terminal import TerminalLink
from appliance.errors import ThereminError
from appliance.service.control.client import connected
from appliance.service.control.protocol import FrameView, Status
from appliance.service.control.views import unpack
from appliance.system.signals import StopFlag

VIEWS_HZ = 5
TICK_S = 0.03
RETRY_S = 0.5
SMALLEST_PICTURE_PX = 8


class ServiceFeed:
    """The newest status and picture. A thread reads them, so a slow terminal builds no backlog."""

    def __init__(self) -> None:
        self.status: Status | str = "Connecting."
        self.view: FrameView | None = None
        threading.Thread(target=self._follow, name="feed", daemon=True).start()

    def _follow(self) -> None:
        while True:
            try:
                with connected() as client:
                    for reply in client.watch(VIEWS_HZ):
                        if isinstance(reply, FrameView):
                            self.view = reply
                        elif isinstance(reply, Status):
                            # A picture from a camera that has gone would mislead.
                            self.status, self.view = reply, self.view if reply.camera else None
            except ThereminError as error:
                self.status, self.view = str(error), None
                time.sleep(RETRY_S)


def watch(link: TerminalLink, stop: StopFlag) -> None:
    feed, screen, painter = ServiceFeed(), Screen(), Painter()
    painted = shown = None
    drawn: PaintedView | None = None
    while not (stop.wanted or link.quit):
        link.listen(TICK_S)
        if not link.free:
            continue
        columns, rows = os.get_terminal_size(sys.stdout.fileno())
        size = columns or 80, rows or 24  # a serial console has no size
        status, view, room_px = feed.status, feed.view, picture_room_px(*size)
        if (view, size) != painted:
            fits = min(room_px) >= SMALLEST_PICTURE_PX
            drawn = painter.draw(unpack(view), *room_px) if view and fits else None
            painted = view, size
        if (status, painted) != shown:
            canvas, shown = page(*size, status, drawn), (status, painted)
        if update := screen.changes(canvas, link.room_bytes):
            link.send(update)
