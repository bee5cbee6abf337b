"""Decodes a backing track into memory that the audio process shares.

A child does the decoding, so that no file can hold up or crash the supervisor.
"""

import io
import os
import sys
from pathlib import Path

from appliance.errors import ThereminError
from appliance.media.files import check_track
from appliance.service.ipc.track_memory import FRAME_BYTES, room_frames
from appliance.storage.atomic import stamp
from appliance.system.child_process import ChildProcess
from appliance.system.output_pipe import OutputPipe

SHORTEST_S = 0.1
PATIENCE_S = 180.0


class TrackLoader:
    """Holds the one track that is in memory, or on its way there, or why it is not."""

    def __init__(self, memory: io.FileIO) -> None:
        self._memory = memory
        self._loaded: object = None
        self._child: tuple[ChildProcess, OutputPipe] | None = None
        self._age_s = 0.0
        self.path: Path | None = None
        self.frames = self.rate_hz = 0
        self.problem: str | None = None

    @property
    def loading(self) -> bool:
        return self._child is not None

    def is_current(self, path: Path | None, rate_hz: int) -> bool:
        """Whether this file, as it is now, is the one that was last loaded or refused."""
        return self._loaded == (path, rate_hz, path and stamp(path))

    def load(self, path: Path | None, rate_hz: int) -> None:
        """The caller stops the track first. Its fade is over before the child has started up."""
        self.close()
        self._loaded = path, rate_hz, path and stamp(path)
        self.path, self.rate_hz, self.frames, self.problem = path, rate_hz, 0, None
        if path:
            output, self._age_s = OutputPipe(), 0.0
            try:
                arguments = f"{__name__}:decode", path, rate_hz, self._memory
                child = ChildProcess("backing", *arguments, output=output.inlet.fileno())
                self._child = child, output
            except OSError as error:
                output.close()
                self.problem = f"Cannot start to read {path}: {error.strerror}."

    def tick(self, waited_s: float) -> None:
        if not self._child:
            return
        child, output = self._child
        self._age_s += waited_s
        if child.poll() is None and self._age_s < PATIENCE_S:
            return
        last_line = "".join(output.lines(last=True)[-1:])
        if child.returncode == 0:
            self.frames = int(last_line)
        elif child.returncode == 1 and last_line:
            self.problem = last_line
        else:
            how = "it took too long" if child.returncode is None else child.exit_reason
            self.problem = f"Cannot read {self.path}: {how}. Convert it to a WAV or FLAC."
        self.close()

    def close(self) -> None:
        if self._child:
            (child, output), self._child = self._child, None
            child.kill()
            child.ends_within(0.1)
            output.close()


def decode(path: Path, rate_hz: int, memory: io.FileIO) -> None:
    """The child's work. Its last line is the count of frames, or else the reason for a refusal."""
    os.nice(10)  # the camera and the sound come first
    from appliance.media.sound_file import read_sound

    frames, room = 0, room_frames(memory)
    try:
        check_track(path)
        for rows in read_sound(path, rate_hz, stereo=True):
            if frames + rows.shape[1] > room:
                raise ThereminError(
                    f"{path} is longer than {room / rate_hz / 60:.3g} minutes, the limit "
                    f"at {rate_hz} Hz. Shorten it."
                )
            samples = (rows.T * 32767).round().astype("=i2")
            os.pwrite(memory.fileno(), samples.tobytes(), frames * FRAME_BYTES)
            frames += len(samples)
        if frames < SHORTEST_S * rate_hz:
            raise ThereminError(f"{path} is shorter than {SHORTEST_S} s. Name a longer track.")
    except ThereminError as error:
        sys.exit(" ".join(str(error).split("\n")))
    print(frames)
