"""Writes one performance to the files that were asked for: all of them, or none."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from appliance.calibration.geometry import Calibration
from appliance.media.midi_file import midi_writer
from appliance.media.output_kinds import MIDI, OVERLAY, TRACE, WAV
from appliance.media.overlay import overlay_writer
from appliance.media.overwrite import drafted
from appliance.media.trace import trace_writer
from appliance.media.wav import wav_writer
from appliance.pipeline.offline import Moment, Samples, Setup, setup_at
from appliance.settings.schema import Settings
from appliance.sound.channels import audience, mono


class Outputs(NamedTuple):
    wav: Path | None = None
    trace: Path | None = None
    overlay: Path | None = None
    midi: Path | None = None


_KINDS = WAV, TRACE, OVERLAY, MIDI  # in the order of `Outputs`


class Summary(NamedTuple):
    length_s: float
    frames: int
    tracked_frames: int


def write_take(
    events: Iterable[Moment | Samples],
    outputs: Outputs,
    settings: Settings,
    inputs: Sequence[Path] = (),
    delay_s: float = 0,
    calibration: Calibration | None = None,
    changes: Sequence[Setup] = (),
    force: bool = False,
) -> Summary:
    """`delay_s`, `calibration` and `changes` are those that the events were played with."""
    moment_sinks: list[Callable[[Moment, Setup], None]] = []
    sound_sinks: list[Callable[[Samples], None]] = []
    first = Setup(settings, calibration)
    samples = frames = tracked_frames = 0
    named = [(path, kind) for path, kind in zip(outputs, _KINDS, strict=True) if path]
    with drafted(named, inputs, force) as drafts, contextlib.ExitStack() as writers:
        if outputs.wav:
            wav = wav_writer(drafts[outputs.wav], settings.sound.rate_hz)
            sound_sinks.append(writers.enter_context(wav))
        if outputs.trace:
            trace = trace_writer(drafts[outputs.trace])
            moment_sinks.append(writers.enter_context(trace))
        if outputs.overlay:
            film = overlay_writer(drafts[outputs.overlay], settings.sound.rate_hz)
            overlay = writers.enter_context(film)
            moment_sinks.append(overlay.add_moment)
            earpiece = any(setup.settings.tuning.preview for setup in (first, *changes))
            sound_sinks.append(lambda block: overlay.add_samples(mono(audience(block, earpiece))))
        if outputs.midi:
            midi = writers.enter_context(midi_writer(drafts[outputs.midi], settings, delay_s))
            moment_sinks.append(midi.add_moment)
            sound_sinks.append(midi.add_samples)
        for event in events:
            if isinstance(event, Moment):
                frames += 1
                tracked_frames += event.motion.tracked
                setup = setup_at(event.frame.time_s, first, changes)
                for add_moment in moment_sinks:
                    add_moment(event, setup)
            else:
                samples += len(event)
                for add_samples in sound_sinks:
                    add_samples(event)
    return Summary(samples / settings.sound.rate_hz, frames, tracked_frames)
