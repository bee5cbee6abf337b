"""Opens each device in a child process, so that a driver's hang or crash is only a finding."""

import faulthandler
import os
import signal
import subprocess
import time
import traceback
from contextlib import closing, suppress

from appliance.clients.doctor import findings
from appliance.clients.doctor.findings import Finding, ok, problem
from appliance.errors import ThereminError
from appliance.service.ipc.channel import Channel
from appliance.service.log import debugging
from appliance.settings.schema import Settings
from appliance.system.child_process import ChildProcess

TIMEOUT_S = 40  # a Zero 2 W may need ten to import the libraries from its SD card
SETTLING_S, COUNTING_S, METER_EVERY_S = 1.5, 1.5, 0.1
CORAL_START_S = 20


def probe(subject: str, settings: Settings) -> list[Finding]:
    hint = "Reinstall." if subject == "runtime" else "Plug it in again, or reboot."
    output = 2 if debugging() else subprocess.DEVNULL  # libcamera and ALSA print a lot
    answer: Channel[list[Finding]] = Channel()
    call = f"{__name__}:_main", subject, settings, answer
    child = ChildProcess("probe", *call, output=output, own_group=True)
    try:
        if not child.ends_within(TIMEOUT_S):
            return [problem(subject, f"It hung for {TIMEOUT_S} s. {hint}")]
        crashed = problem(subject, f"Its check crashed with status {child.returncode}. {hint}")
        return answer.newest() or [crashed]
    finally:
        answer.close()
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.ends_within(1)  # it may be stuck in the kernel


def _camera(settings: Settings) -> list[Finding]:
    from appliance.devices.camera.factory import open_camera
    from appliance.devices.camera.light_meter import read

    with open_camera(settings.camera) as camera:
        times_s, counts, metered_s, too_dark = [], [0], 0.0, False
        for frame, _, dropped in camera.captures:
            times_s.append(frame.time_s)
            counts.append(counts[-1] + 1 + dropped)
            if frame.time_s - metered_s >= METER_EVERY_S:
                too_dark, metered_s = camera.meter(frame, ()), frame.time_s
            if frame.time_s - times_s[0] > SETTLING_S + COUNTING_S:
                break
    if len(times_s) < 2:
        raise ThereminError("It gave one frame at most. Set camera.device to another.")
    half = (len(times_s) - 1) // 2  # a webcam slows down as its exposure settles
    return [
        ok("camera", camera.description),
        findings.frame_rate((counts[-1] - counts[half + 1]) / (times_s[-1] - times_s[half])),
        findings.light(read(frame, ()).room, None, too_dark),
    ]


def _sound(settings: Settings) -> list[Finding]:
    import numpy as np

    from appliance.devices.audio.mixer import read_mixer
    from appliance.devices.audio.sound_cards import choose
    from appliance.devices.audio.speaker import open_speaker

    card = choose(settings.sound.device, None)
    with open_speaker(card.device, settings.sound.rate_hz, settings.sound.period_frames) as speaker:
        silence = np.zeros(speaker.mode.period_frames, np.float32)
        speaker.prefill()
        for _ in range(speaker.mode.buffer_frames // len(silence) + 1):
            if speaker.wait() is None or not speaker.write(silence):
                speaker.prefill()
    reading = None
    if speaker.mode.card_number >= 0:
        with suppress(ThereminError):
            reading = read_mixer(speaker.mode.card_number).reading
    return [ok("sound", f"{speaker.mode} ({card.kind})"), findings.mixer(reading)]


def _buttons(settings: Settings) -> list[Finding]:
    from appliance.devices.panel.driver import open_panel

    with open_panel(settings.panel, lambda _: None) as panel:
        return [ok("buttons", panel.description)]


def _runtime(settings: Settings) -> list[Finding]:
    import numpy as np

    from appliance.vision.detection.network import Network

    network, picture = Network(settings.vision.model), np.full((480, 640, 3), 128, np.uint8)
    network(picture)
    began_s = time.thread_time()
    network(picture)
    return [ok("runtime", f"runs the network in {1000 * (time.thread_time() - began_s):.1f} ms")]


def _coral(settings: Settings) -> list[Finding]:
    from appliance.devices.coral.network import CoralOrCpuNetwork

    with closing(CoralOrCpuNetwork(settings.vision)) as network:
        deadline_s = time.monotonic() + CORAL_START_S
        while network.where.endswith("starting") and time.monotonic() < deadline_s:
            time.sleep(0.1)
        return [findings.coral(network.where, settings)]


def _main(subject: str, settings: Settings, answer: Channel[list[Finding]]) -> None:
    faulthandler.enable()
    os.nice(5)
    checks = _camera, _sound, _buttons, _runtime, _coral
    try:
        found = {check.__name__: check for check in checks}[f"_{subject.lower()}"](settings)
    except ThereminError as error:
        traceback.print_exc()
        found = [problem(subject, str(error))]
    except Exception as error:  # a broken installation must be reported too
        traceback.print_exc()
        found = [problem(subject, f"{type(error).__name__}: {error}. Reinstall, or report this.")]
    answer.send(found)
    os._exit(0)  # a driver's thread may never end
