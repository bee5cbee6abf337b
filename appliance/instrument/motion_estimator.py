"""Turns each frame's hands into a `Motion`, and decides when there is no note."""

import math

from msgspec import structs

from appliance.calibration.geometry import Calibration
from appliance.instrument import field
from appliance.instrument.extrapolation import predicted
from appliance.instrument.motion import Kinematics, Motion, PlayState
from appliance.instrument.predictor import Pace, Predictor, pace_of
from appliance.settings.schema import Settings
from appliance.settings.schema.field import Pitch, Volume
from appliance.vision.frame import DROPOUT_S
from appliance.vision.hands import Hands, PitchHand, VolumeHand

# The filter is tuned for cents. At this scale the height's noise and speeds are like a pitch's.
CENTS_PER_HEIGHT = 400.0
HEIGHT_NOISE_CENTS = 1.5
# After a longer gap between two measurements, the filters start again. One dropped frame at
# 30 fps is shorter.
LONGEST_STEP_S = 0.075
STAMP_ERROR_S = 0.002  # Matroska rounds to milliseconds, and USB cameras stamp frames on arrival
NEARNESS_S = 0.1  # the pitch hand's height is averaged over this long to hide its noise
SWELL_S = 1.0  # with no hand to set the volume, it takes this long from silence to full
_SILENT = {0: PlayState.NO_HANDS, 1: PlayState.ONE_HAND}


class _FrameTiming:
    """Running averages of the time between frames, and of its jitter."""

    def __init__(self) -> None:
        self.interval_s, self.jitter_s = 1 / 30, 0.0
        self._time_s, self._count = math.nan, 0

    def note(self, time_s: float) -> None:
        elapsed_s, self._time_s = time_s - self._time_s, time_s
        if elapsed_s > 0:
            self._count += 1
            share = max(1 / self._count, 0.05)
            # One stall must not pass for a slow camera.
            elapsed_s = min(elapsed_s, 3 * self.interval_s if self._count > 1 else 0.5)
            self.interval_s += share * (elapsed_s - self.interval_s)
            self.jitter_s += share * (abs(elapsed_s - self.interval_s) - self.jitter_s)

    def evened(self, elapsed_s: float) -> float:
        """A sensor's clock is steadier than its timestamps, whose errors would pass for speed."""
        even_s = self.interval_s * max(round(elapsed_s / self.interval_s), 1)
        return even_s if abs(even_s - elapsed_s) < STAMP_ERROR_S else elapsed_s


