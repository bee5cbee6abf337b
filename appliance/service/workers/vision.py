"""The vision process: each newest frame becomes a motion, sent on to audio and the outputs."""

import gc
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from appliance.calibration.geometry import Calibration
from appliance.devices.camera.interface import Camera, CameraOpener
from appliance.devices.coral.network import BestNetwork
from appliance.pipeline.frames_to_motion import Follower
from appliance.pipeline.offline import Moment
from appliance.service.control.protocol import Gesture, View
from appliance.service.control.views import Viewed
from appliance.service.ipc.channel import Link
from appliance.service.ipc.messages import (
    REPORT_EVERY_S,
    Stage,
    Tracked,
    VisionOrders,
    VisionReport,
)
from appliance.service.workers.device_loop import Duty
from appliance.service.workers.gesture_thread import Gesturing
from appliance.service.workers.view_tap import ViewTap
from appliance.system.priority import ask_for_precedence
from appliance.system.signals import Stop


def run(
    stop: Stop,
    reports: Link[Any],
    orders: Link[VisionOrders],
    to_audio: Link[Tracked],
    to_outputs: Link[Tracked],
    views: Link[View],
    gestures: Link[Gesture],
    open_camera: CameraOpener,
    gesture_store: Path,
    first: VisionOrders,
) -> None:
    # By default the network's thread may keep the interpreter from the tracker for 5 ms.
    sys.setswitchinterval(0.0005)
    duty = Duty(stop, reports, orders, first)

    def use_camera() -> None:
        settings = duty.orders.settings
        with (
            open_camera(settings.camera) as camera,
            closing(BestNetwork(settings.vision)) as network,
            Follower(settings, threaded=True, network=network) as follower,
            closing(Gesturing(settings, gesture_store)) as gesturing,
            closing(ViewTap(views)) as tap,
        ):
            ask_for_precedence()
            watcher = _Watcher(duty, camera, network, follower, gesturing, tap)
            watcher.watch(to_audio, to_outputs, gestures)

    gc.freeze()
    duty.run(use_camera)


@dataclass
class _Watcher:
    duty: Duty[VisionOrders]
    camera: Camera
    network: BestNetwork
    follower: Follower
    gesturing: Gesturing
    tap: ViewTap
    calibrating: int = 0

    def watch(
        self, to_audio: Link[Tracked], to_outputs: Link[Tracked], gestures: Link[Gesture]
    ) -> None:
        duty, camera = self.duty, self.camera
        report: VisionReport | None = None
        self._obey()
        for frame, received_s, dropped in camera.captures:
            decoded_s = time.monotonic()
            hands, motion = self.follower.follow(frame)
            sent_s = time.monotonic()
            to_audio.send(Tracked(motion, frame.time_s, received_s, sent_s))

            orders, moment = duty.orders, Moment(frame, hands, motion)
            if orders.outputs:
                to_outputs.send(Tracked(motion, frame.time_s, received_s, sent_s, hands.positions))
            if not self.calibrating and (gesture := self.gesturing.see(frame, hands)):
                gestures.send(gesture)
            if orders.views_hz:
                self.tap.offer(Viewed(moment, orders.settings, self._fitting()), orders.views_hz)
            report = report or VisionReport(
                duty.devices, camera.description, camera.view, 0, motion
            )
            report.frames += 1
            report.dropped += dropped
            report.timings[Stage.CAMERA].add(received_s - frame.time_s)
            report.timings[Stage.DECODE].add(decoded_s - received_s)
            report.timings[Stage.TRACK].add(sent_s - decoded_s)
            if sent_s - report.time_s >= REPORT_EVERY_S:
                self._report(report, moment, sent_s)
                if duty.news():
                    self._obey()
            if duty.over:
                return

    def _fitting(self) -> Calibration | None:
        """In another camera's view, a calibration would put the notes in the wrong places."""
        calibration = self.duty.orders.calibration
        return calibration if calibration and calibration.view in ("", self.camera.view) else None

    def _obey(self) -> None:
        orders = self.duty.orders
        if self.calibrating and not orders.calibrating:
            self.follower.cancel_calibration()
        self.follower.configure(orders.settings, self._fitting())
        self.gesturing.configure(orders.settings)
        if orders.calibrating not in (0, self.calibrating):
            self.follower.calibrate(self.camera.view)
        self.calibrating = orders.calibrating

    def _report(self, report: VisionReport, moment: Moment, now_s: float) -> None:
        frame, hands, motion = moment
        follower = self.follower
        report.time_s, report.cpu_s = now_s, time.process_time()
        report.motion, report.hands = motion, hands.count
        report.network = self.network.where
        report.network_runs, report.network_cpu_s = follower.network_runs, follower.network_cpu_s
        report.too_dark = self.camera.meter(frame, hands.outlines_px)
        report.calibration_fits = self._fitting() is self.duty.orders.calibration
        report.progress = (self.calibrating, follower.progress) if follower.progress else None
        report.gesture_problem = self.gesturing.problem
        self.duty.report(report)
