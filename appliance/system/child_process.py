"""Runs a function in a new Python process, which cannot outlive its parent.

The workers, the Coral, the recorder and the doctor's probes all start here. `multiprocessing` would
add a tracker process, and would wait at exit for a child that is stuck in a driver.
"""

import ctypes
import io
import os
import pickle
import pkgutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress

PR_SET_PDEATHSIG = 1


class ChildProcess(subprocess.Popen[bytes]):
    """Calls `target`, a "module:function", with pickled arguments that may hold sockets and pipes.

    `name` shows in `ps`. The kernel sends `when_orphaned` once the starting thread has ended. All
    that the child prints goes to the descriptor `output`. `own_group` keeps Ctrl-C from it.
    """

    def __init__(
        self,
        name: str,
        target: str,
        *arguments: object,
        when_orphaned: signal.Signals = signal.SIGKILL,
        output: int = 2,
        own_group: bool = False,
    ) -> None:
        pickler = _Pickler(call := io.BytesIO())
        pickler.descriptors = []
        pickler.dump((target, arguments))
        super().__init__(
            [sys.executable, "-P", "-m", __name__, name, str(os.getpid()), when_orphaned.name],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            pass_fds=pickler.descriptors,
            process_group=0 if own_group else None,
        )
        assert self.stdin
        with suppress(BrokenPipeError), self.stdin:  # its exit status will tell of an early death
            self.stdin.write(call.getvalue())

    def ends_within(self, timeout_s: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self.wait(timeout_s)
        return self.returncode is not None

    @property
    def exit_reason(self) -> str:
        """For a child that has ended: the name of the signal, or else the exit status."""
        code = self.returncode
        return str(signal.strsignal(-code)) if code < 0 else f"exit status {code}"


class _Pickler(pickle.Pickler):
    """Pickles a socket or a pipe's writing end as its descriptor, for the child to inherit."""

    descriptors: list[int]

    def reducer_override(self, value: object) -> tuple:
        if not isinstance(value, socket.socket | io.FileIO):
            return NotImplemented
        self.descriptors.append(descriptor := value.fileno())
        if isinstance(value, io.FileIO):
            return io.FileIO, (descriptor, "w")
        return socket.socket, (value.family, value.type, value.proto, descriptor)


if __name__ == "__main__":
    parent_pid, when_orphaned = int(sys.argv[2]), signal.Signals[sys.argv[3]]
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(when_orphaned))
    if os.getppid() == parent_pid:  # or the parent died before the kernel was asked
        target, arguments = pickle.loads(sys.stdin.buffer.read())
        pkgutil.resolve_name(target)(*arguments)
