"""Purity, correction, loudness and cost of the sound: `python -m tools.bench.voices`."""

import math
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import click
import numpy as np

from appliance.settings.file.presets import BUILT_IN, PLAIN
from appliance.sound.renderer import Renderer
from appliance.sound.voices.wavetables import FIRST_ROWS
from tools.bench import tones
from tools.bench.command import plot_option, run
from tools.bench.figures import Figure, report
from tools.bench.periods import render_periods

RATE_HZ, PERIOD = 48000, 128
PRESETS = {PLAIN: {}, **BUILT_IN}
# The whole field and back in 4 s, with a vibrato.
PHRASE = tones.moving(lambda t: -1200 * math.cos(t * math.pi / 2) + 30 * math.sin(38 * t))


def purity() -> Iterator[Figure]:
    sine = tones.steady({}, 300)
    yield Figure("sine_error_cents", abs(tones.pitch_track(sine).mean() - 300), most=0.1)
    yield Figure("sine_thd_n_db", tones.stray_db(sine, 440 * 2**0.25, RATE_HZ, 1), most=-90)
    for name in FIRST_ROWS:
        vowels = np.linspace(0, 1, len(FIRST_ROWS[name])).tolist()
        voices = [{"voice.name": name, "voice.brightness": 1.0, "voice.vowel": v} for v in vowels]
        cases = [(voice, rate_hz) for voice in voices for rate_hz in (44100, 48000)]
        pitches = range(3900, -4501, -350)  # C8 to C1
        held = max(tones.held_stray_db(voice, c, rate) for c in pitches for voice, rate in cases)
        yield Figure(f"{name}_held_stray_db", held, most=-70)
        gliding = max(tones.gliding_stray_db(voice, rate) for voice, rate in cases)
        yield Figure(f"{name}_gliding_stray_db", gliding, most=-70)


def correction() -> Iterator[Figure]:
    errors = [
        tones.pitch_track(tones.steady({"tuning.correction": 1.0}, off)).mean()
        for off in (-49, -20, 20, 49)
    ]
    yield Figure("hard_error_cents", max(map(abs, errors)), most=1)
    for amount in (0.5, 0.8):
        kept = min(tones.vibrato_kept(amount, d, hz) for d in (10, 25, 60) for hz in (5, 6.5, 8))
        least = 80 if amount == 0.5 else -math.inf
        yield Figure(f"vibrato_kept_at_{amount}_percent", 100 * kept, least)


def loudness() -> Iterator[Figure]:
    levels = {n: tones.loudness_db(tones.Stage(p).play(PHRASE, 4)) for n, p in PRESETS.items()}
    for name in BUILT_IN:
        yield Figure(f"{name}_over_sine_dba", levels[name] - levels[PLAIN], most=3)


def core_percent(changes: Mapping[str, object]) -> float:
    """The median of five runs, by this thread's CPU time."""
    settings = tones.settings_with({**changes, "sound.period_frames": PERIOD})
    motions = [motion for n in range(960) if (motion := PHRASE(n * tones.FRAME_S))]
    shares = []
    for _ in range(5):
        began_s = time.thread_time()
        periods = render_periods(motions, settings, 0.02)
        shares.append((time.thread_time() - began_s) / (periods * PERIOD / RATE_HZ))
    return 100 * float(np.median(shares))


def cost() -> Iterator[Figure]:
    for name, preset in PRESETS.items():
        yield Figure(f"{name}_core_percent", core_percent(preset), most=5)
    previewing = {**BUILT_IN["cathedral"], "tuning.preview": True}
    yield Figure("cathedral_preview_core_percent", core_percent(previewing))
    presets = [tones.settings_with(preset) for preset in PRESETS.values()]
    began_s = time.thread_time()
    renderer = Renderer(presets[0], 96000)  # a rate whose tables are not yet made
    made_s = time.thread_time()
    for settings in presets:
        renderer.configure(settings)
    yield Figure("configure_ms", 1000 * (time.thread_time() - made_s) / len(presets), most=1)
    yield Figure("construct_ms", 1000 * (made_s - began_s), most=100)


def draw(path: Path) -> None:
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(2, 5, figsize=(20, 9), sharey=True, layout="constrained")
    for (name, preset), axis in zip(PRESETS.items(), axes.flat, strict=False):
        stage = tones.Stage(preset)
        sound = np.concatenate((stage.play(PHRASE, 3), stage.play(tones.absent, 2)))
        with np.errstate(divide="ignore"):
            axis.specgram(sound, NFFT=2048, Fs=RATE_HZ, noverlap=1536, vmin=-130, vmax=-30)
        axis.set(title=name, xlabel="s", ylabel="Hz", ylim=(0, 8000))
    figure.savefig(path)


@click.command(help=__doc__)
@plot_option
def main(plot: Path | None) -> None:
    holds = report(figure for part in (purity, correction, loudness, cost) for figure in part())
    if plot:
        draw(plot)
    raise SystemExit(not holds)


if __name__ == "__main__":
    run(main)
