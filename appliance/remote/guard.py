"""What every connection and request must pass. A route is for paired phones unless it is public."""

import asyncio
import ipaddress
import socket
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import lru_cache
from typing import TypeVar, cast

import msgspec
from aiohttp import web

from appliance.errors import ThereminError
from appliance.remote.phones import Phone, PhoneBook
from appliance.remote.reach import local_name
from appliance.system.rate_limit import RateLimiter

Body = TypeVar("Body")
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

COOKIE = "theremin-phone"
PUBLIC = "public"  # the names of the routes that a stranger may use begin with this
LARGEST_BODY_BYTES = 16_384
MAX_CONNECTIONS, MAX_CONNECTIONS_EACH = 96, 24  # a browser opens up to 6
REQUESTS_PER_S = 100  # from each address
STALL_S = 10  # for a body to arrive, and for what was sent to be taken
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    "Server": "theremin",
}


class Refusal(ThereminError):
    """A refusal whose HTTP status is other than 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Doorway(asyncio.Protocol):
    """Hands a new connection to the server, unless there are too many."""

    def __init__(self, server: web.Server) -> None:
        self._server = server

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        peers = [_peer(each.transport) for each in self._server.connections if each.transport]
        if len(peers) >= MAX_CONNECTIONS or peers.count(_peer(transport)) >= MAX_CONNECTIONS_EACH:
            cast(asyncio.Transport, transport).abort()
            return
        # The kernel then drops a phone that has stalled, or has left the Wi-Fi without a word.
        connection = transport.get_extra_info("socket")
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * STALL_S)
        transport.set_protocol(handler := self._server())
        handler.connection_made(transport)


class Guard:
    """Checks each request's rate, Host, Origin and key, and words each refusal as JSON."""

    def __init__(self, book: PhoneBook) -> None:
        self._book, self._limit = book, address_limit(2 * REQUESTS_PER_S, REQUESTS_PER_S)

    def phone(self, request: web.Request) -> Phone | None:
        with suppress(ThereminError):  # a damaged file admits nobody, and pairing says why
            return self._book.holder_of(request.cookies.get(COOKIE, ""))
        return None

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            self._limit(request)
            if not _is_own_name(request.headers.get("Host", "")):
                raise Refusal(421, f"Open this page by its address, or as {local_name()}.")
            # Browsers leave Origin out only when they fetch something from the page's own site.
            own = f"http://{request.host}"
            if request.headers.get("Origin", own if request.method == "GET" else None) != own:
                raise Refusal(403, "Another site may not use this page.")
            public = (request.match_info.route.name or "").startswith(PUBLIC)
            if not (public or self.phone(request)):
                raise Refusal(401, "This phone is not paired.")
            return await handler(request)
        except ThereminError as error:
            return as_json({"message": str(error)}, getattr(error, "status", 400))


def address_limit(burst: int, per_s: float) -> Callable[[web.Request], None]:
    """Makes a check that refuses an address which asks too often."""
    limiter_of = lru_cache(1024)(lambda _address: RateLimiter(burst, per_s))

    def check(request: web.Request) -> None:
        if not limiter_of(request.remote).take(time.monotonic()):
            raise Refusal(429, "That was too many tries. Wait a moment, and try again.")

    return check


async def add_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


async def body_of(request: web.Request, kind: type[Body]) -> Body:
    try:
        async with asyncio.timeout(STALL_S):
            return msgspec.json.decode(await request.read(), type=kind)
    except TimeoutError:
        raise Refusal(408, "The request did not arrive whole. Try again.") from None
    except web.HTTPRequestEntityTooLarge:
        raise Refusal(413, f"A request may hold {LARGEST_BODY_BYTES} bytes.") from None
    except (ValueError, RecursionError) as error:
        raise ThereminError(f"The page may not ask for that: {error}. Reload it.") from None


def as_json(content: object, status: int = 200) -> web.Response:
    body = msgspec.json.encode(content)
    return web.Response(body=body, status=status, content_type="application/json")


def _is_own_name(host: str) -> bool:
    """Another site can point its name at the box, but cannot make a browser send one of these."""
    name, colon, port = host.lower().rpartition(":")
    if not (colon and port.isdecimal()):
        name = host.lower()
    with suppress(ValueError):
        return bool(ipaddress.ip_address(name.removeprefix("[").removesuffix("]")))
    return name in ("localhost", local_name(), local_name().removesuffix(".local"))


def _peer(transport: asyncio.BaseTransport) -> str:
    return (transport.get_extra_info("peername") or ("",))[0]
