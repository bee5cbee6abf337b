"""The audio process: the newest motion becomes the next period. It waits only for the card."""

import gc
import io
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from appliance.devices.audio.speaker import Speaker, open_speaker
from appliance.practice.lesson import HandSample
from appliance.service.control.protocol import SoundChunk
from appliance.service.ipc import messages
from appliance.service.ipc.channel import Channel
from appliance.service.ipc.messages import AudioOrders, AudioReport, Latency, Tracked
from appliance.service.ipc.track_memory import mapped
from appliance.service.workers.audio_timing import PeriodChoice, SoundClock
from appliance.service.workers.device_loop import DeviceLoop
from appliance.service.workers.sound_tap import SoundTap
from appliance.sound.accompaniment.mixer import Accompaniment
from appliance.sound.channels import audience
from appliance.sound.renderer import Renderer
from appliance.system.priority import ask_for_real_time, stay_in_memory
from appliance.system.signals import StopFlag

# This is below the kernel's interrupt threads (50), which deliver the card's wake-ups.
REAL_TIME_PRIORITY = 40
FADE_S = 0.1  # the renderer's 60 ms, and time for a sound server to pass it on


def run(
    stop: StopFlag,
    reports: Channel[Any],
    orders: Channel[AudioOrders],
    motions: Channel[Tracked],
    sounds: Channel[SoundChunk],
    track: io.FileIO,
    first: AudioOrders,
) -> None:
    # This comes before the card is opened, so that an ALSA plugin's threads inherit the priority.
    real_time = ask_for_real_time(REAL_TIME_PRIORITY)
    stay_in_memory()  # one page read back from swap takes longer than the card's whole buffer
    gc.collect()
    gc.freeze()  # later collections then have almost nothing to walk
    loop = DeviceLoop(stop, reports, orders, first)
    frames = mapped(track)

    @lru_cache(maxsize=1)  # a card that opens again in the same mode keeps its loop and its place
    def accompaniment(rate_hz: int, stereo: bool) -> Accompaniment:
        return Accompaniment(rate_hz, stereo, frames, loop.orders.arrangement.last_event)

    loop.run(partial(_use_card, loop, motions, sounds, accompaniment, real_time))


def _use_card(
    loop: DeviceLoop[AudioOrders],
    motions: Channel[Tracked],
    sounds: Channel[SoundChunk],
    accompaniment: Callable[[int, bool], Accompaniment],
    real_time: bool,
) -> None:
    device, sound = loop.orders.device, loop.orders.settings.sound
    period = PeriodChoice(sound.period_frames)
    report: AudioReport | None = None
    while not loop.over:
        with open_speaker(device, sound.rate_hz, period.frames) as speaker:
            report = report or AudioReport(loop.devices, speaker.mode, real_time)
            report.mode = speaker.mode
            orders, rate_hz, stereo = loop.orders, speaker.mode.rate_hz, speaker.mode.channels > 1
            along = accompaniment(rate_hz, stereo)
            renderer = Renderer(orders.settings, rate_hz, orders.heard_db, stereo, along)
            renderer.mute(orders.muted)
            along.arrange(orders.arrangement)
            tap = SoundTap(sounds, rate_hz)
            writer = _Writer(loop, speaker, renderer, motions, tap, report, orders.held)
            while not writer.play():
                report.underruns += 1
                report.last_underrun_s = time.monotonic()
                if period.raised_by_underrun(report.last_underrun_s, speaker.mode.period_frames):
                    break


@dataclass
class _Writer:
    """Renders periods and writes them to one open sound card."""

    loop: DeviceLoop[AudioOrders]
    speaker: Speaker
    renderer: Renderer
    motions: Channel[Tracked]
    tap: SoundTap
    report: AudioReport
    held: bool

    def play(self) -> bool:
        """Plays from silence. Returns True after the final fade-out, and False on an underrun."""
        mode = self.speaker.mode
        clock = SoundClock(mode.period_s)
        self.renderer.restart()
        self.tap.flush()
        self.speaker.prefill()
        while not self.loop.over:
            if not self._play_period(clock, self.motions.newest):
                return False
            self._apply()  # after the write, where there is most time
        self.renderer.fade_out()
        for _ in range(math.ceil((FADE_S + mode.buffer_s) / mode.period_s)):
            if not self._play_period(clock, lambda: None):
                break
        return True

    def _apply(self) -> None:
        before = self.loop.orders
        if self.loop.poll_orders():
            orders = self.loop.orders
            self.held &= orders.held  # a new hold is for the next opening, after the fade-out
            self.renderer.mute(orders.muted)
            if orders.settings != before.settings:
                self.renderer.configure(orders.settings)
            self.renderer.accompaniment.arrange(orders.arrangement)
            for numbered in orders.cues:
                if numbered not in before.cues:
                    self.renderer.cue(numbered[1])
            if not orders.tapped:
                self.tap.flush()

    def _play_period(self, clock: SoundClock, poll_orders: Callable[[], Tracked | None]) -> bool:
        queued_s = self.speaker.wait()
        if queued_s is None:
            return False
        now_s = time.monotonic()
        sound_s = clock.next_block_s(now_s + queued_s)
        if tracked := poll_orders():
            self.renderer.accept(tracked.motion, tracked.sent_s)
            self.renderer.steer(tracked.aside_sizes)
        earpiece = self.renderer.earpiece
        samples = self.renderer.render(now_s, sound_s, self.speaker.mode.period_frames)
        if not self.speaker.write(0 * samples if self.held else samples):
            return False
        self._measure(tracked, now_s, sound_s)
        if self.loop.orders.tapped:
            self.tap.add(audience(samples, earpiece), sound_s)
        return True

    def _measure(self, tracked: Tracked | None, began_s: float, sound_s: float) -> None:
        report, written_s = self.report, time.monotonic()
        report.timings[Latency.RENDER].add(written_s - began_s)
        report.timings[Latency.QUEUE].add(sound_s - written_s)
        if tracked:
            report.delay_s = sound_s - tracked.captured_s
            report.timings[Latency.HANDOVER].add(began_s - tracked.sent_s)
            report.timings[Latency.FRAME_TO_WRITE].add(written_s - tracked.received_s)
            report.timings[Latency.CAPTURE_TO_SOUND].add(report.delay_s)
            if self.loop.orders.arrangement.exercising:
                report.hands.append(HandSample.of(tracked.motion, tracked.captured_s))
            else:
                report.hands.clear()
        if written_s - report.time_s >= messages.REPORT_EVERY_S:
            report.time_s, report.cpu_s = written_s, time.process_time()
            report.along = self.renderer.accompaniment.along
            self.loop.report(report)
