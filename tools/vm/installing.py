"""What install.sh must do: install, lose nothing to a failure, upgrade and uninstall."""

from tools.vm.box import AS_OWNER, NO_HANDS, Box, expect
from tools.vm.machine import TIMEOUT_S, ExitResult, wait_for
from tools.vm.playing import CALIBRATED_CENTS, NOTE, is_ready

OWNERS_FILES = "sha256sum /etc/theremin/config.toml /var/lib/theremin/calibration.json"
INSTALLED = f"{OWNERS_FILES}; readlink /opt/theremin/current; systemctl cat theremin"
BOOT_CONFIG = "cat /boot/firmware/config.txt"
LONGEST_INSTALL_S = 6 * TIMEOUT_S


def install(box: Box, options: str = "", source: str = "source") -> ExitResult:
    return wait_for("install.sh", box.install(options, source), LONGEST_INSTALL_S)


def boots(box: Box) -> None:
    box.show(NO_HANDS)
    box.machine.boot()
    box.run(
        "systemctl is-system-running --wait || true; mkdir /mnt/share;"
        " mount -t 9p -o msize=512000 share /mnt/share; bash /mnt/share/guest/board.sh;"
        f" cd /home/owner; {AS_OWNER} tar -xf /mnt/share/source.tar --one-top-level=source"
    )


def refuses_what_cannot_work(box: Box) -> None:
    old_release = "echo VERSION_CODENAME=bullseye >/tmp/old; mount --bind /tmp/old /etc/os-release"
    for mounting, cause in (
        (old_release, "Trixie"),
        ("mount -t tmpfs -o size=50M none /opt", "50 MB free"),
        ("mount -t tmpfs -o ro none /opt", "read-only"),
    ):
        status, output = box.machine.attempt(
            f"unshare --mount sh -ec '{mounting}; /home/owner/source/install.sh'"
        )
        expect(status and cause in output and "\n" not in output, f"it refuses: {output}")


def installs(box: Box) -> None:
    status, output = install(box)
    expect(status == 0, "install.sh succeeds" + f":\n{output}" * bool(status))
    # As on a slow board. snd-aloop's timer is also too coarse for periods under 256 frames.
    box.theremin("config set sound.period_frames=2048 vision.network_hz=2")
    box.watch_status()
    box.until("the camera and the card", is_ready)
    numpy = box.run("/opt/theremin/current/bin/python -c 'import numpy; print(numpy.__file__)'")
    expect(numpy.startswith("/usr/lib/"), "numpy is still apt's")
    expect(not box.run("find /home/owner/source ! -user owner"), "the source has no file of root's")
    modes = box.run("stat --format %G:%a /etc/theremin{,/config.toml} /{var/lib,run}/theremin")
    expect(
        modes.split() == [f"theremin:{mode}" for mode in (2775, 664, 750, 750)],
        "the owner changes a setting without sudo, and the folders keep their modes",
    )


def survives_a_power_cut_during_an_upgrade(box: Box) -> None:
    before = box.run(INSTALLED)
    box.show(NO_HANDS)
    box.install()
    box.run("until [ -e /run/systemd/system.control/theremin.service ]; do sleep 1; done; sleep 5")
    box.machine.cut_power()
    box.machine.boot()
    box.run("systemctl is-system-running --wait || true")
    box.watch_status()
    expect(box.run(INSTALLED) == before, "a power cut in an upgrade leaves the install as it was")
    box.plays(NOTE, CALIBRATED_CENTS, "it starts at boot, and plays the calibrated note")


def rolls_back_a_bad_release(box: Box) -> None:
    before = box.run(INSTALLED)
    box.show(NO_HANDS)
    box.run(
        "cd /home/owner; cp --archive source broken;"
        " echo 'raise SystemExit(\"broken on purpose\")' >>broken/appliance/cli/serve.py"
    )
    status, output = install(box, source="broken")
    expect(status and "broken on purpose" in output, "a release that does not start is refused")
    expect(box.run(INSTALLED) == before, "the install is as it was")
    box.plays(NOTE, CALIBRATED_CENTS, "the old release plays again")


def upgrades(box: Box) -> None:
    before = box.run(OWNERS_FILES)
    box.show(NO_HANDS)
    box.run("sed -i 's/^version = .*/version = \"99\"/' /home/owner/source/pyproject.toml")
    status, output = install(box, "--coral --dac rpi-codeczero")
    expect(status == 0 and box.theremin("--version").endswith("99"), "it upgrades")
    expect(box.run(OWNERS_FILES) == before, "settings and calibration are untouched")
    expect(len(box.run("ls /opt/theremin").split()) == 2, "only the current release is kept")
    box.run("udevadm verify /etc/udev/rules.d/{60-theremin-coral,91-theremin-codec-zero}.rules")
    expect("dtoverlay=rpi-codeczero" in box.run(BOOT_CONFIG), "--dac adds the board's overlay")
    expect(output.count("Left to do") == 2, "--coral names the library and the model as missing")
    box.plays(NOTE, CALIBRATED_CENTS, "the new release plays the calibrated note")
    print("      it takes", box.run("du --summarize --block-size=MB /opt/theremin"))


def uninstalls(box: Box) -> None:
    before = box.run(OWNERS_FILES)
    status, output = install(box, "--uninstall")
    left = box.run(
        "find /opt /etc/systemd /etc/udev /run /usr/local -name '*theremin*' ! -name '*.lock'"
        " ! -name theremin.service.d; pgrep --uid theremin || true"
    )
    expect(status == 0 and not left, f"it uninstalls, and leaves no file or process {left}".strip())
    expect(box.run(BOOT_CONFIG) == "dtparam=audio=on", "config.txt is as it was")
    expect(
        box.run(OWNERS_FILES) == before and "/etc/theremin" in output,
        "settings and calibration stay, and it says where",
    )
