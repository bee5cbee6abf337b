"""Two ways to be a phone on loopback: a real browser, and plain HTTP."""

import json
import shutil
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from typing import TYPE_CHECKING, Any, NamedTuple

from appliance.errors import ThereminError
from appliance.remote.phones import PhoneBook
from appliance.remote.reach import LOOPBACK
from appliance.storage.paths import app_paths

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

TIMEOUT_S = 30


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def chromium() -> Iterator["Browser"]:
    """The system's own, which can reach nothing but loopback."""
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium")):
        raise ThereminError("No Chromium. Install Debian's chromium.")
    only_loopback = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}"
    with (
        sync_playwright() as driver,
        closing(driver.chromium.launch(executable_path=program, args=[only_loopback])) as browser,
    ):
        yield browser


def phone_page(browser: "Browser") -> "Page":
    page = browser.new_page(viewport={"width": 360, "height": 720}, is_mobile=True, has_touch=True)
    page.set_default_timeout(1000 * TIMEOUT_S)
    return page


def new_secret() -> str:
    return PhoneBook(app_paths().phones).offer()


class Reply(NamedTuple):
    status: int
    body: bytes
    headers: dict[str, str]

    def json(self) -> Any:
        return json.loads(self.body)


class PlainPhone:
    """Sends what the page would. A header that is given as None is left out."""

    def __init__(self, port: int) -> None:
        self.port, self.cookie = port, ""

    def pair(self, secret: str | None, name: str = "plain") -> Reply:
        reply = self.ask("/pair", {"name": name, "secret": secret})
        self.cookie = reply.headers.get("Set-Cookie", self.cookie).partition(";")[0]
        return reply

    def do(self, kind: str, **fields: object) -> Reply:
        return self.ask("/api/do", {"type": kind, **fields})

    def ask(self, path: str, body: object = None, **headers: str | None) -> Reply:
        with self.opened(path, body, **headers) as response:
            return Reply(response.status, response.read(), dict(response.headers))

    @contextmanager
    def opened(
        self, path: str, body: object = None, **headers: str | None
    ) -> Iterator[HTTPResponse]:
        usual = {"Cookie": self.cookie, "Origin": f"http://{LOOPBACK}:{self.port}"}
        sent = {name: value for name, value in (usual | headers).items() if value}
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with closing(HTTPConnection(LOOPBACK, self.port, timeout=TIMEOUT_S)) as connection:
            connection.request("GET" if body is None else "POST", path, content, sent)
            with connection.getresponse() as response:
                yield response

    @contextmanager
    def stalled(self) -> Iterator[None]:
        """Asks for the events and for many pictures, and reads none of them."""
        with socket.socket() as events, socket.socket() as pictures:
            for connection, path, count in (events, "events", 1), (pictures, "picture", 100):
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
                connection.connect((LOOPBACK, self.port))
                head = f"GET /api/{path} HTTP/1.1\r\nHost: {LOOPBACK}\r\nCookie: {self.cookie}\r\n"
                connection.sendall(f"{head}\r\n".encode() * count)
            yield

    @property
    def reachable(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.port)) == 0
