"""The paired phones, and the single-use secrets that pair one. The file holds only hashes."""

import hashlib
import itertools
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from appliance.errors import ThereminError, os_errors
from appliance.settings.file.names import LONGEST_NAME, brief
from appliance.storage.atomic import FileStamp, stamp, write_lock
from appliance.storage.versioned_json import read_stored, replace_stored, write_stored

MAX_PHONES, MAX_OFFERS = 20, 5
OFFER_S = 600
_DAMAGED = "Run `theremin remote revoke --all`, and pair again."


class Phone(Struct, frozen=True):
    name: str
    key_sha256: str
    paired_unix_s: float


class Offer(Struct, frozen=True):
    secret_sha256: str
    made_unix_s: float


class Pairings(Struct):
    """The field names are a stored format."""

    phones: list[Phone] = []
    offers: list[Offer] = []


class PhoneBook:
    """One file, shared by the server and the commands. Each sees the other's changes at once."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._known: tuple[FileStamp | None, list[Phone]] = None, []

    @property
    def phones(self) -> list[Phone]:
        if (now := stamp(self._path)) != self._known[0]:
            self._known = now, self._read().phones
        return self._known[1]

    def holder_of(self, key: str) -> Phone | None:
        # A plain comparison is safe, since its timing could give away only a hash.
        hashed = _hashed(key)
        return next((phone for phone in self.phones if phone.key_sha256 == hashed), None)

    def offer(self) -> str:
        """Makes a secret that pairs one phone, within `OFFER_S`."""
        secret = secrets.token_urlsafe(16)
        with self._editing() as stored:
            stored.offers = [*stored.offers, Offer(_hashed(secret), time.time())][-MAX_OFFERS:]
        return secret

    def redeem(self, secret: str, name: str) -> str:
        """Pairs the phone that shows an offered secret, and returns its key."""
        with self._editing() as stored:
            for offer in stored.offers:
                # A Pi's clock can jump either way.
                fresh = 0 <= time.time() - offer.made_unix_s <= OFFER_S
                if fresh and offer.secret_sha256 == _hashed(secret):
                    stored.offers.remove(offer)
                    return _add(stored, name)
            raise ThereminError(
                "This code is used or too old. Run `theremin remote pair` for a new one."
            )

    def admit(self, name: str) -> str:
        """Pairs a phone for which the box's button was pressed, and returns its key."""
        with self._editing() as stored:
            return _add(stored, name)

    def revoke(self, name: str) -> None:
        with self._editing() as stored:
            kept = [each for each in stored.phones if each.name.casefold() != name.casefold()]
            if kept == stored.phones:
                raise ThereminError(
                    f"No phone is called {brief(name)!r}. `theremin remote phones` lists them."
                )
            stored.phones = kept

    def revoke_all(self) -> None:
        with self._locked():
            replace_stored(self._path, Pairings, Pairings())

    def _read(self) -> Pairings:
        return read_stored(self._path, Pairings, _DAMAGED) if stamp(self._path) else Pairings()

    @contextmanager
    def _editing(self) -> Iterator[Pairings]:
        with self._locked():
            stored = self._read()
            yield stored
            write_stored(self._path, stored)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        hint = "Check that its folder is yours to write."
        with os_errors(f"Cannot write {self._path}", hint), write_lock(self._path):
            yield


def checked_name(name: str) -> str:
    if not (0 < len(name := " ".join(name.split())) <= LONGEST_NAME and name.isprintable()):
        raise ThereminError(f"Give the phone a name of 1 to {LONGEST_NAME} printable characters.")
    return name


def _add(stored: Pairings, name: str) -> str:
    if len(stored.phones) >= MAX_PHONES:
        raise ThereminError(f"{MAX_PHONES} phones are paired, which is the limit. Revoke one.")
    name, taken = checked_name(name), {phone.name.casefold() for phone in stored.phones}
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    name, key = next(n for n in names if n.casefold() not in taken), secrets.token_urlsafe(32)
    stored.phones.append(Phone(name, _hashed(key), time.time()))
    return key


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
