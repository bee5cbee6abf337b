"""The looper's join, the report's accuracy and their cost: `python -m tools.bench.practice`."""

import itertools
import math
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
import numpy as np
import soundfile
from scipy import signal

from appliance.commands import Loop
from appliance.practice.report import report_take
from appliance.settings.file.presets import BUILT_IN
from appliance.sound.accompaniment.mixer import StartTrack
from appliance.sound.voices.oscillator import Oscillator
from appliance.sound.voices.voice import WavetableVoice
from appliance.sound.voices.wavetables import FIRST_ROWS
from tools.bench import tones
from tools.bench.command import run
from tools.bench.figures import Figure, report
from tools.bench.voices import PERIOD, PHRASE, RATE_HZ

VOICES = "sine", *FIRST_ROWS


class Sung(NamedTuple):
    cents: float
    length_s: float = 1.0
    vibrato_hz: float = 0.0
    vibrato_cents: float = 0.0
    rest_s: float = 0.1  # after it; without a rest it slides to the next note


def synthesized(notes: list[Sung], voice: str = "sine", slide_s: float = 0.08) -> tones.Sound:
    """Straight from the oscillator, so that its pitch is known exactly."""
    oscillator = Oscillator(RATE_HZ)
    player = WavetableVoice(tones.settings_with({"voice.name": voice}).voice, RATE_HZ)
    steps_s, blocks, last = np.array(oscillator.steps_s(480)), [], None
    for note in notes:
        for start_s in np.arange(0, note.length_s + note.rest_s - 1e-6, 0.01):
            times_s = start_s + steps_s
            cents = note.cents + note.vibrato_cents * np.sin(math.tau * note.vibrato_hz * times_s)
            if last and not last.rest_s:
                left = np.cos(np.minimum(times_s / slide_s, 1) * math.pi / 2) ** 2
                cents += (last.cents - note.cents) * left
            volumes = (times_s <= note.length_s + 1e-6) * 0.25
            tone = oscillator.generate(cents.tolist(), volumes.tolist(), None, 480)
            blocks.append(player.wave(tone) * tone.levels)
        last = note
    return np.concatenate(blocks)


def report_errors(notes: list[Sung], voice: str, folder: Path) -> tuple[float, float, float]:
    """The worst error of pitch in cents, and of the vibrato's rate and depth in percent."""
    soundfile.write(take := folder / "take.wav", synthesized(notes, voice), RATE_HZ, "PCM_24")
    found = report_take(take, tones.settings_with({}).tuning).notes
    if len(found) != len(notes):
        return math.inf, math.inf, math.inf

    def percent(read: float | None, true: float) -> float:
        return 100 * abs((read or 0) / true - 1) if true else math.inf if read else 0.0

    errors = [
        (
            abs(read.note_cents + read.error_cents - true.cents),
            percent(read.vibrato_hz, true.vibrato_hz),
            percent(read.vibrato_cents, true.vibrato_cents),
        )
        for read, true in zip(found, notes, strict=True)
    ]
    return tuple(np.max(errors, axis=0).tolist())


def random_notes(count: int, seed: int) -> list[Sung]:
    """From A1 to C7. Half are slid into, and three in four have a vibrato."""
    random, notes, semitone = np.random.default_rng(seed), [], 0
    for _ in range(count):
        semitone = random.choice([s for s in range(-36, 28) if 2 <= abs(s - semitone) <= 19])
        rate_hz, depth = random.uniform((4, 8), (8, 70)) * (random.random() < 0.75)
        cents, length_s = 100 * semitone + random.uniform(-45, 45), random.integers(80, 160) / 100
        notes.append(Sung(cents, length_s, rate_hz, depth, random.choice((0, 0.1))))
    return notes


def accuracy() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        for seed, voice in enumerate(VOICES):
            cents, rate, depth = report_errors(random_notes(60, seed), voice, Path(folder))
            yield Figure(f"{voice}_report_error_cents", cents, most=2)
            yield Figure(f"{voice}_vibrato_rate_error_percent", rate, most=10)
            yield Figure(f"{voice}_vibrato_depth_error_percent", depth, most=10)


def looped(place: float, length_s: float, glide_per_s: float = 0.0) -> tones.Sound:
    """Two turns of a loop alone, which was begun and closed in the middle of a loud note."""
    stage, script = tones.Stage({}, block=PERIOD), tones.moving(lambda t: place + glide_per_s * t)
    stage.play(script, 0.4)
    for part_s in (length_s, 0.1):
        stage.arrange(Loop())
        stage.play(script, part_s)
    stage.play(tones.absent, 0.1)
    return stage.play(tones.absent, 2 * length_s)


def join_click_db(sound: tones.Sound) -> float:
    """The peak above 4 kHz, where these notes have nothing, beside the sound's own peak."""
    hiss = signal.sosfilt(signal.butter(12, 4000, "high", fs=RATE_HZ, output="sos"), sound)
    return 20 * math.log10(np.abs(hiss[1000:]).max() / np.abs(sound).max())


def joins() -> Iterator[Figure]:
    cases = itertools.product(range(-1200, 1201, 400), (0.3, 0.417, 0.53), (0, -700))
    yield Figure("join_click_db", max(join_click_db(looped(*case)) for case in cases), most=-60)


def core_percent(changes: Mapping[str, object], everything: bool = False) -> float:
    """In stereo, overdubbing a loop over a backing track. The median of five runs' CPU time."""
    track = np.random.default_rng(0).integers(-30000, 30000, (30 * RATE_HZ, 2), np.int16)
    stage = tones.Stage(changes, RATE_HZ, PERIOD, stereo=True, track=track)
    stage.arrange(StartTrack(len(track), RATE_HZ), Loop("record"))
    if everything:
        stage.arrange(drone=(-1200, True), bpm=120)
    stage.blocks(PHRASE, 4)
    stage.arrange(Loop("overdub"))
    shares, now_s = [], 4.0
    motions = [PHRASE(now_s + n * tones.FRAME_S) for n in range(20 * 120)]
    for first in range(0, len(motions), 480):
        began_s = time.thread_time()
        for motion in filter(None, motions[first : first + 480]):
            while now_s < motion.time_s:
                stage.renderer.render(now_s, now_s + 0.02, PERIOD)
                now_s += PERIOD / RATE_HZ
            stage.renderer.accept(motion, now_s)
            stage.renderer.steer(1.1 + 0.3 * math.sin(now_s))
        shares.append((time.thread_time() - began_s) / (480 * tones.FRAME_S))
    return 100 * float(np.median(shares))


def cost() -> Iterator[Figure]:
    shares = {name: core_percent(preset) for name, preset in BUILT_IN.items()}
    heaviest = max(shares, key=shares.__getitem__)
    yield Figure(f"{heaviest}_looper_backing_core_percent", shares[heaviest], most=8)
    steered = {**BUILT_IN["cathedral"], "voice.sideways": "vowel", "tuning.preview": True}
    yield Figure("everything_at_once_core_percent", core_percent(steered, everything=True))


@click.command(help=__doc__)
def main() -> None:
    raise SystemExit(not report(figure for part in (joins, accuracy, cost) for figure in part()))


if __name__ == "__main__":
    run(main)
