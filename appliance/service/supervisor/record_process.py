"""Records a take in a child process, so that the main loop never waits for disk."""

import logging
import shutil
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from appliance.errors import ThereminError
from appliance.sound.cues import Cue
from appliance.storage.atomic import stamp
from appliance.storage.takes import delete_take, find_take
from appliance.system.child_process import ChildProcess
from appliance.system.output_pipe import OutputPipe

# A take that nobody stops must leave room for the settings and the system.
LONGEST_S, MIN_FREE_BYTES = 3600, 1_000_000_000
START_S, FINISH_S = 30.0, 3.0  # a slow board needs ten seconds to import the libraries
SOUNDING_BYTES = 1000  # more than a header, so sound has reached the file
MAX_PROCESSES = 3  # a chattering pedal must not start them faster than they end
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

    def __init__(self, folder: Path, clients: Callable[[], list[str]] = list) -> None:
        """`clients` gives the files that the control socket's clients are recording into."""
        self._folder, self._clients = folder, clients
        self.stops = 0  # how often those clients have been told to finish
        self._takes: list[_RunningTake] = []  # one may still be finishing as the next begins
        self.problem: str | None = None  # until a take succeeds

    @property
    def take(self) -> Path | None:
        return next((take.path for take in self._takes if not take.stopping), None)

    @property
    def recording(self) -> list[str]:
        """Every take that is being made: its own first, then those that a command began."""
        own = [str(take.path) for take in self._takes]
        others = [path for path in self._clients() if path not in own]
        return [str(self.take), *others] if self.take else others

    def delete(self, name: str) -> str:
        take = find_take(self._folder, name)
        if str(take.wav) in (*self._clients(), *(str(each.path) for each in self._takes)):
            raise ThereminError(f"{take.name} is being recorded. Run `theremin record --stop`.")
        return delete_take(take)

    def switch(self, on: bool | None, film: bool = False) -> str:
        path = self.take
        if on is False or (path and on is None):
            if not (ending := self.recording if on is False else [str(path)]):
                raise ThereminError("Nothing is being recorded.")
            self.stops += on is False
            if path:
                self._takes[-1].process.terminate()
                self._takes[-1].stopping = True
            return f"Finishing {' and '.join(ending)}."
        if path:
            self._takes[-1].confirmed, self._takes[-1].age_s = False, 0
            return f"Recording {path}."
        if len(self._takes) >= MAX_PROCESSES:
            raise ThereminError("The last takes are still being finished. Try again.")
        try:
            self._takes.append(self._start(film))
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
            elif not take.confirmed and holds_sound(take.path):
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
        if take.process.returncode == 0 and holds_sound(take.path):
            self.problem = None
            return [Cue.CONFIRMED] * take.stopping
        how = take.process.exit_reason
        why = lines[-1].removeprefix("theremin: ") if lines else f"It stopped ({how}). Try again."
        what = "ended early" if holds_sound(take.path) else "failed"
        self.problem = f"The take {take.path} {what}. {why}"
        return [Cue.REFUSED]

    def _start(self, film: bool) -> _RunningTake:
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
            video = [f"--video={path.with_suffix('.mkv')}"] * film
            process = ChildProcess(
                "recorder",
                "appliance.cli.main:main",
                ["record", str(path), f"--seconds={LONGEST_S}", *video],
                when_orphaned=signal.SIGTERM,  # which lets it finish the file
                output=output.inlet.fileno(),
            )
        except OSError as error:
            raise ThereminError(f"Cannot record into {self._folder}: {error.strerror}.") from error
        return _RunningTake(path, process, output)


def holds_sound(path: Path) -> bool:
    found = stamp(path)
    return found is not None and found.size_bytes > SOUNDING_BYTES
