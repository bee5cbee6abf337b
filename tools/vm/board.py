"""What the installed service must do for a board: its mixer, clock, memory and self-test."""

import re

from appliance.system.priority import NICENESS
from tools.vm.box import NO_HANDS, OUT, Box, Status, expect
from tools.vm.machine import wait_for
from tools.vm.playing import NOTE, is_ready

GOVERNOR = "cat /sys/devices/system/cpu/cpufreq/policy0/scaling_governor"
PROCESSES = "$(cat /sys/fs/cgroup/system.slice/theremin.service/cgroup.procs)"
HDA = "/sys/bus/pci/drivers/snd_hda_intel"


def keeps_its_priority_and_memory(box: Box) -> None:
    box.until("the camera and the card", is_ready)
    vision, audio = (
        f"$(pgrep --uid theremin --full 'child_process {n}')" for n in ("vision", "audio")
    )
    threads = box.run(f"ps -L --no-headers -o nice,comm --pid {vision}").splitlines()
    manager = [line.split()[0] for line in threads if "CameraManager" in line]
    expect(manager == [str(NICENESS)], f"libcamera's thread has the tracker's priority: {manager}")
    sizes = box.run(f"grep -E '^(Pss|Locked):' /proc/{audio}/smaps_rollup").split()
    expect(int(sizes[4]) > 0.9 * int(sizes[1]), f"the audio process is locked: {sizes[4]} KiB")
    # A short-lived amixer may end between the list and its turn.
    rollups = box.run(
        f"for pid in {PROCESSES}; do grep -s ^Pss: /proc/$pid/smaps_rollup || true; done"
    )
    total_mb = sum(map(int, re.findall(r"\d+", rollups))) * 1024 / 1e6
    print(f"      its summed PSS is {total_mb:.0f} MB, with picamera2")


def holds_the_clock_while_it_runs(box: Box) -> None:
    expect(box.run(GOVERNOR) == "performance", "the governor is performance")
    stopped = box.run(f"systemctl stop theremin; {GOVERNOR}; systemctl start theremin")
    expect(stopped == "ondemand", "the earlier one is back while the service is stopped")


def sets_only_a_fresh_cards_level(box: Box) -> None:
    def level_db(muted: bool = False) -> float:
        """As amixer has it, once the status agrees."""

        def agrees(status: Status) -> bool:
            return bool("Intel" in (status["sound"] or "") and status["mixer"]) and (
                status["mixer"] == {"level_db": read_db(), "muted": muted}
            )

        return float(box.until("the mixer's reading", agrees)["mixer"]["level_db"])

    def read_db() -> float:
        return float(re.findall(r"\[(\S+)dB\]", box.run("amixer -c Intel sget Master"))[0])

    def plug_in_again() -> None:
        box.run(
            f"echo {address} >{HDA}/unbind; sleep 1; echo {address} >{HDA}/bind; udevadm settle"
        )

    box.show(NO_HANDS)
    box.run(
        "modprobe snd_hda_intel; until [ -e /proc/asound/Intel ]; do sleep 1; done; udevadm settle"
    )
    address = box.run(f"cd {HDA}; echo 0*")
    expect(read_db() == -20, "alsactl leaves a fresh card at -20 dB")
    box.theremin("config set sound.device=plughw:CARD=Intel")
    expect(level_db() == -6, "the service sets it to -6 dB")
    plug_in_again()
    expect(level_db() == -6, "and again after it has lost its power")
    box.run("amixer -c Intel sset Master -- -20dB mute")
    level_db(muted=True)
    box.until("the fault", lambda status: "mixer is muted" in str(status["faults"]))
    box.run("systemctl restart theremin")
    expect(level_db(muted=True) == -20, "its owner's mute is reported, and outlasts a restart")
    box.theremin("config set sound.card_level_db -30")
    expect(level_db() == -30, "a level in the settings is applied, and unmutes it")
    plug_in_again()
    expect(level_db() == -30, "and again after it has lost its power")
    box.run(f"echo {address} >{HDA}/unbind")
    box.theremin("config set sound.device=auto sound.card_level_db=auto")
    box.until("the first card", lambda status: "Loopback" in (status["sound"] or ""))


def writes_a_selftest_report(box: Box) -> None:
    box.show(NOTE)
    answers = r"y\ns\ns\ns\ns\ngo\n"  # the sixth step is the held note, and input ends after it
    command = (
        f"printf '{answers}' | runuser --login owner --command 'theremin selftest {OUT}/self.md'"
    )
    wait_for("the self-test", box.machine.start(command))
    report = (box.out / "self.md").read_text()
    expect(re.search("ok +CPU governor +performance", report), "the doctor gives the governor")
    jitter = re.search(r"ok +jitter +(.*)", report)
    expect(jitter, f"the self-test measures a held note: {jitter and jitter[1]}")
