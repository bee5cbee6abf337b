"""Renders a block of samples from the newest motion and the time at which it will sound."""

import numpy as np
from numpy.typing import NDArray

from appliance.instrument.controls import Controls
from appliance.instrument.motion import Motion
from appliance.settings.schema import Settings
from appliance.sound.cues import Cue, Cues
from appliance.sound.effects.chain import EffectsChain
from appliance.sound.ramp import GainRamp, Ramp, Samples
from appliance.sound.voices.oscillator import LAG_S, Oscillator
from appliance.sound.voices.voice import WavetableVoice


class Renderer:
    """The chain of oscillator, voice, effects and cues. Each stage peaks at 1 at most.

    It works as hard in silence as in play, so a slow board's underruns come before the music.
    """

    def __init__(self, settings: Settings, rate_hz: int, from_db: float = 0) -> None:
        """`from_db` is the ceiling that was heard last. A higher one is reached from there."""
        self._controls, self._oscillator = Controls(settings), Oscillator(rate_hz)
        self._voice = WavetableVoice(settings.voice, rate_hz)
        self._effects = EffectsChain(settings.effects, rate_hz)
        self._cues = Cues(rate_hz)
        self._peak = GainRamp(10 ** (min(from_db, settings.sound.ceiling_db) / 20), rate_hz)
        self._preview = GainRamp(10 ** (settings.tuning.preview_db / 20), rate_hz)
        # How far the second channel has changed from the sound to the preview.
        self._preview_mix = Ramp(float(settings.tuning.preview), rate_hz)
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Change settings in the middle of a note, without a click."""
        self._controls.configure(settings)
        self._voice.configure(settings.voice)
        self._effects.configure(settings.effects)
        self._peak.set_target(10 ** (settings.sound.ceiling_db / 20))
        self._preview.set_target(10 ** (settings.tuning.preview_db / 20))
        self._preview_mix.set_target(float(settings.tuning.preview))

    def mute(self, muted: bool) -> None:
        """Silences the note, its echoes and the preview, but not the cues."""
        self._controls.muted = muted

    def cue(self, cue: Cue) -> None:
        """Start a tone over whatever else sounds, or after the cue that is sounding."""
        self._cues.start(cue)

    def accept(self, motion: Motion, arrival_s: float) -> None:
        self._controls.accept(motion, arrival_s)

    def fade_out(self) -> None:
        """Fade everything out, until the next motion or cue."""
        self._controls.fade_out()
        self._cues.fade_out()

    def restart(self) -> None:
        """Call this after an underrun, so that the next block fades in from silence."""
        self._oscillator.cut()
        self._effects.cut()
        self._cues.cut()

    def render(self, now_s: float, sound_s: float, count: int) -> NDArray[np.float32]:
        """`now_s` is on the clock of arrivals, and `sound_s` on that of the frames.

        While the preview is on or fading off, there is a second column that holds it.
        """
        controls, oscillator = self._controls, self._oscillator
        curves = controls.at(now_s, sound_s + LAG_S, oscillator.steps_s(count))
        tone = oscillator.generate(*curves, count)
        note = self._voice.wave(tone) * tone.levels
        sound = self._effects.around(note, any(tone.volumes), controls.awake(now_s))
        sound, peak = self._cues.over(sound), self._peak.take(count)
        if not (self._preview_mix.target or self._preview_mix.value):
            return (sound * peak).astype(np.float32)
        second: float | Samples = 0.0
        if tone.preview_levels is not None:
            second = np.sin(tone.phases_rad) * tone.preview_levels * self._preview.take(count)
        if self._preview_mix.left:
            second = sound + (second - sound) * self._preview_mix.take(count)
        block = np.empty((count, 2), np.float32)
        block[:, 0], block[:, 1] = sound * peak, second * peak
        return block
