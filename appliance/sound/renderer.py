"""Renders a block of samples from the newest motion and the time at which it will sound."""

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from appliance.instrument.controls import Controls
from appliance.instrument.motion import Motion
from appliance.settings.schema import Settings, music
from appliance.sound.accompaniment.mixer import Accompaniment
from appliance.sound.cues import Cue, Cues
from appliance.sound.effects.chain import EffectsChain
from appliance.sound.ramp import GainRamp, Ramp, Samples
from appliance.sound.voices.oscillator import LAG_S, Oscillator
from appliance.sound.voices.voice import WavetableVoice

EARPIECE_CUES = 2  # times their usual share, since the earpiece is quiet already


class Renderer:
    """The chain of oscillator, voice, effects, accompaniment and cues. Each peaks at 1 at most.

    It works as hard in silence as in play, so a slow board's underruns come before the music.
    """

    def __init__(
        self,
        settings: Settings,
        rate_hz: int,
        from_db: float = 0,
        stereo: bool = False,
        accompaniment: Accompaniment | None = None,
    ) -> None:
        """`from_db` is the ceiling that was heard last. A higher one is reached from there."""
        self._controls, self._oscillator = Controls(settings), Oscillator(rate_hz)
        self._voice = WavetableVoice(settings.voice, rate_hz)
        self._effects = EffectsChain(_effects_of(settings), rate_hz, stereo)
        self._cues = Cues(rate_hz)
        self.accompaniment = accompaniment or Accompaniment(rate_hz, stereo)
        self._peak = GainRamp(10 ** (min(from_db, settings.sound.ceiling_db) / 20), rate_hz)
        self._preview = GainRamp(10 ** (settings.tuning.preview_db / 20), rate_hz)
        # How far the second channel has changed from the sound to the earpiece.
        self._preview_mix = Ramp(float(settings.tuning.preview), rate_hz)
        self._aside_sizes: float | None = None
        self.configure(settings)
        self.mute(False)
        self.accompaniment.cut()

    @property
    def earpiece(self) -> bool:
        """Whether a block's second column is the earpiece's, and not the right loudspeaker's."""
        return bool(self._preview_mix.target or self._preview_mix.value)

    def configure(self, settings: Settings) -> None:
        """Change settings in the middle of a note, without a click."""
        self._controls.configure(settings)
        self._voice.configure(settings.voice)
        self._effects.configure(_effects_of(settings))
        self.accompaniment.configure(settings)
        self._peak.set_target(10 ** (settings.sound.ceiling_db / 20))
        self._preview.set_target(10 ** (settings.tuning.preview_db / 20))
        self._preview_mix.set_target(float(settings.tuning.preview))
        self._steering = settings.voice
        self.steer(self._aside_sizes)

    def mute(self, muted: bool) -> None:
        """Silences all that the audience hears but the cues. The earpiece goes on."""
        self._controls.muted = muted
        self.accompaniment.mute(muted)

    def cue(self, cue: Cue) -> None:
        """Start a tone over whatever else sounds, or after the cue that is sounding."""
        self._cues.start(cue)

    def accept(self, motion: Motion, arrival_s: float) -> None:
        self._controls.accept(motion, arrival_s)

    def steer(self, aside_sizes: float | None) -> None:
        """Takes the volume hand's sideways place. While that is unknown, the last one holds."""
        if aside_sizes is not None:
            self._aside_sizes, steered = aside_sizes, self._steering.sideways
            for controls in (self._voice.colour, self._effects.sends):
                if steered in controls:
                    controls[steered] = _sideways(aside_sizes, self._steering)

    def fade_out(self) -> None:
        """Fade everything out. The note and the cues come back with the next motion or cue."""
        self._controls.fade_out()
        self._cues.fade_out()
        self.accompaniment.fade_out()

    def restart(self) -> None:
        """Call this after an underrun, so that the next block fades in from silence."""
        self._oscillator.cut()
        self._effects.cut()
        self._cues.cut()
        self.accompaniment.cut()

    def render(self, now_s: float, sound_s: float, count: int) -> NDArray[np.float32]:
        """`now_s` is on the clock of arrivals, and `sound_s` on that of the frames.

        There is a second column while the earpiece is on, or while left and right may differ.
        """
        controls, oscillator = self._controls, self._oscillator
        curves = controls.at(now_s, sound_s + LAG_S, oscillator.steps_s(count))
        tone = oscillator.generate(*curves, count)
        note = self._voice.wave(tone) * tone.levels
        sound = self._effects.around(note, any(tone.volumes), controls.awake(now_s))
        second: Samples | None = None
        if self.earpiece:
            levels = tone.preview_levels
            second = np.zeros(count) if levels is None else np.sin(tone.phases_rad) * levels
        sound, second = self.accompaniment.around(sound, second)
        mix, peak = self._preview_mix.take(count), self._peak.take(count)
        if cued := self._cues.take(count):
            cue, share = cued
            sound = sound + (cue - sound) * (share * (1 - mix))
            if second is not None:
                second = second + (cue - second) * (share * EARPIECE_CUES)
        if second is None:
            return (sound * peak).T.astype(np.float32)
        left, right = sound if sound.ndim == 2 else (sound, sound)
        second = second * self._preview.take(count)
        if not isinstance(mix, float):
            second = right + (second - right) * mix
        block = np.empty((count, 2), np.float32)
        block[:, 0], block[:, 1] = left * peak, second * peak
        return block


def _effects_of(settings: Settings) -> music.Effects:
    """The earpiece leaves the audience one channel."""
    return replace(settings.effects, width=0.0) if settings.tuning.preview else settings.effects


def _sideways(aside_sizes: float, voice: music.Voice) -> float:
    """From 0 to 1, as the volume hand moves from `voice.sideways_from` to `voice.sideways_to`."""
    share = (aside_sizes - voice.sideways_from) / (voice.sideways_to - voice.sideways_from)
    return min(share, 1.0) if share > 0 else 0.0
