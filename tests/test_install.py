"""The installer's refusals, its pins and the unit. `python -m tools.vm` runs them for real."""

import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from packaging.requirements import Requirement

from appliance.storage.paths import BOX, UNIT
from tests.support.paths import REPOSITORY

SCRIPT = (REPOSITORY / "install.sh").read_text()
UNIT_TEXT = (REPOSITORY / "systemd/theremin.service").read_text()
PINS = dict(
    line.split("==")
    for line in (REPOSITORY / "systemd/requirements.txt").read_text().splitlines()
    if not line.startswith("#")
)
NOBODY = 65534
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")


def read_toml(name):
    return tomllib.loads((REPOSITORY / name).read_text())


def test_the_pins_meet_every_dependency_but_numpy():
    project = read_toml("pyproject.toml")["project"]
    wanted = map(Requirement, project["dependencies"] + project["optional-dependencies"]["live"])
    builders = map(Requirement, read_toml("pyproject.toml")["build-system"]["requires"])
    for requirement in (*wanted, *builders):
        if requirement.name == "numpy":
            assert "1.24.2" in requirement.specifier  # Bookworm's
            assert "numpy" not in PINS
        else:
            assert PINS[requirement.name] in requirement.specifier, requirement


def test_the_pins_are_all_that_the_lock_needs_and_at_its_versions():
    packages = read_toml("uv.lock")["package"]
    needed, waiting = set(), ["theremin-ai"]
    while waiting:
        name = waiting.pop()
        needed.add(name)
        if name != "ai-edge-litert":  # its interpreter imports none of its dependencies
            for package in (package for package in packages if package["name"] == name):
                live = package.get("optional-dependencies", {}).get("live", [])
                waiting += [other["name"] for other in package.get("dependencies", []) + live]
    assert set(PINS) == needed - {"theremin-ai", "numpy"}
    locked = {(package["name"], package["version"]) for package in packages}
    assert {name for name, _ in PINS.items() - locked} == {"opencv-python-headless"}


def test_the_installer_and_the_unit_use_the_places_that_the_program_does():
    names = dict(re.findall(r"^([A-Z_]+)=(\S+)", SCRIPT, re.MULTILINE))
    assert [names["UNIT"], names["CONFIG"]] == [str(UNIT), str(BOX.config)]
    keys = dict(re.findall(r"^(\w+)=(.*)", UNIT_TEXT, re.MULTILINE))
    assert Path("/var/lib", keys["StateDirectory"]) == BOX.state_folder == Path(names["STATE"])
    assert Path("/run", keys["RuntimeDirectory"]) == BOX.runtime_folder


def install(*arguments, architecture="arm64"):
    """Never as root, so that it cannot install anything here."""
    with TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        for name, text in ("install.sh", SCRIPT), ("dpkg", f"#!/bin/sh\necho {architecture}\n"):
            Path(folder, name).write_text(text)
            Path(folder, name).chmod(0o755)
        return subprocess.run(
            ["./install.sh", *arguments],
            cwd=folder,
            env={"PATH": f"{folder}:/usr/bin:/bin"},
            user=os.geteuid() or NOBODY,
            capture_output=True,
            text=True,
        )


@pytest.mark.parametrize(
    ("arguments", "architecture", "hint"),
    [
        ([], "armhf", "64-bit Raspberry Pi OS"),
        (["--coral"], "armhf", "64-bit Raspberry Pi OS"),
        (["--remote"], "armhf", "64-bit Raspberry Pi OS"),
        (["--uninstall"], "arm64", "sudo"),
        (["--dac", "pcm5102", "--coral"], "armhf", "64-bit Raspberry Pi OS"),
        (["--dac"], "arm64", "docs/box.md"),
        (["--unistall"], "arm64", "--help"),
        (["--coral", "--uninstall"], "arm64", "--help"),
    ],
)
def test_the_installer_refuses_in_one_line(arguments, architecture, hint):
    done = install(*arguments, architecture=architecture)
    assert (done.returncode, done.stdout) == (1, "")
    [line] = done.stderr.splitlines()
    assert hint in line


def test_help_needs_no_root():
    done = install("--help")
    assert done.returncode == 0
    assert "--coral" in done.stdout
    assert "--uninstall" in done.stdout


def analyse(folder, *arguments):
    """With a program that exists in place of the installed one."""
    unit = folder / UNIT.name
    unit.write_text(re.sub(r"/opt/theremin/current/\S+", "/bin/true", UNIT_TEXT))
    return subprocess.run(["systemd-analyze", *arguments, unit], capture_output=True, text=True)


@needs_systemd
def test_systemd_finds_nothing_wrong_with_the_unit(tmp_path):
    done = analyse(tmp_path, "verify", "--recursive-errors=yes")
    assert done.returncode == 0, done.stderr


@needs_systemd
def test_systemd_finds_nothing_wrong_with_the_shutdown_units():
    units = [REPOSITORY / f"systemd/theremin-shutdown.{kind}" for kind in ("path", "service")]
    command = ["systemd-analyze", "verify", "--recursive-errors=yes", *units]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@needs_systemd
def test_the_unit_is_exposed_4_of_10_at_most(tmp_path):
    done = analyse(tmp_path, "security", "--offline=true", "--threshold=40")
    assert done.returncode == 0, done.stdout


@needs_systemd
def test_the_pages_units_are_sound_and_exposed_4_of_10_at_most(tmp_path):
    service, path = units = [tmp_path / f"theremin-remote.{kind}" for kind in ("service", "path")]
    for unit in units:
        text = (REPOSITORY / "systemd" / unit.name).read_text()
        unit.write_text(re.sub(r"/opt/theremin/current/\S+", "/bin/true", text))
    assert f"PathChanged={BOX.config}\n" in path.read_text()
    for arguments in (
        ["verify", "--recursive-errors=yes", *units],
        ["security", "--offline=true", "--threshold=40", service],
    ):
        done = subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
