"""The audio process: the newest motion becomes the next period. It waits only for the card."""

import gc
import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from appliance.devices.speaker import Speaker, open_speaker
from appliance.service.link import Link
from appliance.service.messages import REPORT_EVERY_S, AudioReport, Stage, Tracked
from appliance.service.pacing import PeriodChoice, SoundClock
from appliance.service.priority import ask_for_real_time
from appliance.service.signals import Stop
from appliance.settings import Settings
from appliance.sound.renderer import Renderer

# Under the kernel's interrupt threads (50), which bring the card's wake-ups.
REAL_TIME_PRIORITY = 40
FADE_S = 0.1  # the renderer's 40 ms, and time for a sound server to pass it on


def run(
    stop: Stop, reports: Link[AudioReport], motions: Link[Tracked], settings: Settings, muted: bool
) -> None:
    # Before opening, so that a plugin's threads inherit it.
    real_time = ask_for_real_time(REAL_TIME_PRIORITY)
    period = PeriodChoice(settings.sound.period_frames)
    gc.collect()
    gc.freeze()  # later collections then have almost nothing to walk
    report: AudioReport | None = None
    while not stop.wanted:
        with open_speaker(settings.sound.device, settings.sound.rate_hz, period.frames) as speaker:
            report = report or AudioReport(speaker.mode, real_time)
            report.mode = speaker.mode
            renderer = Renderer(settings, speaker.mode.rate_hz)
            writer = _Writer(speaker, renderer, motions, reports, report, muted)
            while not writer.play_until(stop):
                report.underruns += 1
                report.last_underrun_s = time.monotonic()
                if period.raised_by_underrun(report.last_underrun_s, speaker.mode.period_frames):
                    break


@dataclass
class _Writer:
    speaker: Speaker
    renderer: Renderer
    motions: Link[Tracked]
    reports: Link[AudioReport]
    report: AudioReport
    muted: bool

    def play_until(self, stop: Stop) -> bool:
        """Play from silence. True once stopped and faded out, False on an underrun."""
        mode = self.speaker.mode
        clock = SoundClock(mode.period_s)
        self.renderer.restart()
        self.speaker.prefill()
        while not stop.wanted:
            if not self._play_period(clock, self.motions.newest):
                return False
        self.renderer.hush()
        for _ in range(math.ceil((FADE_S + mode.buffer_s) / mode.period_s)):
            if not self._play_period(clock, lambda: None):
                break
        return True

    def _play_period(self, clock: SoundClock, news: Callable[[], Tracked | None]) -> bool:
        mode = self.speaker.mode
        queued_s = self.speaker.wait()
        if queued_s is None:
            return False
        now_s = time.monotonic()
        sound_s = clock.next_block_s(now_s + queued_s)
        if tracked := news():
            self.renderer.accept(tracked.motion, tracked.sent_s)
        samples = self.renderer.render(now_s, sound_s, mode.period_frames)
        if not self.speaker.write(0 * samples if self.muted else samples):
            return False
        self._measure(tracked, now_s, sound_s)
        return True

    def _measure(self, tracked: Tracked | None, began_s: float, sound_s: float) -> None:
        report, written_s = self.report, time.monotonic()
        report.timings[Stage.RENDER].add(written_s - began_s)
        report.timings[Stage.QUEUE].add(sound_s - written_s)
        if tracked:
            report.delay_s = sound_s - tracked.captured_s
            report.timings[Stage.HANDOVER].add(began_s - tracked.sent_s)
            report.timings[Stage.FRAME_TO_WRITE].add(written_s - tracked.received_s)
            report.timings[Stage.CAPTURE_TO_SOUND].add(report.delay_s)
        if written_s - report.time_s >= REPORT_EVERY_S:
            report.time_s, report.cpu_s = written_s, time.process_time()
            self.reports.send(report)
