"""Every address that the server answers."""

import asyncio
from pathlib import Path
from typing import cast

from aiohttp import web
from msgspec import Struct

from appliance.remote import actions, forms
from appliance.remote.feed import Feed
from appliance.remote.guard import LARGEST_BODY_BYTES, PUBLIC, Guard, add_headers, as_json, body_of
from appliance.remote.pairing import PairingDesk
from appliance.remote.phones import PhoneBook
from appliance.remote.streams import Streams
from appliance.remote.takes import TakeShelf
from appliance.service.control.client import connected
from appliance.storage.paths import AppPaths

STATIC = Path(__file__).with_name("static")


class Revocation(Struct, forbid_unknown_fields=True):
    name: str


def application(where: AppPaths) -> web.Application:
    book, feed = PhoneBook(where.phones), Feed()
    guard = Guard(book)
    site, streams, shelf = _Site(book, guard), Streams(feed, guard), TakeShelf(where.takes)
    app = web.Application(middlewares=[guard.check], client_max_size=LARGEST_BODY_BYTES)
    app.on_response_prepare.append(add_headers)
    app.add_routes(
        [
            web.get("/", site.front, name=f"{PUBLIC}-front"),
            web.get(r"/{name:pair\.js|base\.css|icon\.svg}", site.public, name=f"{PUBLIC}-file"),
            web.post("/pair", PairingDesk(book, feed).pair, name=f"{PUBLIC}-pair"),
            web.static("/page", STATIC / "paired"),
            web.get("/api/form", site.form),
            web.get("/api/events", streams.events, allow_head=False),
            web.get("/api/picture", streams.picture),
            web.post("/api/do", site.do),
            web.get("/api/takes", shelf.listing),
            web.get("/api/takes/{name}/{kind:sound|video}", shelf.file),
            web.get("/api/takes/{name}/report", shelf.report),
            web.get("/api/doctor", site.doctor),
            web.get("/api/phones", site.phones),
            web.post("/api/revoke", site.revoke),
        ]
    )
    return app


class _Site:
    def __init__(self, book: PhoneBook, guard: Guard) -> None:
        self._book, self._guard = book, guard
        self._examination: asyncio.Future[list[dict[str, str]]] | None = None

    async def front(self, request: web.Request) -> web.Response:
        page = "paired/index.html" if self._guard.phone(request) else "public/pair.html"
        # Both have one address, so neither may pass as the other's unchanged copy.
        text = (STATIC / page).read_text("utf-8")
        return web.Response(text=text, content_type="text/html")

    async def public(self, request: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "public" / request.match_info["name"])

    async def form(self, _request: web.Request) -> web.Response:
        return as_json(forms.form())

    async def do(self, request: web.Request) -> web.Response:
        action: actions.Action = await body_of(request, cast(type, actions.Action))
        return as_json({"message": await asyncio.to_thread(actions.perform, action)})

    async def doctor(self, _request: web.Request) -> web.Response:
        """Phones that ask meanwhile share one examination, since it starts a process."""
        if not self._examination or self._examination.done():
            self._examination = asyncio.ensure_future(asyncio.to_thread(_findings))
        return as_json(await asyncio.shield(self._examination))

    async def phones(self, request: web.Request) -> web.Response:
        own = self._guard.phone(request)
        return as_json(
            [
                {"name": phone.name, "unix_s": phone.paired_unix_s, "own": phone == own}
                for phone in self._book.phones
            ]
        )

    async def revoke(self, request: web.Request) -> web.Response:
        name = (await body_of(request, Revocation)).name
        await asyncio.to_thread(self._book.revoke, name)
        return as_json({"message": f"{name} is no longer paired."})


def _findings() -> list[dict[str, str]]:
    from appliance.clients.doctor.checks import examine

    # With the instrument stopped this refuses. The doctor would open the devices and hold them.
    with connected() as client:
        source = actions.followed_source(client)
    return [
        {"severity": severity.name.lower(), "subject": subject, "message": message}
        for severity, subject, message in examine(source)
    ]
