"""The virtual machine, and a root shell in it through QEMU's guest agent."""

import base64
import json
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from appliance.errors import ThereminError

TIMEOUT_S = 600  # long, since software emulation on a busy host is slow
T = TypeVar("T")


class ExitResult(NamedTuple):
    status: int
    output: str


def wait_for(what: str, poll: Callable[[], T | None], timeout_s: float = TIMEOUT_S) -> T:
    deadline_s = time.monotonic() + timeout_s
    while not (seen := poll()):
        if time.monotonic() > deadline_s:
            raise ThereminError(f"Timed out after {timeout_s:.0f} s waiting for {what}.")
        time.sleep(0.5)
    return seen


class Machine:
    def __init__(self, root: Path, folder: Path) -> None:
        """`root` is only read. The disk's changes, the share and the logs are in `folder`."""
        self._root, self._folder = root, folder
        self._qemu: subprocess.Popen[bytes] | None = None
        self.share = folder / "share"

    def boot(self) -> None:
        root, folder = self._root, self._folder
        disk = folder / "overlay.qcow2"
        if not disk.exists():
            backing = "-F", "raw", "-b", str(root / "disk.img")
            subprocess.run(["qemu-img", "create", "-q", "-f", "qcow2", *backing, disk], check=True)
        # With -icount the guest's clock gives each instruction 1 ns. It is then a board of a Pi's
        # speed however busy the host is, and the service's time limits mean what they should.
        options = f"""
            -accel tcg -icount shift=0 -cpu Nehalem -m 2G -nic none -display none -vga none
            -drive file={disk.name},if=virtio,cache=unsafe -serial file:console.log -no-reboot
            -virtfs local,path={self.share.name},mount_tag=share,security_model=none
            -audiodev none,id=nowhere -device intel-hda -device hda-output,audiodev=nowhere
            -chardev socket,id=agent,path=agent.sock,server=on,wait=off -device virtio-serial
            -device virtserialport,chardev=agent,name=org.qemu.guest_agent.0
        """
        kernel = "-kernel", str(root / "vmlinuz"), "-initrd", str(root / "initrd.img")
        line = "root=/dev/vda rw console=ttyS0 panic=-1 mitigations=off quiet"
        line += " modprobe.blacklist=snd_hda_intel"  # that card is plugged in by loading it by hand
        command = ["qemu-system-x86_64", *options.split(), *kernel, "-append", line]
        self._qemu = subprocess.Popen(command, cwd=folder)
        wait_for("the guest to boot", self._responds)

    def powered_down(self) -> bool:
        """Whether the guest has switched itself off. A reboot or a panic ends QEMU too."""
        ended = self._qemu is not None and self._qemu.poll() is not None
        return ended and b"reboot: Power down" in (self._folder / "console.log").read_bytes()

    def cut_power(self) -> None:
        """What the guest has not yet written to its disk is lost."""
        if self._qemu:
            self._qemu.terminate()
            self._qemu.wait()

    def start(self, script: str) -> Callable[[], ExitResult | None]:
        """Returns a function that gives the script's result, or None while it still runs."""
        arguments = ["-o", "pipefail", "-ec", f"exec 2>&1\n{script}"]
        job = self._call("guest-exec", path="/bin/bash", arg=arguments, **{"capture-output": True})

        def ended() -> ExitResult | None:
            state = self._call("guest-exec-status", pid=job["pid"])
            status = state.get("exitcode", -1)
            output = base64.b64decode(state.get("out-data", "")).decode(errors="replace")
            return ExitResult(status, output.strip()) if state["exited"] else None

        return ended

    def attempt(self, script: str) -> ExitResult:
        return wait_for(f"`{script}`", self.start(script), 3 * TIMEOUT_S)

    def run(self, script: str) -> str:
        status, output = self.attempt(script)
        if status:
            raise ThereminError(f"`{script}` ended with status {status}:\n{output}")
        return output

    def _responds(self) -> bool:
        if self._qemu and self._qemu.poll() is not None:
            raise ThereminError(f"QEMU has ended. See {self._folder / 'console.log'}.")
        with suppress(OSError):
            return self._call("guest-ping", timeout_s=5) == {}
        return False

    def _call(self, command: str, timeout_s: float = TIMEOUT_S, **arguments: object) -> Any:
        with socket.socket(socket.AF_UNIX) as agent:
            agent.settimeout(timeout_s)
            agent.connect(str(self._folder / "agent.sock"))
            request_id = time.monotonic_ns()
            request = {"execute": command, "arguments": arguments, "id": request_id}
            agent.sendall(json.dumps(request).encode() + b"\n")
            for line in agent.makefile():
                reply = json.loads(line)
                if reply.get("id") != request_id:  # a late reply to a ping that timed out
                    continue
                if "error" in reply:
                    raise ThereminError(f"The guest agent says: {reply['error']['desc']}")
                return reply["return"]
        raise ConnectionError("The guest agent hung up.")
