"""What `theremin monitor` costs a link and a CPU. Start the instrument, then run this module."""

import fcntl
import os
import select
import subprocess
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from appliance.clients.monitor.terminal import WHERE_IS_THE_CURSOR
from tools.bench.command import THEREMIN


class RemoteTerminal:
    """Answers as a terminal does, once the link has carried everything before the question."""

    def __init__(self, descriptor: int, process: subprocess.Popen[bytes]) -> None:
        self.descriptor, self.process = descriptor, process
        self.received = b""
        self.answered = 0

    def receive(self, within_s: float, bytes_per_s: float = float("inf")) -> int:
        """Read what is waiting, and return the number of bytes."""
        if not select.select([self.descriptor], [], [], within_s)[0]:
            return 0
        self.received += (data := os.read(self.descriptor, 1_000_000))
        time.sleep(len(data) / bytes_per_s)
        while self.answered < self.received.count(WHERE_IS_THE_CURSOR):
            self.answered += 1
            os.write(self.descriptor, b"\x1b[1;1R")
        return len(data)


@contextmanager
def monitor_in_terminal(rows: int = 24, columns: int = 80) -> Iterator[RemoteTerminal]:
    master, slave = os.openpty()
    termios.tcsetwinsize(slave, (rows, columns))
    with subprocess.Popen(
        [*THEREMIN, "monitor"],
        stdin=slave,
        stdout=slave,
        env=os.environ | {"TERM": "xterm-256color"},
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),  # so that Ctrl-C reaches it
    ) as process:
        try:
            yield RemoteTerminal(master, process)
        finally:
            process.kill()
            os.close(master)
            os.close(slave)


@click.command(help=__doc__)
@click.option("--kbit", type=click.FloatRange(1), default=100_000, help="The link's speed.")
@click.option("--seconds", type=click.FloatRange(1, 86_400), default=20)
def main(kbit: float, seconds: float) -> None:
    bytes_per_s = kbit * 1000 / 8
    with monitor_in_terminal() as terminal:

        def run(for_s: float) -> tuple[int, int, float, int]:
            end_s, most = time.monotonic() + for_s, 0
            while time.monotonic() < end_s and terminal.process.poll() is None:
                most = max(most, terminal.receive(0.1, bytes_per_s))
            if terminal.process.poll() is not None:
                raise SystemExit(1)
            ticks = Path(f"/proc/{terminal.process.pid}/stat").read_text().split()[13:15]
            cpu_s = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
            return len(terminal.received), terminal.answered, cpu_s, most

        start, end = run(8), run(seconds)
    sent, updates, cpu_s = ((end[n] - start[n]) / seconds for n in range(3))
    print(f"{sent:.0f} bytes and {updates:.1f} updates a second, for {cpu_s:.1%} of a core.")
    print(f"The longest update took the link {end[3] / bytes_per_s:.2f} s.")


if __name__ == "__main__":
    main()
