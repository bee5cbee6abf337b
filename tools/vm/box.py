"""Drives the guest as its owner would: shows hands, presses buttons, runs commands, listens."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from appliance.demo.scene import Placing, film
from appliance.errors import ThereminError
from appliance.settings.schema import Settings
from tools.bench.rendered.hearing import Heard, hear
from tools.vm.machine import ExitResult, Machine, wait_for

Status = dict[str, Any]
NO_HANDS = Placing(None, None)
OUT = "/mnt/share/out"
PINS = "/sys/bus/gpio/devices/gpiochip0"
AS_OWNER = "runuser --user owner --"
# Records from the other end of the loopback card that the service plays into.
RECORD = "arecord --quiet --device hw:Loopback,1 --format S16_LE --rate 48000 --channels 2 -t raw"


def expect(holds: object, claim: str) -> None:
    if not holds:
        raise ThereminError(f"Expected, but not true: {claim}")
    print(f"  ok  {claim}", flush=True)


class Box:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.run = machine, machine.run
        self.out = machine.share / "out"

    def show(self, placing: Placing) -> None:
        [frame] = film(lambda _time_s: placing, 1, fps=1)
        planar = cv2.cvtColor(frame.bgr, cv2.COLOR_BGR2YUV_I420).ravel()
        luma, chroma = np.split(planar, [len(planar) * 2 // 3])
        draft = self.machine.share / "scene.new"
        draft.write_bytes(luma.tobytes() + chroma.reshape(2, -1).T.tobytes())
        draft.replace(draft.with_suffix(".nv12"))

    def press(self, pin: int) -> None:
        pull = f"{PINS}/sim_gpio{pin}/pull"
        self.run(f"echo pull-down >{pull}; sleep 0.5; echo pull-up >{pull}")

    def install(self, options: str = "", source: str = "source") -> Callable[[], ExitResult | None]:
        return self.machine.start(
            f"cd /home/owner/{source}; {AS_OWNER} sudo ./install.sh {options} 2>&1"
            f" | tee --append {OUT}/install.log"
        )

    def theremin(self, arguments: str) -> str:
        return self.run(f"runuser --login owner --command 'theremin {arguments}'")

    def watch_status(self) -> None:
        (self.out / "status.json").unlink(missing_ok=True)
        self.run(
            "systemd-run --uid owner /opt/theremin/current/bin/python /mnt/share/guest/watch.py"
        )

    def until(self, what: str, holds: Callable[[Status], object]) -> Status:
        """Looks only at statuses that are newer than this call."""
        path = self.out / "status.json"
        path.unlink(missing_ok=True)

        def poll() -> Status | None:
            with suppress(FileNotFoundError):
                status = json.loads(path.read_bytes())
                return status if status and holds(status) else None
            return None

        return wait_for(what, poll)

    def listen(self) -> Heard:
        self.run(f"{RECORD} --duration 2 {OUT}/heard.raw")
        return heard_in(self.out / "heard.raw")

    def plays(self, placing: Placing, cents: float, claim: str) -> None:
        """`cents` is from A4. Timing is not judged here, so gaps in the sound are ignored."""
        self.show(NO_HANDS)
        self.until("an empty picture", lambda s: s["figures"]["fps"] and not s["heard"]["hands"])
        self.show(placing)
        self.until("a note", lambda status: status["heard"]["volume"] > 0.5 and status["sound"])
        self.run("sleep 2")
        sounding = self.listen().cents
        sounding = sounding[~np.isnan(sounding)]
        off_cents = np.median(sounding) - cents if len(sounding) > 100 else np.inf
        expect(abs(off_cents) < 30, f"{claim} ({off_cents:+.0f} cents off)")


def heard_in(recording: Path) -> Heard:
    return hear(np.fromfile(recording, "<i2")[::2] / np.float32(32768), Settings())
