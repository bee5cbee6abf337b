"""Turns the newest motion into pitch and volume, for the voice and for MIDI and OSC alike."""

import math
from typing import NamedTuple

from appliance.instrument.extrapolation import Extrapolator
from appliance.instrument.loudness import amplitude
from appliance.instrument.motion import LARGEST, Motion, PlayState
from appliance.instrument.pitch_correction import PitchCorrector
from appliance.instrument.tuning import PitchRange
from appliance.settings.schema import Settings
from appliance.vision.frame import DROPOUT_S

FADE_IN_S, FADE_OUT_S = 0.3, 0.02
PREVIEW_FADE_IN_S = 0.05
PREVIEW_UNDER = 0.05  # the note's amplitude at which the preview has given way to it


class Curves(NamedTuple):
    """The controls at each step of a block. Lists are faster than numpy for so few values."""

    pitches_cents: list[float]  # from 440 Hz, as they sound
    volumes: list[float]  # amplitudes from 0 to 1
    previews: list[float] | None  # the preview's amplitudes, while it is on


class _Gate:
    """Fades a level in and out along a smoothstep. It is open until its motion goes stale."""

    def __init__(self, fade_in_s: float) -> None:
        self._fade_in_s = fade_in_s
        self.stale_s, self.share = -math.inf, 0.0

    def apply(self, levels: list[float], rising: bool, into_s: list[float]) -> list[float]:
        if self.share == rising:
            return levels if rising else [0.0] * len(levels)
        fade_s = self._fade_in_s if rising else -FADE_OUT_S
        shares = [min(max(self.share + time_s / fade_s, 0.0), 1.0) for time_s in into_s]
        self.share = shares[-1]
        return [level * s * s * (3 - 2 * s) for level, s in zip(levels, shares, strict=True)]


class Controls:
    """Extrapolates the last motion, corrects its pitch, and fades the note and the preview."""

    def __init__(self, settings: Settings, sliding: bool = True) -> None:
        """Without `sliding`, hard correction jumps from note to note."""
        self.muted = False  # for the audience: the preview goes on
        self._extrapolator = Extrapolator(Motion(0, 0, PlayState.NO_HANDS))
        self._correction = PitchCorrector(settings.tuning, sliding)
        self._note, self._preview = _Gate(FADE_IN_S), _Gate(PREVIEW_FADE_IN_S)
        self._stale_s = -math.inf
        self._room = 0.0  # how much of the preview the note left audible
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Change settings in the middle of a note."""
        self._range = PitchRange(settings.tuning)
        self._correction.configure(settings.tuning)
        self._curve, self._previewing = settings.voice.volume_curve, settings.tuning.preview

    def accept(self, motion: Motion, arrival_s: float) -> None:
        if not (tracked := motion.tracked):
            self._note.stale_s = self._preview.stale_s = -math.inf
        numbers, target = (motion.time_s, motion.interval_s, motion.lead_s), motion.target or ()
        if not math.hypot(*numbers, *motion.field_cents, *motion.height, *target) < LARGEST:
            return
        self._stale_s = arrival_s + max(DROPOUT_S, 0.5 * motion.interval_s) + motion.interval_s
        if tracked:
            self._note.stale_s = self._preview.stale_s = self._stale_s
        elif self._previewing and motion.pitched:
            self._preview.stale_s = self._stale_s
            if self._note.share:
                return  # this motion has no height, and the fading note still needs the last one
        else:
            return
        if not (self._note.share or self._preview.share):
            self._extrapolator = Extrapolator(motion)
            self._correction.restart()
        self._extrapolator.accept(motion)
        self._correction.accept(motion)

    def fade_out(self) -> None:
        """Fade out, until the next motion."""
        self._stale_s = self._note.stale_s = self._preview.stale_s = -math.inf

    def awake(self, now_s: float) -> bool:
        """Whether the audience may hear anything: motions are arriving, with or without hands."""
        return now_s < self._stale_s and not self.muted

    def at(self, now_s: float, sound_s: float, into_s: list[float]) -> Curves:
        """The controls at the even steps `into_s` of a block that sounds at `sound_s`.

        `now_s` is on the clock of arrivals, and `sound_s` on that of the frames.
        """
        places, heights = self._extrapolator.at(sound_s, into_s)
        pitches = self._correction.follow(self._range.pitches_cents(places), into_s[0])
        curve, note, preview = self._curve, self._note, self._preview
        volumes = [amplitude(height, curve) for height in heights]
        volumes = note.apply(volumes, now_s < note.stale_s and not self.muted, into_s)
        if not (self._previewing or preview.share):
            return Curves(pitches, volumes, None)
        if rising := self._previewing and now_s < preview.stale_s:
            room = [1 - v / PREVIEW_UNDER if v < PREVIEW_UNDER else 0.0 for v in volumes]
            self._room = room[-1]
        else:
            room = [self._room] * len(volumes)  # or a note that fades with it would uncover it
        return Curves(pitches, volumes, preview.apply(room, rising, into_s))
