"""The ALSA writer, on pyalsaaudio 0.11: one period per write, in the format really granted."""

import errno
import importlib
import os
import select
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from appliance.devices.audio import pcm_format
from appliance.devices.audio.sound_cards import DAC_HINT, playback_cards
from appliance.devices.audio.sound_mode import SoundMode
from appliance.errors import ThereminError

# One period plays, one waits, and the third is the time that rendering may take.
PERIODS = 3
WAKE_S = 3.0  # a sound server that wakes a suspended card may take a second or two
STALL_S = 1.0


class Speaker:
    """An open ALSA playback stream. For each period call `wait`, render, then `write`.

    A blocking write would wait after rendering, and so add a period of latency.
    """

    def __init__(self, pcm: Any, mode: SoundMode) -> None:
        self.mode = mode
        self._pcm = pcm
        self._silence = np.zeros(mode.period_frames, np.float32)
        self._empty_turns = 0
        self._due_s = 0.0
        self._written_frames = 0
        self._descriptors = pcm.polldescriptors()
        self._poll = select.poll()
        for descriptor, events in self._descriptors:
            self._poll.register(descriptor, events)

    def prefill(self) -> None:
        """Queue silence, after opening or an underrun: ALSA starts on the first sample it gets."""
        # After an underrun, ALSA refuses the first write and recovers the stream.
        if not self.write(self._silence):
            self.write(self._silence)
        for _ in range(self.mode.buffer_frames // self.mode.period_frames - 2):
            self.write(self._silence)

    def wait(self) -> float | None:
        """Wait for room for a period. Returns the seconds still queued, or None on an underrun."""
        started = self._written_frames > self.mode.buffer_frames
        deadline_s = time.monotonic() + (STALL_S if started else WAKE_S)
        while 0 <= (room_frames := self._pcm.avail()) < self.mode.period_frames:
            if time.monotonic() > deadline_s:
                raise _failure(self.mode.device, "it stopped taking samples")
            ready = dict(self._poll.poll(100))
            # Plugins such as dmix clear their wake-up here, and want every descriptor, in order.
            self._pcm.polldescriptors_revents(
                [(descriptor, ready.get(descriptor, 0)) for descriptor, _ in self._descriptors]
            )
        if room_frames == -errno.EPIPE:
            return None
        if room_frames < 0:
            raise _failure(self.mode.device, os.strerror(-room_frames))
        queued_frames = max(0, self.mode.buffer_frames - room_frames)
        self._empty_turns = 0 if queued_frames else self._empty_turns + 1
        if self._empty_turns > PERIODS:
            self._keep_time()
        return queued_frames / self.mode.rate_hz

    def write(self, samples: NDArray[np.float32]) -> bool:
        """Returns False on an underrun: the block is lost, and the stream is ready again."""
        data = pcm_format.encode(samples, self.mode.format_name, self.mode.channels)
        frames = self._pcm.write(data)
        self._written_frames += max(0, frames)
        return frames != -errno.EPIPE

    def _keep_time(self) -> None:
        """Sleeps for a period. ALSA's `null` has no clock, so the loop would otherwise spin."""
        now_s = time.monotonic()
        self._due_s = max(self._due_s + self.mode.period_s, now_s)
        time.sleep(self._due_s - now_s)


@contextmanager
def open_speaker(device: str, rate_hz: int, period_frames: int) -> Iterator[Speaker]:
    alsa = _import_alsa()
    try:
        # S16 is asked for because ALSA replaces a refused format by the card's narrowest.
        pcm = alsa.PCM(
            type=alsa.PCM_PLAYBACK,
            mode=alsa.PCM_NONBLOCK,
            device=device,
            rate=rate_hz,
            channels=2,
            format=alsa.PCM_FORMAT_S16_LE,
            periodsize=period_frames,
            periods=PERIODS,
        )
    except (alsa.ALSAAudioError, ValueError) as error:
        raise _refusal(device, _cause(error)) from error
    try:
        yield Speaker(pcm, _granted(device, pcm.info()))
    except alsa.ALSAAudioError as error:
        raise _failure(device, _cause(error)) from error
    finally:
        with suppress(alsa.ALSAAudioError):
            pcm.drop()  # or `close` would wait for a dead device to drain
        pcm.close()


def _import_alsa() -> ModuleType:
    try:
        alsa = importlib.import_module("alsaaudio")
        _ = alsa.PCM.polldescriptors_revents  # new in 0.11; older versions also hide underruns
    except (ImportError, AttributeError) as error:
        raise ThereminError(
            "Live play needs pyalsaaudio 0.11, which is not installed. "
            "Run `sudo apt install build-essential python3-dev libasound2-dev`, "
            "and install this program again with its extra, as '.[live]'."
        ) from error
    return alsa


def _granted(device: str, info: dict[str, Any]) -> SoundMode:
    if not pcm_format.is_supported(info["format_name"]):
        raise ThereminError(
            f"Sound device {device!r} takes only {info['format_name']} samples. "
            "Set sound.device to its plughw: or hdmi: name from `aplay -L`."
        )
    keys = "rate", "channels", "format_name", "period_size", "buffer_size", "card_no"
    return SoundMode(device, *(info[key] for key in keys))


def _cause(error: Exception) -> str:
    """pyalsaaudio's errors carry no errno, only the text "strerror [device]"."""
    return str(error).partition(" [")[0]


def _refusal(device: str, cause: str) -> ThereminError:
    if cause == os.strerror(errno.EBUSY):
        hint = "Close the program that plays on it, or set sound.device=default to share it."
    elif cause in (os.strerror(errno.EACCES), os.strerror(errno.EPERM)):
        hint = "Run `sudo usermod -aG audio $USER` and log in again."
    elif cards := playback_cards():
        # To an account outside the group, a card that is there is "No such device".
        hint = (
            f"Set sound.device to one of {', '.join(card.device for card in cards)}, "
            "and check that you are in the audio group."
        )
    else:
        hint = (
            "No sound card was found. Plug one in, or set sound.device to a name from `aplay -L`. "
            f"{DAC_HINT}"
        )
    return ThereminError(f"Cannot open sound device {device!r}: {cause}. {hint}")


def _failure(device: str, cause: str) -> ThereminError:
    return ThereminError(f"Sound device {device!r} failed: {cause}. Check that it is plugged in.")
