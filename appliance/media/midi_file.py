"""Writes what live MIDI would send as a Standard MIDI File, on the same clock as the WAV."""

import contextlib
from array import array
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import mido

from appliance.instrument.motion import Motion
from appliance.media.output_kinds import MIDI_TRACK_NAME
from appliance.midi_osc.midi_stream import MidiStream
from appliance.midi_osc.sampler import STEP_S, Sampler
from appliance.pipeline.offline import Moment, Samples, Setup
from appliance.settings.schema import Settings

BEAT_US, TICKS_PER_BEAT = 500_000, 960
TICKS_PER_S = TICKS_PER_BEAT * 1_000_000 // BEAT_US


class MidiTrack:
    """Runs the live MIDI code on the video's clock, and collects its messages."""

    def __init__(self, settings: Settings, delay_s: float) -> None:
        self._delay_s, self._rate_hz = delay_s, settings.sound.rate_hz
        self._sampler, self._stream = Sampler(settings), MidiStream(settings)
        self._in_flight: deque[tuple[Motion, float, Settings]] = deque()
        self._settings = settings
        self._due_s = 0.0
        self._samples = 0
        # These are packed, since an hour's two million messages would fill a small board as
        # objects.
        self._ticks, self._sizes, self._data = array("L"), bytearray(), bytearray()
        self._add(0, self._stream.setup())

    def add_moment(self, moment: Moment, setup: Setup) -> None:
        self._in_flight.append((moment.motion, moment.frame.time_s + self._delay_s, setup.settings))
        self._play_until(moment.frame.time_s)

    def add_samples(self, samples: Samples) -> None:
        self._samples += len(samples)

    def finish(self) -> Iterator[mido.Message | mido.MetaMessage]:
        end_s = self._samples / self._rate_hz
        self._play_until(end_s)
        self._add(end_s, self._stream.shutdown())
        yield mido.MetaMessage("track_name", name=MIDI_TRACK_NAME)
        yield mido.MetaMessage("set_tempo", tempo=BEAT_US)
        reached = start = 0
        for tick, size in zip(self._ticks, self._sizes, strict=True):
            yield mido.Message.from_bytes(self._data[start : start + size], time=tick - reached)
            reached, start = tick, start + size
        yield mido.MetaMessage("end_of_track", time=round(end_s * TICKS_PER_S) - reached)

    def _play_until(self, end_s: float) -> None:
        while True:
            arrived = bool(self._in_flight) and self._in_flight[0][1] <= self._due_s
            now_s = self._in_flight[0][1] if arrived else self._due_s
            if now_s >= end_s:
                return
            if arrived:
                self._receive(*self._in_flight.popleft())
            self._add(now_s, self._stream.follow(self._sampler.read(now_s)))
            self._due_s = now_s + STEP_S

    def _receive(self, motion: Motion, arrival_s: float, settings: Settings) -> None:
        if settings != self._settings:
            self._settings = settings
            self._sampler.controls.configure(settings)
            self._add(arrival_s, self._stream.configure(settings))
        self._sampler.accept(motion, arrival_s)

    def _add(self, time_s: float, messages: list[bytes]) -> None:
        for message in messages:
            self._ticks.append(round(time_s * TICKS_PER_S))
            self._sizes.append(len(message))
            self._data += message


@contextlib.contextmanager
def midi_writer(path: Path, settings: Settings, delay_s: float) -> Iterator[MidiTrack]:
    track = MidiTrack(settings, delay_s)
    yield track
    mido.MidiFile(type=0, ticks_per_beat=TICKS_PER_BEAT, tracks=[track.finish()]).save(path)
