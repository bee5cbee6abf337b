"""The vision process: each newest frame becomes a motion, sent on to audio."""

import gc
import sys
import time

from appliance.devices.camera import CameraOpener
from appliance.follower import Follower
from appliance.service.link import Link
from appliance.service.messages import REPORT_EVERY_S, Stage, Tracked, VisionReport
from appliance.service.priority import ask_for_precedence
from appliance.service.signals import Stop
from appliance.settings import Settings


def run(
    stop: Stop,
    reports: Link[VisionReport],
    motions: Link[Tracked],
    settings: Settings,
    open_camera: CameraOpener,
) -> None:
    # By default the network's thread may keep the interpreter from the tracker for 5 ms.
    sys.setswitchinterval(0.0005)
    report: VisionReport | None = None
    with Follower(settings, threaded=True) as follower, open_camera() as camera:
        ask_for_precedence()
        gc.freeze()
        for frame, received_s, dropped in camera.captures:
            decoded_s = time.monotonic()
            hands, motion = follower.follow(frame)
            sent_s = time.monotonic()
            motions.send(Tracked(motion, frame.time_s, received_s, sent_s))

            report = report or VisionReport(camera.description, 0, motion)
            report.frames += 1
            report.dropped += dropped
            report.timings[Stage.CAMERA].add(received_s - frame.time_s)
            report.timings[Stage.DECODE].add(decoded_s - received_s)
            report.timings[Stage.TRACK].add(sent_s - decoded_s)
            if sent_s - report.time_s >= REPORT_EVERY_S:
                report.time_s, report.cpu_s = sent_s, time.process_time()
                report.motion, report.hands = motion, hands.count
                report.network_runs = follower.network_runs
                report.network_cpu_s = follower.network_cpu_s
                reports.send(report)
            if stop.wanted:
                return
