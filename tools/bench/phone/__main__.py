"""`python -m tools.bench.phone`: a tap to its sound, the tuner's rate, and what phones cost."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import click
import numpy as np

from appliance.devices.camera.drawn_hands import open_drawn_hands
from appliance.errors import ThereminError
from appliance.remote.feed import VIEWS_LINGER_S
from appliance.remote.guard import STALL_S
from appliance.remote.reach import LOOPBACK
from appliance.service import benchmark
from appliance.service.control.client import connected
from appliance.service.control.protocol import SoundChunk
from appliance.service.ipc.messages import Latency
from appliance.service.supervisor.main_loop import Supervisor, playing
from appliance.settings.file.source import Source
from appliance.storage.atomic import write_durably
from appliance.storage.paths import BOX, app_paths
from tools.bench.clocked_device import DEVICE, clocked_device
from tools.bench.command import THEREMIN, run
from tools.bench.figures import report_goals
from tools.bench.live import GOAL_MS
from tools.bench.memory import memory_mb
from tools.bench.phone.clients import PlainPhone, chromium, free_port, new_secret, phone_page

GOAL_TAP_MS, GOAL_TUNER_HZ, GOAL_IDLE_SHARE = 100, 20, 0.001
BLOCK_S, AROUND_S = 0.005, 0.8
NOTE_TAPS = """() => addEventListener("pointerup", (event) => {
  window.tappedMs = Date.now() - (performance.now() - event.timeStamp);
}, true)"""
COUNT_NEEDLE = """(ms) => new Promise((resolve) => {
  let moves = 0;
  new MutationObserver(() => moves++).observe(needle, { attributes: true });
  setTimeout(() => resolve(moves), ms);
})"""
Goals = dict[str, bool]


@click.command()
@click.option("--seconds", type=click.FloatRange(1, 3600), default=30.0, show_default=True)
@click.option("--taps", type=click.IntRange(1, 1000), default=20, show_default=True)
def main(seconds: float, taps: int) -> None:
    """Serve drawn hands on loopback, to Chromium and to plain clients. Exits with 1 on a miss."""
    if app_paths() == BOX:
        raise ThereminError("This would pair phones with the box. Run it on a PC.")
    with ExitStack() as stack:
        folder, port = stack.enter_context(tempfile.TemporaryDirectory()), free_port()
        os.environ.update(stack.enter_context(clocked_device()))
        os.environ.update(XDG_CONFIG_HOME=f"{folder}/config", XDG_STATE_HOME=f"{folder}/state")
        settings = f'sound.device = "{DEVICE}"\nremote = {{enabled = true, port = {port}}}\n'
        write_durably(app_paths().config, settings.encode())
        server = stack.enter_context(subprocess.Popen([*THEREMIN, "remote", "serve"]))
        stack.callback(server.terminate)
        supervisor = stack.enter_context(playing(Source(), lambda _: None, camera=open_drawn_hands))
        statuses, phone = supervisor.statuses(), PlainPhone(port)
        next(now for now in statuses if now.state == "playing" and phone.reachable)

        def measure() -> Goals:
            phone.pair(new_secret())
            # The browser comes last, since it takes CPU time that a real phone would not.
            goals = _costs(supervisor, phone, server.pid, seconds)
            _without_a_browser(phone, taps)
            goals |= _in_a_browser(port, taps, seconds)
            with connected() as client:
                print(f"At the last tap the sound was {client.status().sound}.")
            return goals

        measuring = stack.enter_context(ThreadPoolExecutor(1)).submit(measure)
        next(_ for _ in statuses if measuring.done())
    print(f"The load average was {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores.")
    raise SystemExit(not report_goals(measuring.result()))


def _without_a_browser(phone: PlainPhone, taps: int) -> None:
    """The box's own share of a tap's delay."""

    def send(kind: str) -> float:
        sent_s = time.monotonic()
        phone.do(kind)
        return sent_s

    delays_ms = []
    for _ in range(taps):
        delays_ms.append(1000 * _heard_after_s(send, "Mute"))
        send("Mute")
        time.sleep(AROUND_S)
    median, worst = np.median(delays_ms), max(delays_ms)
    print(f"A plain request to mute was heard in {median:.0f} ms, at worst {worst:.0f}.")


def _in_a_browser(port: int, taps: int, seconds: float) -> Goals:
    with chromium() as browser:
        page = phone_page(browser)
        page.goto(f"http://{LOOPBACK}:{port}/#pair={new_secret()}")
        page.tap("button")
        page.wait_for_selector(".picture[data-hands]")
        page.evaluate(NOTE_TAPS)
        tuner_hz = page.evaluate(COUNT_NEEDLE, 1000 * seconds) / seconds
        goals = {f"tuner {tuner_hz:.1f} a second, goal {GOAL_TUNER_HZ}": tuner_hz >= GOAL_TUNER_HZ}

        def tap(selector: str) -> float:
            page.tap(selector)
            return page.evaluate("tappedMs") / 1000 - time.time() + time.monotonic()

        for what, screen, there, back in (
            ("Mute", "#play", "#mute", "#mute"),
            ("a voice", "#setup", "[value=square]", "[value=sine]"),
        ):
            page.tap(f"[href='{screen}']")
            delays_ms = []
            for _ in range(taps):
                delays_ms.append(1000 * _heard_after_s(tap, there))
                tap(back)
                time.sleep(AROUND_S)
            median, worst = np.median(delays_ms), max(delays_ms)
            words = f"a tap on {what} heard in {median:.0f} ms, at worst {worst:.0f}"
            goals[f"{words}, goal {GOAL_TAP_MS}"] = worst <= GOAL_TAP_MS
    return goals


def _heard_after_s(tap: Callable[[str], float], selector: str) -> float:
    """From the finger's lifting until the card plays a sound that is halfway to the new one."""
    times_s, edges, tapped_s = [], [], None
    with connected() as client:
        for chunk in client.watch(sound=True):
            if not isinstance(chunk, SoundChunk):
                continue
            # The second difference grows with the level and with the overtones.
            steps = np.abs(np.diff(np.frombuffer(chunk.samples, np.float32), 2))
            size = round(BLOCK_S * chunk.rate_hz)
            for start in range(0, len(steps) - size // 2, size):
                times_s.append(chunk.time_s + (start + size) / chunk.rate_hz)
                edges.append(steps[start : start + size].max())
            if tapped_s is None and times_s and times_s[-1] - times_s[0] > AROUND_S / 2:
                tapped_s = tap(selector)
            if tapped_s and times_s[-1] > tapped_s + AROUND_S:
                break
    assert tapped_s
    before, after = np.median(edges[:20]), np.median(edges[-20:])
    if not max(before, after) > 2 * min(before, after):
        raise ThereminError(f"A tap on {selector} did not change the sound.")
    # The last block that is still the old sound, so that an underrun cannot pass for the change.
    old = np.flatnonzero(np.abs(edges - before) < np.abs(edges - after))[-1]
    return times_s[old + 1] - tapped_s


def _costs(supervisor: Supervisor, phone: PlainPhone, pid: int, seconds: float) -> Goals:
    def timed(who: str, meanwhile: Callable[[float], None]) -> tuple[float, float]:
        start, start_s = supervisor.reports, _cpu_s(pid)
        meanwhile(seconds)
        end, share = supervisor.reports, (_cpu_s(pid) - start_s) / seconds
        assert start and end
        late_ms = benchmark.percentile_ms(start, end, Latency.FRAME_TO_WRITE, 99)
        print(
            f"With {who}: frame in to sample written {late_ms:.2f} ms at 99%, at a period of "
            f"{end.audio.mode.period_frames}; {end.audio.underruns - start.audio.underruns} "
            f"underruns; vision {(end.vision.cpu_s - start.vision.cpu_s) / seconds:.0%} of a core; "
            f"the server {share:.3%} and {memory_mb(pid, 'Pss'):.0f} MB."
        )
        return late_ms, share

    def stalling(for_s: float) -> None:
        for _ in range(rounds := int(for_s // STALL_S) + 1):  # anew, before it is dropped
            with phone.stalled():
                time.sleep(for_s / rounds)

    phone.ask("/api/picture")  # the first one loads OpenCV
    done = threading.Event()

    def watch() -> None:
        with phone.opened("/api/events") as events:
            while events.readline() and not done.is_set():
                pass

    def look() -> list[int]:
        return [len(phone.ask("/api/picture").body) for _ in iter(done.is_set, True)]

    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(job) for job in (look, look, watch, watch)]
        try:
            late_ms, _ = timed("three phones, one stalled", stalling)
        finally:
            done.set()
    time.sleep(2 * VIEWS_LINGER_S)
    _, idle_share = timed("no phone", time.sleep)
    orders = supervisor.workers.vision.orders
    assert orders
    sizes = jobs[0].result() or []
    print(
        f"A phone got {len(sizes) / seconds:.1f} pictures a second, of {np.mean(sizes):.0f} bytes."
    )
    return {
        f"with three phones {late_ms:.2f} ms at 99%, goal {GOAL_MS}": late_ms <= GOAL_MS,
        f"with none {idle_share:.3%} of a core, goal {GOAL_IDLE_SHARE:.1%}": (
            idle_share <= GOAL_IDLE_SHARE
        ),
        f"with none {orders.views_hz:g} pictures a second, goal 0": not orders.views_hz,
    }


def _cpu_s(pid: int) -> float:
    tasks = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


if __name__ == "__main__":
    run(main)
