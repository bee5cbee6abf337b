"""Frames in, motion out: the one path that live play, file play and the benchmarks share."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Self

import cv2

from appliance.calibration.geometry import Calibration, CalibrationStep, Progress
from appliance.calibration.procedure import CalibrationProcedure
from appliance.instrument.field_view import fitting, layout_of
from appliance.instrument.motion import Motion
from appliance.instrument.motion_estimator import MotionEstimator
from appliance.instrument.note_choice import NoteChooser
from appliance.settings.schema import Settings
from appliance.vision.detection.network import Network
from appliance.vision.detection.search import Finder, Search
from appliance.vision.frame import DROPOUT_S, Frame
from appliance.vision.hands import Hands
from appliance.vision.layout import UNKNOWN, Size
from appliance.vision.measurement.pool import MeasurerPool
from appliance.vision.repeats import Repeats
from appliance.vision.scheduler import Schedule
from appliance.vision.tracking.tracker import Tracker

LONGEST_GAP_S = 1.5  # after a longer one between two frames, the hands are looked for afresh


class Follower:
    """Owns the tracker, the motion estimator and any calibration that is under way."""

    def __init__(
        self,
        settings: Settings,
        calibration: Calibration | None = None,
        threaded: bool = False,
        network: Finder | None = None,
    ) -> None:
        """With `threaded` the networks run beside each other; without, results repeat exactly."""
        # The pieces of work are so small that OpenCV's threads cost more than they save.
        cv2.setNumThreads(0)
        self._settings, self._calibration = settings, calibration
        self._size_px: Size | None = None
        self._procedure: CalibrationProcedure | None = None
        self._pool = MeasurerPool(threaded)
        self._tracker, self._estimator = Tracker(UNKNOWN, self._pool), MotionEstimator(settings)
        self._chooser = NoteChooser()
        network, rate_hz = network or Network(settings.vision.model), settings.vision.network_hz
        self._schedule = Schedule(network, rate_hz, threaded)
        self._time_s = self._silent_until_s = -math.inf
        self._last: tuple[Hands, Motion] | None = None
        self._repeats = Repeats()
        self.progress: Progress | None = None

    def configure(self, settings: Settings, calibration: Calibration | None) -> None:
        """Take new settings or a new calibration between two frames. The network stays."""
        self._settings, self._calibration, self._last = settings, calibration, None
        self._arrange()

    def calibrate(self, view: str) -> None:
        """Begin a calibration. Nothing plays until `progress` says that it is done or refused."""
        self._procedure = CalibrationProcedure(view, self._settings.volume.reversed)
        self.progress = self._procedure.progress
        self._start_afresh()

    def cancel_calibration(self) -> None:
        """It ends as refused."""
        if self._procedure:
            self._end(
                Progress(
                    CalibrationStep.REFUSED, "The calibration was cancelled. Nothing has changed."
                )
            )

    def follow(self, frame: Frame) -> tuple[Hands, Motion]:
        # A repeated picture must not pass for a hand that stopped, so it is not measured.
        if self._repeats.is_repeat(frame) and self._last:
            hands, motion = self._last
            return replace(hands, time_s=frame.time_s), self._estimator.skip(frame.time_s, motion)
        self._last = self._measure(frame)
        return self._last

    def _measure(self, frame: Frame) -> tuple[Hands, Motion]:
        if frame.size_px != self._size_px:
            if self._size_px and self._procedure:
                self._end(
                    Progress(
                        CalibrationStep.REFUSED, "The camera's picture changed. Calibrate again."
                    )
                )
            self._size_px = frame.size_px
            self._start_afresh()
        elif frame.time_s - self._time_s > LONGEST_GAP_S:
            self._estimator.rest(self._time_s)
            self._start_afresh()
        search = self._schedule.collect(frame.time_s)
        if self._procedure:
            hands, motion = self._survey(frame, search, self._procedure)
        else:
            hands = self._tracker.update(frame, search)
            if frame.time_s < self._silent_until_s:
                motion = self._estimator.rest(frame.time_s)
            else:
                motion = self._estimator.update(hands)
            motion = self._chooser.with_target(motion, self._settings.tuning)
        self._time_s = frame.time_s
        _offer(self._schedule, self._tracker, frame, not self._procedure and self._tracker.settled)
        return hands, motion

    def _survey(
        self, frame: Frame, search: Search | None, procedure: CalibrationProcedure
    ) -> tuple[Hands, Motion]:
        hands = self._tracker.survey(frame, search)
        self.progress = procedure.update(hands)
        if self.progress.ended:
            self._end(self.progress)
        return hands, self._estimator.rest(frame.time_s)

    def _end(self, progress: Progress) -> None:
        self.progress, self._procedure = progress, None
        self._calibration = progress.calibration or self._calibration
        self._arrange()

    def _start_afresh(self) -> None:
        """As after a boot, when a thing that looks like a hand is not yet part of the room."""
        self._schedule.forget()
        self._tracker = Tracker(self._tracker.layout, self._pool)
        self._arrange()

    def _arrange(self) -> None:
        settings = self._settings
        calibration = fitting(self._calibration, self._size_px) if self._size_px else None
        layout = UNKNOWN if self._procedure else layout_of(settings, calibration)
        if layout != self._tracker.layout:
            # A hand that was quiet may now be loud, so the note ends and the next one fades in.
            self._silent_until_s = self._time_s + 2 * DROPOUT_S
            self._tracker = Tracker(layout, self._pool)
        self._tracker.set_stage(settings.pitch.stage_mode)
        self._schedule.rate_hz = settings.vision.network_hz
        self._estimator.configure(settings, calibration)

    @property
    def network_runs(self) -> int:
        return self._schedule.runs

    @property
    def network_cpu_s(self) -> float:
        return self._schedule.cpu_s

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._schedule.close()
        self._pool.close()


def survey(frames: Iterable[Frame], settings: Settings) -> Iterator[Hands]:
    """A recording's hands, as a calibration sees them."""
    cv2.setNumThreads(0)
    tracker, network = Tracker(UNKNOWN, MeasurerPool()), Network(settings.vision.model)
    schedule = Schedule(network, settings.vision.network_hz, threaded=False)
    for frame in frames:
        yield tracker.survey(frame, schedule.collect(frame.time_s))
        _offer(schedule, tracker, frame, settled=False)


def _offer(schedule: Schedule, tracker: Tracker, frame: Frame, settled: bool) -> None:
    if schedule.offer(frame, settled, tracker.room, tracker.covered()):
        tracker.mark()
