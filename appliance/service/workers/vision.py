"""The vision process: each newest frame becomes a motion, sent on to audio and the outputs."""

import gc
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from appliance.calibration.geometry import Calibration
from appliance.devices.camera.interface import CameraOpener, CameraStream
from appliance.devices.coral.network import CoralOrCpuNetwork
from appliance.pipeline.frames_to_motion import Follower
from appliance.pipeline.offline import Moment
from appliance.service.control.protocol import READINGS_HZ, FrameView, Gesture
from appliance.service.control.views import ViewContent
from appliance.service.ipc import messages
from appliance.service.ipc.channel import Channel
from appliance.service.ipc.messages import Glimpse, Latency, Tracked, VisionOrders, VisionReport
from appliance.service.workers.device_loop import DeviceLoop
from appliance.service.workers.gesture_thread import LiveGestures
from appliance.service.workers.view_tap import ViewTap
from appliance.settings.schema import Settings
from appliance.system.priority import raise_priority, running_threads
from appliance.system.rate_limit import RateLimiter
from appliance.system.signals import StopFlag


def run(
    stop: StopFlag,
    reports: Channel[Any],
    orders: Channel[VisionOrders],
    to_audio: Channel[Tracked],
    to_outputs: Channel[Tracked],
    views: Channel[FrameView],
    gestures: Channel[Gesture],
    glimpses: Channel[Glimpse],
    open_camera: CameraOpener,
    gesture_store: Path,
    first: VisionOrders,
) -> None:
    # By default the network's thread may keep the interpreter from the tracker for 5 ms.
    sys.setswitchinterval(0.0005)
    loop = DeviceLoop(stop, reports, orders, first)

    def use_camera() -> None:
        settings = loop.orders.settings
        with open_camera(settings.camera) as camera:
            # Every frame passes through the camera library's threads on its way to the tracker.
            raise_priority(*running_threads())
            track(settings, camera)

    def track(settings: Settings, camera: CameraStream) -> None:
        with (
            closing(CoralOrCpuNetwork(settings.vision)) as network,
            Follower(settings, threaded=True, network=network) as follower,
            closing(LiveGestures(settings, gesture_store)) as live_gestures,
            closing(ViewTap(views)) as tap,
        ):
            vision = _VisionLoop(loop, camera, network, follower, live_gestures, tap)
            vision.watch(to_audio, to_outputs, gestures, glimpses)

    gc.freeze()
    loop.run(use_camera)


@dataclass
class _VisionLoop:
    """Runs the frames of one open camera through the tracker, and reports on them."""

    loop: DeviceLoop[VisionOrders]
    camera: CameraStream
    network: CoralOrCpuNetwork
    follower: Follower
    live_gestures: LiveGestures
    tap: ViewTap
    calibrating: int = 0

    def watch(
        self,
        to_audio: Channel[Tracked],
        to_outputs: Channel[Tracked],
        gestures: Channel[Gesture],
        glimpses: Channel[Glimpse],
    ) -> None:
        loop, camera = self.loop, self.camera
        report: VisionReport | None = None
        glimpse_limit = RateLimiter(2, READINGS_HZ)
        self._apply()
        for frame, received_s, dropped in camera.captures:
            decoded_s = time.monotonic()
            hands, motion = self.follower.follow(frame)
            sent_s = time.monotonic()
            aside = hands.volume.aside_sizes if hands.volume else None
            to_audio.send(Tracked(motion, frame.time_s, received_s, sent_s, aside_sizes=aside))

            orders, moment = loop.orders, Moment(frame, hands, motion)
            if orders.outputs:
                to_outputs.send(Tracked(motion, frame.time_s, received_s, sent_s, hands.positions))
            if not self.calibrating and (gesture := self.live_gestures.update(frame, hands)):
                gestures.send(gesture)
            if orders.glimpses and glimpse_limit.take(sent_s):
                glimpses.send(Glimpse(hands.count, motion))
            if orders.views_hz:
                content = ViewContent(moment, orders.settings, self._fitting())
                self.tap.offer(content, orders.views_hz)
            report = report or VisionReport(
                loop.devices, camera.description, camera.view, 0, motion
            )
            report.frames += 1
            report.dropped += dropped
            report.timings[Latency.CAMERA].add(received_s - frame.time_s)
            report.timings[Latency.DECODE].add(decoded_s - received_s)
            report.timings[Latency.TRACK].add(sent_s - decoded_s)
            if sent_s - report.time_s >= messages.REPORT_EVERY_S:
                self._report(report, moment, sent_s)
                if loop.poll_orders():
                    self._apply()
            if loop.over:
                return

    def _fitting(self) -> Calibration | None:
        """The calibration, unless it is from another camera or mode and would misplace notes."""
        calibration = self.loop.orders.calibration
        return calibration if calibration and calibration.view in ("", self.camera.view) else None

    def _apply(self) -> None:
        orders = self.loop.orders
        if self.calibrating and not orders.calibrating:
            self.follower.cancel_calibration()
        self.follower.configure(orders.settings, self._fitting())
        self.live_gestures.configure(orders.settings)
        if orders.calibrating not in (0, self.calibrating):
            self.follower.calibrate(self.camera.view)
        self.calibrating = orders.calibrating

    def _report(self, report: VisionReport, moment: Moment, now_s: float) -> None:
        frame, hands, motion = moment
        follower = self.follower
        report.time_s, report.cpu_s = now_s, time.process_time()
        report.motion, report.hands = motion, hands.count
        report.camera = self.camera.description + self.camera.remark()
        report.network = self.network.where
        report.network_runs, report.network_cpu_s = follower.network_runs, follower.network_cpu_s
        report.too_dark = self.camera.meter(frame, hands.outlines_px)
        report.calibration_fits = self._fitting() is self.loop.orders.calibration
        report.progress = (self.calibrating, follower.progress) if follower.progress else None
        report.gesture_problem = self.live_gestures.problem
        self.loop.report(report)
