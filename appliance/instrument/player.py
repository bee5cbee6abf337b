"""Turn each frame's hands into motion, and decide when there is no note."""

import math

from appliance.instrument import field
from appliance.instrument.motion import Course, Motion, State
from appliance.instrument.prediction import Predictor, daring
from appliance.settings import Settings
from appliance.vision.hands import DROPOUT_S, Hands, PitchHand, VolumeHand

# The predictor thinks in cents. At this scale the height's noise and speeds are like a pitch's.
CENTS_PER_HEIGHT = 400.0
HEIGHT_NOISE_CENTS = 0.6
# Acceleration carries most of the noise, and a swell that never happened is a fault.
HEIGHT_BEND_SHARE = 0.75
# Longer than this between two measurements, and the old speed says nothing about the new.
LONGEST_STEP_S = 0.06
_SILENT = {0: State.NO_HANDS, 1: State.ONE_HAND}


class _Pace:
    """The usual time between frames, and how far single frames stray from it."""

    def __init__(self) -> None:
        self.interval_s, self.unevenness_s = 1 / 30, 0.0
        self._time_s, self._count = math.nan, 0

    def note(self, time_s: float) -> None:
        elapsed_s, self._time_s = time_s - self._time_s, time_s
        if elapsed_s > 0:
            self._count += 1
            share = max(1 / self._count, 0.05)
            # One stall must not pass for a slow camera.
            elapsed_s = min(elapsed_s, 3 * self.interval_s if self._count > 1 else 0.5)
            self.interval_s += share * (elapsed_s - self.interval_s)
            self.unevenness_s += share * (abs(elapsed_s - self.interval_s) - self.unevenness_s)


class Player:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._pace = _Pace()
        self._note: Motion | None = None  # the last measured motion, while its note lasts
        self._missing_since_s: float | None = None
        self._pitch, self._height = Predictor(0), Predictor(0)
        self._whole_height: float | None = None

    def update(self, hands: Hands) -> Motion:
        self._pace.note(hands.time_s)
        if hands.pitch and hands.volume:
            self._missing_since_s = None
            if hands.volume.whole or self._note:
                self._note = self._measure(hands.time_s, hands.pitch, hands.volume)
                return self._note
            return Motion(hands.time_s, self._pace.interval_s, State.AT_BORDER)
        if self._missing_since_s is None:
            self._missing_since_s = hands.time_s
        if self._note and hands.time_s - self._missing_since_s < DROPOUT_S + 1e-3:
            # A lost hand may keep its pitch's course, but never one that leads louder.
            height = self._note.height
            return self._note._replace(height=Course(height.value))
        self._note = None
        return Motion(
            hands.time_s, self._pace.interval_s, _SILENT.get(hands.count, State.TOO_MANY_HANDS)
        )

    def _measure(self, time_s: float, pitch_hand: PitchHand, volume_hand: VolumeHand) -> Motion:
        cents = field.pitch_cents(pitch_hand, self._settings)
        noise_cents = pitch_hand.noise_share * field.cents_per_share(self._settings)
        height = field.height(volume_hand.size, self._settings)
        if volume_hand.whole or self._whole_height is None:
            self._whole_height = height
        height = min(height, self._whole_height)

        elapsed_s = time_s - self._note.time_s if self._note else math.inf
        if pitch_hand.jumped or not 0 < elapsed_s <= LONGEST_STEP_S:
            self._pitch, self._height = Predictor(cents), Predictor(height * CENTS_PER_HEIGHT)
            elapsed_s = LONGEST_STEP_S
        pace = self._pace
        lead_s, leap_per_s = daring(pace.interval_s, pace.unevenness_s)
        pitch = self._pitch.update(cents, noise_cents, elapsed_s, leap_per_s)
        scaled = self._height.update(
            height * CENTS_PER_HEIGHT, HEIGHT_NOISE_CENTS, elapsed_s, leap_per_s
        )
        value, per_s, per_s2 = (number / CENTS_PER_HEIGHT for number in scaled)
        course = Course(value, per_s, HEIGHT_BEND_SHARE * per_s2)
        if not volume_hand.whole:
            course = Course(min(course.value, height))
        state = State.PLAYING if course.value > 0 else State.TOO_CLOSE
        return Motion(time_s, pace.interval_s, state, pitch, course, lead_s)
