"""Who may use the page, and for what, over plain HTTP to the real server."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import cv2
import numpy as np
import pytest

from appliance.commands import PairPhone
from appliance.errors import ThereminError
from appliance.remote import guard, pairing, phones, streams
from appliance.remote.routes import STATIC
from appliance.service.control.client import connected
from appliance.storage.paths import app_paths
from tests.support.processes import TIMEOUT_S, until
from tools.bench.phone.clients import new_secret

READS = "form events picture takes takes/a/sound takes/a/report doctor phones".split()  # noqa: SIM905


def test_a_stranger_gets_the_pairing_screen_and_nothing_else(site):
    stranger = site.start().stranger()
    front = stranger.ask("/")
    assert front.body == (STATIC / "public/pair.html").read_bytes()
    assert "default-src 'self'" in front.headers["Content-Security-Policy"]
    files = [f"/page/{path.name}" for path in (STATIC / "paired").iterdir()]
    for stranger.cookie in "", f"{guard.COOKIE}=guess", f"{guard.COOKIE}=\xff":
        for path in *files, *(f"/api/{it}" for it in READS), "/pair.js/../page/main.js", "/nothing":
            assert stranger.ask(path).status == 401, path
        assert stranger.do("Mute").status == 401
        assert stranger.ask("/api/revoke", {"name": "a"}).status == 401

    secret = site.printed_secret()
    assert "HttpOnly" in (phone := site.stranger()).pair(secret).headers["Set-Cookie"]
    assert all(phone.ask(path).status == 200 for path in files)
    stored = app_paths().phones.read_text()
    assert secret not in stored and phone.cookie.split("=")[1] not in stored
    assert "used" in stranger.pair(secret).json()["message"]

    guesses = [stranger.pair(f"guess {n}").status for n in range(2 * pairing.ATTEMPTS)]
    assert (set(guesses), guesses[-1]) == ({400, 429}, 429)
    assert phone.ask("/api/phones").status == 200


def test_a_paired_phone_is_held_to_its_site_and_its_sizes(site):
    phone, mute = site.start().paired(), {"type": "Mute"}
    before = app_paths().config.read_bytes()
    for host in "localhost", f"[::1]:{site.port}", f"{socket.gethostname().split('.')[0]}.local:1":
        assert phone.ask("/api/phones", Host=host, Origin=None).status == 200
    for host in "other.example", "localhost.other.example", "127.0.0.1.other.example:8440":
        assert phone.ask("/", Host=host, Origin=f"http://{host}").status == 421
    for origin in "http://other.example", "http://127.0.0.1:1", "null":
        assert phone.ask("/api/picture", Origin=origin).status == 403
        assert phone.ask("/api/do", mute, Origin=origin).status == 403
    assert phone.ask("/api/do", mute, Origin=None).status == 403
    assert phone.ask("/api/do", b" " * (guard.LARGEST_BODY_BYTES + 1)).status == 413
    for body in (
        b"\xff",
        b"[" * 5000,
        {"type": "SendMidi", "message": "sFB/"},
        {"type": "SendOsc", "path": "/a"},
        {"type": "ShutDown"},
        {"type": "PairPhone"},
        {"type": "PlayBacking", "file": "a.wav"},
        {"type": "SwitchBacking", "on": True, "file": "a.wav"},
    ):
        assert "may not ask" in phone.ask("/api/do", body).json()["message"]
    for path in "/page/../../routes.py", "/page/%2e%2e/%2e%2e/routes.py", "/api/takes/..%2fa/sound":
        assert phone.ask(path).status in (400, 403, 404)
    assert "not running" in phone.ask("/api/doctor").json()["message"]
    assert app_paths().config.read_bytes() == before


def test_pages_and_connections_are_limited_and_their_places_come_back(site):
    phone = site.start().paired()
    with ExitStack() as stack:
        pages = [phone.opened("/api/events") for _ in range(streams.MAX_WATCHING + 1)]
        statuses = [stack.enter_context(page).status for page in pages]
        assert statuses == [200] * streams.MAX_WATCHING + [503]
        for _ in range(guard.MAX_CONNECTIONS_EACH):
            stack.enter_context(socket.create_connection(("127.0.0.1", site.port)))
        with pytest.raises(ConnectionError):
            phone.ask("/")

    def watches():
        with suppress(ConnectionError), phone.opened("/api/events") as events:
            return b"not running" in events.readline()

    until(watches)


def test_a_press_pairs_one_waiting_phone_and_neither_of_two(site, box):
    def pressed_for(*waiting):
        with ThreadPoolExecutor() as pool, connected() as client:
            asked = [pool.submit(phone.pair, None) for phone in waiting]
            time.sleep(1)  # nothing tells when a phone has begun to wait
            assert not any(each.done() for each in asked)
            until(lambda: client.ask(PairPhone()) and all(each.done() for each in asked), 0.2)
        return [each.result().status for each in asked]

    box.write_settings(site.settings)
    phone, other = site.start().stranger(), site.stranger()
    box.start()
    assert pressed_for(phone) == [200]
    assert pressed_for(other, site.stranger()) == [409, 409]
    assert other.pair(None).status == 409
    assert [each["name"] for each in phone.ask("/api/phones").json()] == ["plain"]


def test_the_port_is_open_only_while_the_page_is_on(site, theremin, monkeypatch):
    assert site.start("remote", "serve").process.wait(TIMEOUT_S) == 0
    assert theremin("remote", "on").status == 0
    assert site.start("remote", "serve").stranger().ask("/").status == 200
    assert "Cannot listen" in theremin("remote").err

    monkeypatch.setattr("appliance.cli.remote.BOX", app_paths())
    address, *rows, _, link = theremin("remote", "on").out.splitlines()
    assert f".local:{site.port}/" in address
    halves = [[mark in lit for mark in row] for row in rows for lit in ("█▀", "█▄")]
    screen = np.kron(np.uint8(halves) * 255, np.ones((6, 6), np.uint8))
    assert cv2.QRCodeDetector().detectAndDecode(screen)[0] == link
    assert site.stranger().pair(link.partition("#pair=")[2]).status == 200

    assert theremin("remote", "off").status == 0
    assert "is off" in theremin("remote", "pair").err
    assert site.process.wait(TIMEOUT_S) == 0
    assert not site.stranger().reachable


def test_a_secret_expires_and_names_stay_apart(monkeypatch, theremin, refusal):
    book, old = phones.PhoneBook(app_paths().phones), new_secret()
    now_s = time.time()
    monkeypatch.setattr(time, "time", lambda: now_s + phones.OFFER_S + 1)
    with pytest.raises(ThereminError, match="too old"):
        book.redeem(old, "late")
    with pytest.raises(ThereminError, match="printable"):
        book.redeem(secret := new_secret(), "\x1b[2J")
    keys = book.redeem(secret, "My phone"), book.admit("my  PHONE")
    assert [book.holder_of(key).name for key in keys] == ["My phone", "my PHONE 2"]
    assert "No phone is called" in refusal("remote", "revoke", "nobody")
    assert theremin("remote", "revoke", "my", "phone").status == 0
    assert theremin("remote", "phones").out.startswith("my PHONE 2\t")
    assert book.holder_of(keys[0]) is None


def test_a_damaged_list_admits_nobody_and_is_kept(site, theremin):
    phone = site.start().paired()
    app_paths().phones.write_text("{")
    assert phone.ask("/api/phones").status == 401
    assert "revoke --all" in theremin("remote", "pair").err
    assert theremin("remote", "revoke", "--all").status == 0
    assert app_paths().phones.with_suffix(".unreadable").read_text() == "{"
    assert site.paired().ask("/api/phones").status == 200
