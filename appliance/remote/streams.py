"""What a phone watches: a stream of JSON lines, and pictures that it asks for one by one.

A phone on poor Wi-Fi thus gets fewer pictures, and never old ones.
"""

import asyncio
import time
from contextlib import suppress

import msgspec
from aiohttp import web

from appliance.remote.display import Display
from appliance.remote.feed import Feed
from appliance.remote.guard import Guard, Refusal
from appliance.service.control.protocol import FrameView

MAX_WATCHING = 8
BEAT_S = 1.0  # something is sent this often, by which each end notices that the other has gone


class Streams:
    def __init__(self, feed: Feed, guard: Guard) -> None:
        self._feed, self._guard = feed, guard
        self._watching = 0
        self._packed: tuple[FrameView, asyncio.Future[bytes]] | None = None

    async def events(self, request: web.Request) -> web.StreamResponse:
        if self._watching >= MAX_WATCHING:
            raise Refusal(503, f"{MAX_WATCHING} pages are open, which is the limit. Close one.")
        response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
        self._watching += 1
        try:
            with suppress(ConnectionError):
                await response.prepare(request)
                await self._send_events(request, response)
        finally:
            self._watching -= 1
        return response

    async def picture(self, _request: web.Request) -> web.Response:
        if not (view := await self._feed.next_view()):
            return web.Response(status=204)
        if not self._packed or self._packed[0] is not view:
            self._packed = view, asyncio.ensure_future(asyncio.to_thread(_pack, view))
        return web.Response(body=await asyncio.shield(self._packed[1]))

    async def _send_events(self, request: web.Request, response: web.StreamResponse) -> None:
        display, sent_s = Display(), time.monotonic()
        with self._feed.subscribed() as inbox:
            while self._guard.phone(request):  # a revoked phone is cut off at once
                events = [event for news in await inbox.take() for event in display.events(news)]
                if events or time.monotonic() - sent_s > BEAT_S:
                    await response.write(msgspec.json.encode(dict(events)) + b"\n")
                    sent_s = time.monotonic()


def _pack(view: FrameView) -> bytes:
    # This loads OpenCV, which takes a slow board seconds, and memory that an idle server can save.
    from appliance.remote.picture import packed

    return packed(view)
