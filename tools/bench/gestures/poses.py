"""Poses in real photos, through the `theremin gestures` commands."""

import io
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import cv2

from appliance.cli.main import run
from appliance.media.pictures import read_picture
from tools.bench.gestures.cast import digits
from tools.train.data import sources

TEACHERS = 20
# What a built-in pose should make of each photo.
DIGIT_NAMES = {"1": "one", "2": "two", "6": "three", "4": "four", "5": "open"}
FIST_LETTERS = "AEMNS"


def command(store: Path, *arguments: object) -> str | None:
    """What it prints, or None if it refuses."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()):
        status = run(["gestures", *map(str, arguments), "--store", str(store)])
    return None if status else out.getvalue()


def teach(store: Path, paths: Iterable[Path], label: Callable[[Path], str]) -> str:
    """A file that is refused is left out, as the refusal advises."""
    lessons: dict[str, list[Path]] = {}
    for path in paths:
        lessons.setdefault(label(path), []).append(path)
    refused, started_s = 0, time.process_time()
    for name, files in lessons.items():
        if command(store, "teach", name, *files) is None:
            refused += sum(command(store, "teach", name, file) is None for file in files)
    each_s = (time.process_time() - started_s) / len(lessons)
    return f"{sum(map(len, lessons.values()))} files, {refused} refused, {each_s:.1f} s a name"


def recognise(store: Path, paths: list[Path]) -> list[str]:
    return [
        line.split("\t")[1] for line in (command(store, "recognise", *paths) or "").splitlines()
    ]


def score(store: Path, paths: list[Path], label: Callable[[Path], str]) -> str:
    tally = Counter(
        "right" if name == label(path) else "unknown" if name == "unknown" else "wrong"
        for path, name in zip(paths, recognise(store, paths), strict=True)
    )
    shares = [f"{tally[kind] / len(paths):.1%} {kind}" for kind in ("right", "unknown", "wrong")]
    return f"{len(paths)} tried: {', '.join(shares)}"


def unknown_share(store: Path, paths: list[Path]) -> str:
    share = recognise(store, paths).count("unknown") / len(paths)
    return f"{len(paths)} tried: {share:.1%} unknown"


def digit(path: Path) -> str:
    return path.name[6]


def letter(path: Path) -> str:
    return path.name[4]


def measure(data: Path, scratch: Path) -> Iterator[str]:
    people = digits(data)
    tried = [path for own in people.values() for path in own if sources.is_set_aside(path)]
    others = [own for own in people.values() if not sources.is_set_aside(own[0])]
    yield f"Digits, tried on {len(people) - len(others)} people"
    spread = others[:: len(others) // TEACHERS][:TEACHERS]
    for name, teachers in (("first", others[:TEACHERS]), ("spread", spread)):
        store, taught = scratch / f"{name}.json", [path for own in teachers for path in own]
        yield f"  taught by {TEACHERS} people, {name}: {teach(store, taught, digit)}"
        yield f"    {score(store, tried, digit)}"
    mirrored = [scratch / f"{path.stem}.png" for path in tried[::3]]
    for path, mirror in zip(tried[::3], mirrored, strict=True):
        cv2.imwrite(str(mirror), cv2.flip(read_picture(path), 1))
    yield f"    mirrored, as the other hand: {score(store, mirrored, digit)}"
    empty = [*filter(sources.is_set_aside, sources.pictures(data, *sources.ROOMS, *sources.FACES))]
    yield f"    faces and rooms: {unknown_share(store, empty[::2])}"
    letters = sources.pictures(data, "asl_lee")
    no_digit = [path for path in letters if letter(path) in "BCGHLPQY"][::2]
    yield f"    letters that are no digit: {unknown_share(store, no_digit)}"
    for kept, gone in (("01234", "56789"), ("56789", "01234")):
        half = scratch / f"{kept}.json"
        half.write_bytes(store.read_bytes())
        command(half, "forget", *gone)
        untaught = [path for path in tried[::3] if digit(path) in gone]
        yield f"    {gone} with only {kept} taught: {unknown_share(half, untaught)}"

    store = scratch / "letters.json"
    yield f"Letters, taught from every second photo: {teach(store, letters[::2], letter)}"
    yield f"    {score(store, letters[1::2], letter)}"

    none = scratch / "none.json"
    fingers = [path for path in tried if digit(path) in DIGIT_NAMES]
    fists = [path for path in letters[1::2] if letter(path) in FIST_LETTERS]
    unnamed = [path for path in tried if digit(path) in "3789"]
    yield "Built-in poses"
    yield f"    counted fingers: {score(none, fingers, lambda path: DIGIT_NAMES[digit(path)])}"
    yield f"    fists: {score(none, fists, lambda _: 'fist')}"
    yield f"    digits 3, 7, 8 and 9: {unknown_share(none, unnamed)}"
