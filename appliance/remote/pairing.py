"""Pairs a phone, by the secret in a QR code or by a press on the box."""

import asyncio
import math
import time

from aiohttp import web
from msgspec import Struct

from appliance.errors import ThereminError
from appliance.remote.feed import Feed
from appliance.remote.guard import COOKIE, Refusal, address_limit, as_json, body_of
from appliance.remote.phones import PhoneBook, checked_name
from appliance.service.control.protocol import Status

ATTEMPTS, ATTEMPT_EVERY_S = 5, 10  # from each address: at once, and from then on
PRESS_WITHIN_S = 30
# After two phones have waited for one press, the other could win the next by asking sooner.
CONTESTED_S = 120
CONTESTED = (
    "Another phone was waiting for the same press, so neither is paired. "
    "Use the QR code, or try again in two minutes."
)
COOKIE_S = 400 * 86_400  # the longest that browsers allow


class PairRequest(Struct, forbid_unknown_fields=True):
    name: str
    secret: str | None = None  # None waits for a press


class PairingDesk:
    """Answers the pairing screen."""

    def __init__(self, book: PhoneBook, feed: Feed) -> None:
        self._book, self._feed = book, feed
        self._limit = address_limit(ATTEMPTS, 1 / ATTEMPT_EVERY_S)
        self._waiting = 0
        self._contested_until_s = -math.inf

    async def pair(self, request: web.Request) -> web.Response:
        self._limit(request)
        asked = await body_of(request, PairRequest)
        name = checked_name(asked.name)
        if asked.secret is None:
            await self._press()
            key = await asyncio.to_thread(self._book.admit, name)
        else:
            key = await asyncio.to_thread(self._book.redeem, asked.secret, name)
        response = as_json({"message": "Paired."})
        response.set_cookie(COOKIE, key, max_age=COOKIE_S, httponly=True, samesite="Strict")
        return response

    async def _press(self) -> None:
        """Returns once the button is pressed while this phone alone is waiting."""
        self._refuse_if_contested()
        self._waiting += 1
        try:
            async with asyncio.timeout(PRESS_WITHIN_S):
                await self._next_press()
            if self._waiting > 1:
                self._contested_until_s = time.monotonic() + CONTESTED_S
        except TimeoutError:
            raise Refusal(403, "The button was not pressed in time. Try again.") from None
        finally:
            self._waiting -= 1
        self._refuse_if_contested()

    async def _next_press(self) -> None:
        before: Status | None = None
        with self._feed.subscribed() as inbox:
            while True:
                for news in await inbox.take():
                    if isinstance(news, ThereminError):
                        raise Refusal(503, "The theremin is not running, so no button works.")
                    if isinstance(news, Status):
                        if before and news.pair_presses > before.pair_presses:
                            return
                        before = news

    def _refuse_if_contested(self) -> None:
        if time.monotonic() < self._contested_until_s:
            raise Refusal(409, CONTESTED)
