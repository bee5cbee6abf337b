"""Plays scripted hands through the renderer, and measures what comes out with none of its code."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from appliance.instrument.motion import Kinematics, Motion, PlayState
from appliance.instrument.note_choice import NoteChooser
from appliance.settings.schema import Settings
from appliance.sound.accompaniment.backing import NO_FRAMES, Frames
from appliance.sound.accompaniment.mixer import Accompaniment, Arrangement, Event
from appliance.sound.channels import interleave
from appliance.sound.renderer import Renderer
from appliance.sound.voices.oscillator import Oscillator
from appliance.sound.voices.voice import WavetableVoice

Sound = NDArray[np.float64]
Script = Callable[[float], Motion | None]  # None is a frame that never came

FRAME_S = 1 / 120
# The field's middle is then F#4, and a place is worth three and a half times as many cents.
WIDE = {"tuning.lowest": "C1", "tuning.highest": "C8"}


def settings_with(changes: Mapping[str, object]) -> Settings:
    tree: dict[str, dict[str, object]] = {}
    for name, value in changes.items():
        section, key = name.split(".")
        tree.setdefault(section, {})[key] = value
    return msgspec.convert(tree, Settings)


def wide_place(pitch_cents: float) -> float:
    return (pitch_cents + 300) / 3.5


def moving(place: Callable[[float], float], height: float = 1.0) -> Script:
    """A hand that is tracked without error."""

    def script(time_s: float) -> Motion:
        before, now, after = place(time_s - 1e-4), place(time_s), place(time_s + 1e-4)
        course = Kinematics(now, (after - before) / 2e-4, (after - 2 * now + before) / 1e-8)
        return Motion(time_s, FRAME_S, PlayState.PLAYING, course, Kinematics(height), 0.02)

    return script


def holding(place: float = 0.0, height: float = 1.0) -> Script:
    return moving(lambda _: place, height)


def absent(time_s: float) -> Motion:
    return Motion(time_s, FRAME_S, PlayState.NO_HANDS)


class Stage:
    """A renderer and its clock, so that a piece can be played in parts."""

    def __init__(
        self,
        changes: Mapping[str, object],
        rate_hz: int = 48000,
        block: int = 400,
        stereo: bool = False,
        track: Frames = NO_FRAMES,
    ):
        self.along = Accompaniment(rate_hz, stereo, track)
        self.renderer = Renderer(settings := settings_with(changes), rate_hz, 0, stereo, self.along)
        self.arrangement = Arrangement()
        self._chooser, self._tuning = NoteChooser(), settings.tuning
        self._rate_hz, self._block = rate_hz, block
        self._made, self._frame_s = 0, 0.0

    def arrange(self, *events: Event, **changes: Any) -> None:
        numbered = tuple(enumerate(events, self.along.along.last_event + 1))
        self.arrangement = self.arrangement._replace(events=numbered, **changes)
        self.along.arrange(self.arrangement)

    def blocks(self, script: Script, length_s: float) -> list[NDArray[np.float32]]:
        blocks, end = [], self._made + round(length_s * self._rate_hz)
        while self._made < end:
            now_s, count = self._made / self._rate_hz, min(self._block, end - self._made)
            while self._frame_s <= now_s + 1e-9:
                if motion := script(self._frame_s):
                    self.renderer.accept(
                        self._chooser.with_target(motion, self._tuning), self._frame_s
                    )
                self._frame_s += FRAME_S
            blocks.append(self.renderer.render(now_s, now_s, count))
            self._made += count
        return blocks

    def play(self, script: Script, length_s: float) -> Sound:
        """It has two columns if any block has, as on a card."""
        blocks = self.blocks(script, length_s)
        columns = max(block.ndim for block in blocks)
        sound = np.concatenate([interleave(block, columns) for block in blocks]).astype(np.float64)
        return sound if columns == 1 else sound.reshape(-1, 2)


def steady(changes: Mapping[str, object], place: float, rate_hz: int = 48000) -> Sound:
    """Half a second at full volume, after the fade in."""
    stage = Stage(changes, rate_hz)
    stage.play(holding(place), 0.35)
    return stage.play(holding(place), 0.5)


def rises(sound: NDArray[np.floating]) -> Sound:
    """The rising zero crossings, in samples and their fractions."""
    before = np.flatnonzero((sound[:-1] < 0) & (sound[1:] >= 0))
    return np.asarray(before + sound[before] / (sound[before] - sound[before + 1]), np.float64)


def pitch_track(sound: Sound, rate_hz: int = 48000) -> Sound:
    """Cents from A4 in each cycle of a sine."""
    return 1200 * np.log2(rate_hz / np.diff(rises(sound)) / 440)


def spectrum(sound: Sound, rate_hz: int) -> tuple[Sound, Sound]:
    """Hertz and power. A steady tone fills five bins to either side, and leaks under -105 dB."""
    power = np.abs(np.fft.rfft(sound * np.kaiser(len(sound), 14))) ** 2
    return np.arange(len(power), dtype=np.float64) * (rate_hz / len(sound)), power


def stray_db(
    sound: Sound, pitch_hz: float, rate_hz: int, harmonics: float = math.inf, sweep: float = 0
) -> float:
    """All the power beside the harmonics, which may move by the share `sweep`, to the whole."""
    hz, power = spectrum(sound, rate_hz)
    nearest_hz = np.clip(np.rint(hz / pitch_hz), 1, harmonics) * pitch_hz
    stray = np.abs(hz - nearest_hz) > 5 * hz[1] + sweep * nearest_hz
    return 10 * math.log10(power[stray].sum() / power.sum())


def held_stray_db(changes: Mapping[str, object], pitch_cents: float, rate_hz: int) -> float:
    sound = steady({**WIDE, **changes}, wide_place(pitch_cents), rate_hz)
    return stray_db(sound, 440 * 2 ** (pitch_cents / 1200), rate_hz)


def gliding_stray_db(changes: Mapping[str, object], rate_hz: int) -> float:
    """The worst 1024 samples of a glide from C6 to C8, at an octave a second.

    The glide goes straight to the oscillator: prediction would add a ripple at the frame rate.
    """
    oscillator, voice = Oscillator(rate_hz), WavetableVoice(settings_with(changes).voice, rate_hz)
    size, strays_db = 1024, []
    steps_s = oscillator.steps_s(size)
    for start in range(0, 2 * rate_hz - size, size):
        cents = [1500 + 1200 * (start / rate_hz + step_s) for step_s in steps_s]
        wave = voice.wave(oscillator.generate(cents, [1.0] * len(cents), None, size))
        pitch_hz = 440 * 2 ** (cents[len(cents) // 2] / 1200)
        strays_db.append(stray_db(wave, pitch_hz, rate_hz, sweep=0.5 * size / rate_hz))
    return max(strays_db[1:])  # the first holds the onset


def vibrato_kept(correction: float, depth_cents: float, rate_hz: float) -> float:
    """The share of a vibrato's depth that is left, around a note 20 cents sharp."""
    script = moving(lambda time_s: 20 + depth_cents * math.sin(math.tau * rate_hz * time_s))
    depths = []
    for amount in (correction, 0.0):
        stage = Stage({"tuning.correction": amount})
        stage.play(script, 0.6)
        depths.append(np.ptp(pitch_track(stage.play(script, 0.5))))
    return float(depths[0] / depths[1])


def loudness_db(sound: Sound, rate_hz: int = 48000) -> float:
    """A-weighted, from any one reference."""
    hz, power = np.fft.rfftfreq(len(sound), 1 / rate_hz), np.abs(np.fft.rfft(sound)) ** 2
    low, high = (hz**2 + 107.7**2) * (hz**2 + 737.9**2), (hz**2 + 20.6**2) * (hz**2 + 12194**2)
    return 10 * math.log10((power * hz**8 / low / high**2).sum() / len(sound) ** 2)
