"""The shell that changes the system outside the service, on a folder that stands for a Pi's."""

import re
import subprocess

import pytest

from tests.support.paths import REPOSITORY

STOCK = b"# For more options\r\ndtparam=audio=on\r\n#dtoverlay=hifiberry-dac\r\n[cm4]\r\notg_mode=1"
OVERLAYS = "hifiberry-dac", "rpi-digiampplus", "rpi-codeczero"


@pytest.fixture
def config(tmp_path):
    (tmp_path / "overlays").mkdir()
    for overlay in OVERLAYS:
        (tmp_path / f"overlays/{overlay}.dtbo").touch()
    (tmp_path / "config.txt").write_bytes(STOCK)
    return tmp_path / "config.txt"


def dac(config, name):
    script = """
        set -euo pipefail; refuse() { echo "$1" >&2; exit 1; }
        SOURCE=$1; load_source() { . "$SOURCE/systemd/dac.sh"; }; load_source
        BOOT=$2; CODEC_RULES=$2/${CODEC_RULES##*/}
        check_dac "$3"; set_dac "$3"
    """
    command = ["bash", "-c", script, "-", REPOSITORY, config.parent, name]
    return subprocess.run(command, capture_output=True, text=True)


def directives(config):
    return [line for line in config.read_text().splitlines() if line.startswith("dt")]


def test_a_board_replaces_the_last_and_none_restores_every_byte(config):
    assert "sudo reboot" in dac(config, "pcm5102").stdout
    assert directives(config) == ["dtoverlay=hifiberry-dac", "dtoverlay=", "dtparam=audio=on"]
    assert dac(config, "pcm5102").stdout == ""
    dac(config, "rpi-codeczero")
    assert list(config.parent.glob("*.rules"))
    dac(config, "rpi-digiampplus")
    assert directives(config)[:2] == ["dtoverlay=", "dtoverlay=rpi-digiampplus,unmute_amp"]
    assert dac(config, "none").returncode == 0
    assert config.read_bytes() == STOCK
    assert {path.name for path in config.parent.iterdir()} == {"config.txt", "overlays"}


@pytest.mark.parametrize(
    ("name", "edit", "hint"),
    [
        ("pcm5012", bytes, "max98357a pcm5102"),
        ("", bytes, "max98357a pcm5102"),
        ("rpi-dacpro", bytes, "full-upgrade"),
        ("pcm5102", lambda text: text + b"\n dtoverlay=iqaudio-dac\r\n", "iqaudio-dac. Remove"),
        ("none", lambda text: re.sub(b"# End.*\n", b"", text), "has lost the line"),
    ],
)
def test_a_refusal_changes_nothing(config, name, edit, hint):
    dac(config, "rpi-codeczero")
    config.write_bytes(before := edit(config.read_bytes()))
    done = dac(config, name)
    assert (done.returncode, config.read_bytes()) == (1, before)
    [line] = done.stderr.splitlines()
    assert hint in line


def test_the_manual_lists_every_board():
    names = re.findall(r"^  \[(\S+)\]=", (REPOSITORY / "systemd/dac.sh").read_text(), re.MULTILINE)
    manual = (REPOSITORY / "docs/box.md").read_text(encoding="utf-8")
    assert names and [name for name in names if f"`{name}`" not in manual] == []


def test_the_governor_and_its_tunables_come_back_unless_the_owner_chose_another(tmp_path):
    def governor(verb):
        subprocess.run([REPOSITORY / "systemd/governor.sh", verb, tmp_path], check=True)
        return [path.read_text().strip() for path in files]

    (tmp_path / "run").mkdir()
    files = []
    assert governor("performance") == governor("restore") == []  # a machine with a fixed clock
    names = "policy0/scaling_governor", "policy4/scaling_governor", "ondemand/up_threshold"
    files = [tmp_path / "sys/devices/system/cpu/cpufreq" / name for name in names]
    for path, value in zip(files, ("ondemand", "ondemand", "50"), strict=True):
        path.parent.mkdir(parents=True)
        path.write_text(f"{value}\n")
    assert governor("performance")[:2] == governor("performance")[:2] == ["performance"] * 2
    files[1].write_text("powersave\n")
    files[2].write_text("95\n")  # the kernel's default
    assert governor("restore") == governor("restore") == ["ondemand", "powersave", "50"]
    assert not any((tmp_path / "run").iterdir())
