"""Records a take for a gesture in a child process, so that the main loop never waits for disk."""

import logging
import shutil
import signal
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from appliance.errors import ThereminError
from appliance.sound.cues import Cue
from appliance.storage.atomic import stamp
from appliance.system.child_process import ChildProcess
from appliance.system.output_pipe import OutputPipe

# A take that nobody stops must leave room for the settings and the system.
LONGEST_S, MIN_FREE_BYTES = 3600, 1_000_000_000
START_S, FINISH_S = 30.0, 3.0  # a slow board needs ten seconds to import the libraries
SOUNDING_BYTES = 1000  # more than a header, so sound has reached the file
log = logging.getLogger(__name__)


@dataclass
class _RunningTake:
    """One `theremin record` process, and what the player has been told about it."""

    path: Path
    process: ChildProcess
    output: OutputPipe
    age_s: float = 0
    confirmed: bool = False
    stopping: bool = False


class Recorder:
    """Starts and stops takes. It confirms one only when sound has reached its file."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._takes: list[_RunningTake] = []  # one may still be finishing as the next begins
        self.problem: str | None = None  # until a take succeeds

    @property
    def take(self) -> Path | None:
        return next((take.path for take in self._takes if not take.stopping), None)

    def switch(self, on: bool | None) -> str:
        if (path := self.take) and not on:
            self._takes[-1].process.terminate()
            self._takes[-1].stopping = True
            return f"Finishing {path}."
        if on is False:
            raise ThereminError("Nothing is being recorded.")
        if path:
            self._takes[-1].confirmed, self._takes[-1].age_s = False, 0
            return f"Recording {path}."
        try:
            self._takes.append(self._start())
        except ThereminError as error:
            self.problem = str(error)
            raise
        return f"Starting {self.take}."

    def tick(self, waited_s: float) -> list[Cue]:
        """Checks on the takes, and returns the cues that the player should hear."""
        cues = []
        for take in self._takes[:]:
            take.age_s += waited_s
            if take.process.poll() is not None:
                self._takes.remove(take)
                cues += self._ended(take)
            elif not take.confirmed and _holds_sound(take.path):
                take.confirmed, self.problem = True, None
                cues += [Cue.CONFIRMED] * (not take.stopping)
            elif not take.confirmed and take.age_s > START_S:
                # After SIGTERM it removes its empty file, and says why no sound came.
                take.process.send_signal(signal.SIGKILL if take.stopping else signal.SIGTERM)
                take.stopping, take.age_s = True, START_S - FINISH_S
        return cues

    def close(self) -> None:
        for take in self._takes:
            take.process.terminate()
            take.process.ends_within(FINISH_S)
            take.output.close()

    def _ended(self, take: _RunningTake) -> list[Cue]:
        lines = take.output.lines(last=True)
        take.output.close()
        if lines:
            crashed = any(line.startswith("Traceback") for line in lines)
            log.log(logging.ERROR if crashed else logging.INFO, "\n".join(lines))
        if take.process.returncode == 0 and _holds_sound(take.path):
            self.problem = None
            return [Cue.CONFIRMED] * take.stopping
        how = take.process.exit_reason
        why = lines[-1].removeprefix("theremin: ") if lines else f"It stopped ({how}). Try again."
        what = "ended early" if _holds_sound(take.path) else "failed"
        self.problem = f"The take {take.path} {what}. {why}"
        return [Cue.REFUSED]

    def _start(self) -> _RunningTake:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            if shutil.disk_usage(self._folder).free < MIN_FREE_BYTES:
                raise ThereminError(f"Under 1 GB is free for takes in {self._folder}. Make room.")
            # A Pi has no clock of its own, so a time can come twice.
            stem = time.strftime("%Y-%m-%d-%H%M%S")
            paths = (self._folder / f"{stem}{f'-{n}' * (n > 1)}.wav" for n in count(1))
            begun = [take.path for take in self._takes]
            path = next(path for path in paths if not path.exists() and path not in begun)
            output = OutputPipe()
            process = ChildProcess(
                "recorder",
                "appliance.cli.main:main",
                ["record", str(path), f"--seconds={LONGEST_S}"],
                when_orphaned=signal.SIGTERM,  # which lets it finish the file
                output=output.inlet.fileno(),
            )
        except OSError as error:
            raise ThereminError(f"Cannot record into {self._folder}: {error.strerror}.") from error
        return _RunningTake(path, process, output)


def _holds_sound(path: Path) -> bool:
    found = stamp(path)
    return found is not None and found.size_bytes > SOUNDING_BYTES
