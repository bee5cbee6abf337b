"""Samples the instrument's pitch and volume at single moments, for MIDI and OSC."""

import math
from typing import NamedTuple

from appliance.instrument.controls import Controls
from appliance.instrument.motion import Motion
from appliance.settings.schema import Settings

STEP_S = 0.005  # a reading is due with each motion, and this often between them
RECEIVER_S = 0.002  # the least that a cable and a synthesizer's block add
SHORTEST_STEP_S, LONGEST_STEP_S = 0.0001, 0.05


class ControlReading(NamedTuple):
    time_s: float
    pitch_cents: float | None  # from 440 Hz; None once nothing is played
    volume: float


class Sampler:
    """Holds a `Controls` of its own, and reads one value from it at a time."""

    def __init__(self, settings: Settings) -> None:
        # Sliding is off, since a receiver would hold a reading from mid-slide out of tune.
        self.controls = Controls(settings, sliding=False)
        self._tracked = False
        self._volume = 0.0
        self._reached_s = -math.inf

    @property
    def resting(self) -> bool:
        """Whether readings will stay as they are until the next motion."""
        return not self._tracked and self._volume == 0

    def accept(self, motion: Motion, arrival_s: float) -> None:
        if self.resting and motion.tracked:  # a long step would skew the prediction
            self._reached_s = arrival_s
        self._tracked = motion.tracked
        self.controls.accept(motion, arrival_s)

    def read(self, now_s: float) -> ControlReading:
        # A receiver holds each value for a step, so the one from the step's middle errs least.
        aim_s = now_s + STEP_S / 2
        step_s = min(max(aim_s - self._reached_s, SHORTEST_STEP_S), LONGEST_STEP_S)
        self._reached_s = aim_s
        curves = self.controls.at(now_s, aim_s - step_s + RECEIVER_S, [step_s])
        self._volume = curves.volumes[-1]
        self._tracked &= self.controls.awake(now_s)
        played = self._tracked or self._volume > 0
        return ControlReading(now_s, curves.pitches_cents[-1] if played else None, self._volume)
