"""Reads, tries and writes the numbers in `appliance/instrument/fitted.py`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np

from appliance.instrument import fitted
from tools.bench.rendered.hearing import Curve

SOURCE = Path(fitted.__file__)
NAMES = [name for name in vars(fitted) if name.isupper()]


def current() -> Curve:
    return np.hstack([getattr(fitted, name) for name in NAMES])


def named(numbers: Curve) -> dict[str, float | tuple[float, ...]]:
    """In the order of `current`, and rounded as they would be written."""
    rounded = (float(f"{number:.3g}") for number in numbers)
    shapes = {name: getattr(fitted, name) for name in NAMES}
    return {
        name: tuple(next(rounded) for _ in old) if isinstance(old, tuple) else next(rounded)
        for name, old in shapes.items()
    }


@contextmanager
def trying(numbers: Curve) -> Iterator[None]:
    with mock.patch.dict(vars(fitted), named(numbers)):
        yield


def write(numbers: Curve, path: Path = SOURCE) -> None:
    """The comments stay as they are."""
    text = path.read_text()
    for name, value in named(numbers).items():
        text = re.sub(rf"(?m)^{name} = (\(.*?\)|\S+)", f"{name} = {value}", text)
    path.write_text(text)