class MotionEstimator:
    """Holds the filters for pitch and height, and carries a note through a short loss of a hand."""

    def __init__(self, settings: Settings, calibration: Calibration | None = None) -> None:
        self._settings, self._calibration = settings, calibration
        self._nearness = 0.0
        self._timing = _FrameTiming()
        self._note: Motion | None = None  # the last measured motion, while its note lasts
        self._preview: Motion | None = None  # the same, while only the pitch is known
        self._missing_since_s: float | None = None
        self._pitch, self._height = Predictor(0), Predictor(0)
        self._whole_size: float | None = None
        self._remapped = False
        self._swelling = False  # the note was played by one hand, and may still rise only slowly

    def configure(self, settings: Settings, calibration: Calibration | None) -> None:
        before = self._mapping()
        self._settings, self._calibration = settings, calibration
        self._remapped |= self._mapping() != before

    def _mapping(self) -> tuple[Pitch, Volume, Calibration | None]:
        pitch = structs.replace(self._settings.pitch, stage_mode=False)
        return pitch, self._settings.volume, self._calibration

    def skip(self, time_s: float, last: Motion) -> Motion:
        """For a frame that came on time but showed nothing new: the pitch goes on as predicted."""
        self._timing.note(time_s)
        cents = predicted(last.field_cents, last.interval_s)
        return last._replace(time_s=time_s, field_cents=last.field_cents._replace(value=cents))

    def rest(self, time_s: float) -> Motion:
        """End the note at once."""
        self._timing.note(time_s)
        self._note = self._preview = None
        return Motion(time_s, self._timing.interval_s, PlayState.NO_HANDS)

    def update(self, hands: Hands) -> Motion:
        time_s = hands.time_s
        self._timing.note(time_s)
        one_hand = self._settings.volume.one_hand
        hand = (hands.pitch or hands.lone_pitch) if one_hand else hands.volume and hands.pitch
        if hand:
            self._missing_since_s = None
            if one_hand or not hands.volume:
                motion = self._measure_one_hand(time_s, hand, hands.volume)
            elif hands.volume.whole or self._note:
                motion = self._measure(time_s, hand, hands.volume)
            else:
                return self._measure_pitch_only(time_s, hand, PlayState.AT_BORDER)
            self._note, self._preview = self._swell(motion), None
            return self._note
        if self._missing_since_s is None:
            self._missing_since_s = time_s
        if self._note and time_s - self._missing_since_s < DROPOUT_S + 1e-3:
            # During a dropout the pitch is still followed or extrapolated, but the volume stays.
            height = self._note.height.value
            if hands.lone_pitch:
                self._note = self._at_height(time_s, hands.lone_pitch, height)
                self._height = Predictor(height * CENTS_PER_HEIGHT)
            return self._note._replace(height=Kinematics(height))
        self._note = None
        if hands.lone_pitch:
            return self._measure_pitch_only(time_s, hands.lone_pitch, PlayState.PITCH_ONLY)
        if self._preview and not hands.count and time_s - self._preview.time_s < DROPOUT_S:
            return self._preview
        self._preview = None
        state = _SILENT.get(hands.count, PlayState.TOO_MANY_HANDS)
        return Motion(time_s, self._timing.interval_s, state)

    def _measure_one_hand(self, time_s: float, hand: PitchHand, other: VolumeHand | None) -> Motion:
        height = self._settings.volume.one_hand_height
        if other:  # it may be a bystander's, or hold another instrument
            height = min(height, field.height(other.size, self._settings, self._calibration))
        return self._at_height(time_s, hand, height)

    def _at_height(self, time_s: float, hand: PitchHand, height: float) -> Motion:
        pace = pace_of(self._timing.interval_s, self._timing.jitter_s)
        pitch = self._follow_pitch(hand, self._step_s(time_s, hand, self._note), pace)
        state = PlayState.PLAYING if height > 0 else PlayState.TOO_CLOSE
        return Motion(
            time_s, self._timing.interval_s, state, pitch, Kinematics(height), pace.lead_s
        )

    def _swell(self, motion: Motion) -> Motion:
        """Slows every rise in one-hand mode, and the rise to the volume hand as that mode ends."""
        before = max(self._note.height.value, 0.0) if self._note else 0.0
        most = before + min(motion.interval_s, LONGEST_STEP_S) / SWELL_S
        too_fast = motion.height.value > most
        lasting = self._swelling and too_fast and self._note is not None
        self._swelling = self._settings.volume.one_hand or lasting
        return motion._replace(height=Kinematics(most)) if self._swelling and too_fast else motion

    def _measure_pitch_only(self, time_s: float, hand: PitchHand, state: PlayState) -> Motion:
        pace = pace_of(self._timing.interval_s, self._timing.jitter_s)
        pitch = self._follow_pitch(hand, self._step_s(time_s, hand, self._preview), pace)
        self._preview = Motion(time_s, self._timing.interval_s, state, pitch, lead_s=pace.lead_s)
        return self._preview

    def _step_s(self, time_s: float, hand: PitchHand, last: Motion | None) -> float | None:
        """The time since the last measurement, or None if the filters must start again."""
        remapped, self._remapped = self._remapped, False
        if last is None or remapped or hand.jumped:
            return None
        elapsed_s = time_s - last.time_s
        return self._timing.evened(elapsed_s) if 0 < elapsed_s <= LONGEST_STEP_S else None

    def _follow_pitch(self, hand: PitchHand, step_s: float | None, pace: Pace) -> Kinematics:
        nearness = field.log_nearness(hand, self._settings, self._calibration)
        kept = math.exp(-step_s / NEARNESS_S) if step_s else 0.0
        self._nearness = nearness + kept * (self._nearness - nearness)
        cents = field.pitch_cents(hand, self._settings, self._calibration, self._nearness)
        noise_cents = hand.noise_share * field.cents_per_share(self._settings, self._calibration)
        if step_s is None:
            self._pitch = Predictor(cents)
        return self._pitch.update(cents, noise_cents, step_s or LONGEST_STEP_S, pace)

    def _measure(self, time_s: float, pitch_hand: PitchHand, volume_hand: VolumeHand) -> Motion:
        height = field.height(volume_hand.size, self._settings, self._calibration)
        if volume_hand.whole or self._whole_size is None:
            self._whole_size = volume_hand.size
        else:
            height = min(height, field.height(self._whole_size, self._settings, self._calibration))

        timing, step_s = self._timing, self._step_s(time_s, pitch_hand, self._note)
        pace = pace_of(timing.interval_s, timing.jitter_s)
        pitch = self._follow_pitch(pitch_hand, step_s, pace)
        if step_s is None:
            self._height = Predictor(height * CENTS_PER_HEIGHT)
        scaled = self._height.update(
            height * CENTS_PER_HEIGHT, HEIGHT_NOISE_CENTS, step_s or LONGEST_STEP_S, pace
        )
        rise = Kinematics(*[number / CENTS_PER_HEIGHT for number in scaled])
        if not volume_hand.whole:
            rise = Kinematics(min(rise.value, height))
        state = PlayState.PLAYING if rise.value > 0 else PlayState.TOO_CLOSE
        return Motion(time_s, timing.interval_s, state, pitch, rise, pace.lead_s)
