"""The Coral's real child process, with stand-ins for its libraries and for the kernel's lists."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from importlib.resources import files
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from appliance.devices.coral import bus, process
from appliance.devices.coral import network as coral
from appliance.devices.coral.compiled_model import COMPILED, sealed
from appliance.devices.coral.network import CoralOrCpuNetwork
from appliance.settings.schema import Vision
from appliance.storage.paths import AppPaths
from appliance.vision.detection.network import Network
from tests.support.paths import FAKES
from tests.support.processes import alive, until

SHIPPED = (files("theremin_models") / "hands.tflite").read_bytes()
AS_IF_COMPILED = SHIPPED + COMPILED.encode()  # the stand-in has to run it on the CPU
MODEL = Path("hands_edgetpu.tflite")
PICTURE = np.random.default_rng(0).integers(0, 256, (320, 240, 3), np.uint8)
EXPECTED = Network()(PICTURE)
USB = Path("usb/devices/2-1/uevent")


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pycoral/utils").mkdir(parents=True)
    shutil.copy(FAKES / "pycoral.py", "pycoral/utils/edgetpu.py")
    Path("children").touch()
    MODEL.write_bytes(sealed(AS_IF_COMPILED, SHIPPED))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(coral, "app_paths", lambda: AppPaths(tmp_path, tmp_path, tmp_path))
    monkeypatch.setattr(coral, "SCAN_EVERY_S", 0.01)
    monkeypatch.setattr(coral, "TRIES", 1)
    monkeypatch.setattr(bus, "BUSES", tmp_path)
    monkeypatch.setattr(process, "ANSWER_S", 60)
    plug()
    with ExitStack() as stack:
        yield lambda **keys: stack.enter_context(closing(CoralOrCpuNetwork(Vision(**keys))))
    until(lambda: not any(map(alive, children())))


def plug(details="DEVTYPE=usb_device\nPRODUCT=1a6e/89a/100\nDEVNUM=002\n", path=USB):
    path.parent.mkdir(parents=True, exist_ok=True)
    Path("draft").write_text(details)
    Path("draft").replace(path)


def children():
    return Path("children").read_text().split()


def until_scanned():
    """Waits until the network has looked for a Coral three times, with a chance to start one."""
    with mock.patch.object(coral, "find_coral", wraps=coral.find_coral) as find:
        until(lambda: find.call_count >= 3)


def says(network, message):
    until(lambda: message in network.where)
    logits = network(PICTURE)
    assert np.array_equal(logits.hand, EXPECTED.hand) and np.array_equal(logits.palm, EXPECTED.palm)


def test_it_is_used_from_plugging_in_to_unplugging_and_again(start):
    plug("DEVTYPE=usb_device\nPRODUCT=46d/82d/11\n")
    network = start()
    assert network.where == "CPU: no Coral is plugged in"
    until_scanned()
    assert not children()
    plug()
    says(network, "Coral, USB")
    assert Path("runs").read_text() == "..", "the warming up, and the picture"

    Path("invoking").write_text("abort")
    USB.unlink()
    says(network, "Coral, USB")  # the frame on which it dies
    assert network.where.startswith("CPU: ")
    says(network, "no Coral is plugged in")

    Path("invoking").unlink()
    plug("DRIVER=apex\nPCI_ID=1AC1:089A\n", Path("pci/devices/0000:01:00.0/uevent"))
    says(network, "Coral, PCIe")
    assert len(children()) == 2


@pytest.mark.parametrize(
    ("fault", "message"),
    [("hang", "stopped answering"), ("abort", "Aborted"), ("raise", "exit status 1")],
)
def test_the_frame_on_which_it_fails_is_done_on_the_cpu(start, monkeypatch, fault, message):
    says(network := start(), "Coral, USB")
    Path("invoking").write_text(fault)
    if fault == "hang":
        monkeypatch.setattr(process, "ANSWER_S", 0.1)
    says(network, "Coral, USB")
    says(network, message)
    assert not alive(children()[0])


def test_a_killed_child_is_replaced(start, monkeypatch):
    monkeypatch.setattr(coral, "TRIES", 2)
    says(network := start(), "Coral, USB")
    os.kill(int(children()[0]), 9)
    until(lambda: len(children()) == 2)
    says(network, "Coral, USB")


def test_a_mismatch_is_given_up_until_it_is_plugged_in_again(start, monkeypatch):
    monkeypatch.setattr(coral, "TRIES", 2)
    Path("starting").write_text("segfault")
    network = start()
    until(lambda: len(children()) == 2)
    says(network, "Install a matching libedgetpu")
    Path("starting").unlink()
    until_scanned()
    assert len(children()) == 2
    plug("DEVTYPE=usb_device\nPRODUCT=18d1/9302/100\nDEVNUM=007\n")
    says(network, "Coral, USB")


def test_nothing_waits_for_a_start_that_hangs(start):
    Path("starting").write_text("hang")
    network = start()
    until(children)
    says(network, "CPU: the Coral is starting")
    network.close()
    until(lambda: not alive(children()[0]))


def test_a_start_that_takes_too_long_is_ended(start, monkeypatch):
    monkeypatch.setattr(process, "START_S", 0.2)
    Path("starting").write_text("hang")
    says(start(), "did not start in time")


def test_a_refusal_is_passed_on(start):
    Path("invoking").write_text("raise")
    says(start(), "edgetpu-custom-op. Node 0 failed")


def test_a_hung_child_dies_with_its_parent(start):
    Path("starting").write_text("hang")
    script = (
        "from appliance.devices.coral.process import CoralProcess; CoralProcess(b'model').start()"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        try:
            until(children)
        finally:
            parent.kill()
    until(lambda: not alive(children()[0]))


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize(
    ("body", "message"),
    [(None, "install.sh --coral"), ("return 0;", "plugdev"), ("return *(void**)8;", "crashed")],
)
def test_without_googles_pycoral_the_real_runtime_loads_the_library(
    start, monkeypatch, body, message
):
    shutil.rmtree("pycoral/utils")
    Path("pycoral/__init__.py").touch()  # PyPI's unrelated package
    Path("libedgetpu.so.1").write_text("damaged")
    if body:
        source = f"void *tflite_plugin_create_delegate() {{ {body} }}"
        source += "void tflite_plugin_destroy_delegate() {}"
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", "libedgetpu.so.1"]
        subprocess.run(command, input=source, text=True, check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()), prepend=os.pathsep)
    says(start(), message)


def test_only_a_model_compiled_from_the_one_in_use_is_run(start):
    good = MODEL.read_bytes()
    MODEL.unlink()
    says(network := start(), "there is no compiled model at")
    for content, message in (
        (SHIPPED, "is not compiled"),
        (AS_IF_COMPILED, "does not say what it was made from"),
        (sealed(AS_IF_COMPILED, SHIPPED + b"tuned"), "a model other than vision.model"),
        (good[:1000] + good[1001:], "is damaged"),
        (good.replace(b"theremin-seal 1", b"theremin-seal 2"), "newer version"),
    ):
        Path("draft").write_bytes(content)
        Path("draft").replace(MODEL)
        says(network, message)
    assert not children()
    MODEL.write_bytes(good)
    says(network, "Coral, USB")


@pytest.mark.parametrize(
    ("name", "message"),
    [("", "is empty"), *((n, "no compiled model") for n in (".", "a\0", "~no/a"))],
)
def test_the_setting_can_turn_it_off_or_be_wrong(start, name, message):
    says(start(coral_model=name), message)
    assert not children()
