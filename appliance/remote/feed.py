"""One watch on the control socket, shared by every phone, and open only while one is looking."""

import asyncio
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from appliance.errors import ThereminError
from appliance.service.control.client import connected
from appliance.service.control.protocol import FrameView, Update

VIEWS_HZ = 10
VIEWS_LINGER_S = 2.0  # pictures stop this long after the last request for one
RETRY_S = 0.5
News = Update | ThereminError


class Inbox:
    """The newest news of each kind for one reader, so that a slow one builds no backlog."""

    def __init__(self) -> None:
        self._newest: dict[type, News] = {}
        self._filled = asyncio.Event()

    def put(self, news: News) -> None:
        self._newest.pop(type(news), None)  # the order of arrival is kept
        self._newest[type(news)] = news
        self._filled.set()

    async def take(self) -> list[News]:
        await self._filled.wait()
        self._filled.clear()
        taken, self._newest = list(self._newest.values()), {}
        return taken


class Feed:
    """A thread reads the socket, since the client blocks. The inboxes belong to the event loop."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._inboxes: set[Inbox] = set()
        self._wanted = threading.Event()
        self._views_until_s = -math.inf
        threading.Thread(target=self._follow, name="feed", daemon=True).start()

    @contextmanager
    def subscribed(self) -> Iterator[Inbox]:
        self._inboxes.add(inbox := Inbox())
        self._wanted.set()
        try:
            yield inbox
        finally:
            self._inboxes.remove(inbox)
            if not self._inboxes:
                self._wanted.clear()

    async def next_view(self) -> FrameView | None:
        """None if no picture comes soon."""
        self._views_until_s = until_s = time.monotonic() + VIEWS_LINGER_S
        with self.subscribed() as inbox:
            while time.monotonic() < until_s:
                for news in await inbox.take():
                    if isinstance(news, FrameView):
                        return news
        return None

    @property
    def _views_hz(self) -> float:
        return VIEWS_HZ if time.monotonic() < self._views_until_s else 0

    def _follow(self) -> None:
        while self._wanted.wait():
            try:
                with connected() as client:
                    views_hz = self._views_hz
                    for update in client.watch(views_hz, readings=True, settings=True):
                        self._pass_on(update)
                        if not self._wanted.is_set() or self._views_hz != views_hz:
                            break
            except ThereminError as error:
                self._pass_on(error)
                time.sleep(RETRY_S)

    def _pass_on(self, news: News) -> None:
        with suppress(RuntimeError):  # the loop has closed, as the server ends
            self._loop.call_soon_threadsafe(self._deliver, news)

    def _deliver(self, news: News) -> None:
        for inbox in self._inboxes:
            inbox.put(news)
