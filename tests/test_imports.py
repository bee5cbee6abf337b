"""Imports run one way, and only `devices` touches hardware."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "appliance"
# Each may import those before it.
ORDER = """errors notes places signs durable lifeline vision calibration commands stored settings
demo instrument messaging sound gestures schedule follower config playback media devices service
recorder console doctor cli __main__ __init__""".split()  # noqa: SIM905
HARDWARE = {"alsa_midi", "alsaaudio", "gpiozero", "lgpio", "picamera2", "pycoral", "videodev2"}
CLOCKLESS = {"vision", "calibration", "instrument", "messaging", "sound", "gestures", "playback"}


def imports_of(part):
    """Each dotted name that it imports, inside functions too, with the file that does."""
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from (((prefix + each.name).split("."), path.name) for each in node.names)


def test_every_part_has_its_place():
    parts = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}
    assert {part.removesuffix(".py") for part in parts} == set(ORDER)


@pytest.mark.parametrize("part", ORDER)
def test_a_part_imports_only_what_lies_below_it(part):
    allowed = ORDER[: ORDER.index(part) + 1]
    forbidden = {"tools", "tests", "scipy"}
    forbidden |= HARDWARE if part != "devices" else set()
    forbidden |= {"time", "datetime", "socket"} if part in CLOCKLESS else set()
    for name, file in imports_of(part):
        assert name[0] not in forbidden, (file, name)
        assert name[0] != "appliance" or name[1] in allowed, (file, name)
