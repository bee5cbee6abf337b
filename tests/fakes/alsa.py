"""pyalsaaudio 0.11 as its source behaves, for the cards and faults that plugins cannot give."""

import errno

import numpy as np


class FakeAlsa:
    """Stands in for the module. Its card takes a period whenever asked, with two still queued."""

    PCM_PLAYBACK, PCM_NONBLOCK, PCM_FORMAT_S16_LE = 0, 1, 2

    class ALSAAudioError(Exception):
        pass

    def __init__(self):
        self.refusal = None
        self.granted = {}
        self.opened = []
        self.before_write = lambda pcm: None
        self.PCM = type("PCM", (_Pcm,), {"alsa": self})


class _Pcm:
    """An open stream, which records each block that is written to it."""

    def __init__(self, *, device, rate, channels, periodsize, periods, **_):
        if self.alsa.refusal:
            raise self.alsa.ALSAAudioError(f"{self.alsa.refusal} [{device}]")
        asked = {"rate": rate, "channels": channels, "period_size": periodsize}
        self._info = asked | {"format_name": "S16_LE", "card_no": -1} | self.alsa.granted
        self._info["buffer_size"] = periods * self._info["period_size"]
        self.room = self._info["period_size"]
        self.blocks = []  # the first channel of each write; None marks an underrun
        self.closed = self.unplugged = False
        self.alsa.opened.append(self)

    def info(self):
        return self._info

    def underrun(self):
        self.room = -errno.EPIPE

    def avail(self):
        return self.room

    def write(self, data):
        self.alsa.before_write(self)
        self._check()
        if self.room == -errno.EPIPE:  # the block is discarded, and the stream prepared again
            self.room = self._info["period_size"]
            self.blocks.append(None)
            return -errno.EPIPE
        frames = np.frombuffer(data, "<i2").reshape(-1, self._info["channels"])
        assert len(frames) == self._info["period_size"]
        self.blocks.append(frames[:, 0] / 32767)
        return len(frames)

    def polldescriptors(self):
        return []

    def polldescriptors_revents(self, descriptors):
        return 0

    def drop(self):
        self._check()
        return 0

    def close(self):
        self.closed = True

    def _check(self):
        if self.closed or self.unplugged:
            cause = "PCM device is closed" if self.closed else "No such device [hw:0]"
            raise self.alsa.ALSAAudioError(cause)
