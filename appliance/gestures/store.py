"""The file of taught gestures. The owner's commands write it, and the service only reads it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from appliance.errors import ThereminError, os_errors
from appliance.gestures.features.examples import Example, Taught
from appliance.settings.schema.gesture_names import NAME_RULE, folded, is_name
from appliance.storage.atomic import write_lock
from appliance.storage.versioned_json import read_stored, write_stored

MAX_GESTURES = 250
MAX_EXAMPLES = 4000  # which keeps the file under `versioned_json.LARGEST_BYTES`


def read_store(path: Path) -> Taught:
    """A missing or empty file is an empty store."""
    if not os.path.lexists(path) or (os.path.isfile(path) and not os.path.getsize(path)):
        return {}
    return read_gestures(path, "Put a copy in its place, or delete it and teach again.")


def read_gestures(path: Path, hint: str) -> Taught:
    if os.path.exists(path) and not path.is_file():
        raise ThereminError(f"{path} is a folder, a device or a pipe. Name a file of gestures.")
    taught: Taught = {}
    for name, examples in read_stored(path, Taught, hint).items():
        if not examples:
            raise ThereminError(f"{path} is damaged at the gesture {name[:40]!r}. {hint}")
        try:
            add(taught, checked_name(name), examples)
        except ThereminError as error:
            raise ThereminError(f"{path}: {error}") from None
    return taught


@contextmanager
def changing(path: Path) -> Iterator[Taught]:
    """Yields the store under a lock, and saves it as the block leaves it."""
    with ExitStack() as stack:
        with os_errors(f"Cannot write {path}", "Name another with --store."):
            stack.enter_context(write_lock(path))
        taught = read_store(path)
        yield taught
        write_stored(path, taught)


def checked_name(name: str) -> str:
    if not is_name(name := name.strip()):
        raise ThereminError(f"{name[:60]!r} cannot name a gesture. Use {NAME_RULE}.")
    return name


def spelling(taught: Taught, name: str) -> str | None:
    """The name as it was spelt when first taught, or None if it was not."""
    return next((known for known in taught if folded(known) == folded(name)), None)


def add(taught: Taught, name: str, examples: Iterable[Example]) -> int:
    """Returns how many of the examples were new."""
    name = spelling(taught, name) or name.strip()
    old = taught.get(name, [])
    taught[name] = list(dict.fromkeys([*old, *examples]))
    if len(taught) > MAX_GESTURES or sum(map(len, taught.values())) > MAX_EXAMPLES:
        raise ThereminError(
            f"A store holds at most {MAX_GESTURES} gestures and {MAX_EXAMPLES} examples, and "
            f"{name!r} would pass that. Forget some, or use fewer."
        )
    return len(taught[name]) - len(old)


def reassign(taught: Taught, name: str, example: Example) -> None:
    """Moves the example to this name, from any other that has it."""
    for other in [known for known in taught if example in taught[known]]:
        taught[other].remove(example)
        if not taught[other]:
            del taught[other]
    add(taught, name, [example])
