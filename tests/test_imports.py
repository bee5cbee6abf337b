"""Imports run one way and form no cycle, and only `devices` touches hardware."""

import ast
import re
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from tests.support.paths import REPOSITORY

# Each may import those before it. A package stands for its modules, apart from those listed.
ORDER = """
errors notes system
vision.frame vision.layout vision.hands vision.runtime
vision.detection vision.measurement vision.detection.search vision.tracking vision.scheduler vision
calibration commands storage
settings.schema settings.file settings.editing settings
demo instrument midi_osc
sound.ramp sound.channels sound.pieces sound.voices sound.effects sound.accompaniment sound
gestures.features gestures.matching gestures
pipeline media practice
devices.board devices.camera devices.audio devices.coral devices.panel devices
service.log service.ipc service.control service.workers service.supervisor service
clients.monitor clients.record clients.doctor clients.selftest clients
remote cli __main__
""".split()  # noqa: SIM905
HARDWARE = {"alsa_midi", "alsaaudio", "gpiozero", "lgpio", "picamera2", "pycoral", "videodev2"}
CLOCKLESS = {"vision", "calibration", "instrument", "midi_osc", "sound", "gestures", "pipeline"}
CLOCKLESS |= {"practice"}

FILES = {
    ".".join(path.relative_to(REPOSITORY).with_suffix("").parts).removesuffix(".__init__"): path
    for root in ("appliance", "tools")
    for path in (REPOSITORY / root).rglob("*.py")
}
APPLIANCE = [module for module in FILES if module.startswith("appliance.")]


@cache
def imports_of(module):
    """The modules that it imports, inside functions too."""
    path, found = FILES[module], set()
    package = ".".join(path.parent.relative_to(REPOSITORY).parts)
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            found |= {each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            names = (f"{source}.{each.name}" for each in node.names)
            found |= {name if name in FILES else source for name in names}
    return found


def layer_of(module):
    """The most specific entry of ORDER that holds it."""
    holders = (layer for layer in ORDER if f"{module}.".startswith(f"appliance.{layer}."))
    return max(holders, key=len, default=None)


def test_every_module_and_subpackage_has_its_place():
    assert {layer_of(module) for module in APPLIANCE} == set(ORDER)
    packages = {module for module in APPLIANCE if FILES[module].name == "__init__.py"}
    assert packages <= {f"appliance.{layer}" for layer in ORDER}


@pytest.mark.parametrize("layer", ORDER)
def test_a_layer_imports_only_what_lies_below_it(layer):
    allowed = ORDER[: ORDER.index(layer) + 1]
    part = layer.partition(".")[0]
    clockless = part in CLOCKLESS and layer != "vision.scheduler"  # it times the network live
    forbidden = {"tools", "tests", "scipy"}
    forbidden |= HARDWARE if part != "devices" else set()
    forbidden |= {"time", "datetime", "socket"} if clockless else set()
    for module in (each for each in APPLIANCE if layer_of(each) == layer):
        for name in imports_of(module):
            assert name.partition(".")[0] not in forbidden, (module, name)
            assert not name.startswith("appliance.") or layer_of(name) in allowed, (module, name)


def test_there_is_no_import_cycle():
    TopologicalSorter({module: imports_of(module) for module in FILES}).prepare()


def test_no_two_classes_of_the_appliance_share_a_name():
    sources = "".join(FILES[module].read_text() for module in APPLIANCE)
    counts = Counter(re.findall(r"^class _?(\w+)", sources, re.MULTILINE))
    assert [name for name, count in counts.items() if count > 1] == []
