"""Changes and faults for the running service. Each returns the times it measured, by name."""

import os
import random
import signal
import socket
import subprocess
import time
from collections.abc import Callable

from msgspec import msgpack

from appliance.commands import ChoosePreset, Mute
from appliance.service.control.client import connected
from appliance.service.control.protocol import Subsystem, Watch
from appliance.storage.paths import app_paths
from tools.bench.command import THEREMIN
from tools.bench.soak.rig import Rig

Times = dict[str, float]
Event = Callable[[Rig, random.Random], Times]
FADE, RESUME, RELOAD = "Fault or mute to silence", "Recovery to sound", "Saved to in force"
# Nothing listens on the discard port, which the OSC output must tolerate.
OSC = 'osc.address = "127.0.0.1:9"'


def edit(rig: Rig, rng: random.Random) -> Times:
    mark = f"mark{rng.getrandbits(32)}"
    lines = [
        f"tuning.octave = {rng.randint(-2, 2)}",
        f'voice.name = "{rng.choice(["sine", "saw", "square", "vocal"])}"',
        f"effects.reverb = {rng.random():.2f}",
    ]
    # A file that drops the ceiling is refused, since the default may be louder.
    lines = [*rng.sample(lines, 2), f"sound.ceiling_db = {rng.uniform(-30, -12):.1f}"]
    rig.write_settings("\n".join([*lines, OSC, f"presets.{mark}.tuning.octave = 1"]))
    return {RELOAD: rig.seconds_until(lambda: mark in rig.status().presets, "an edit")}


def bad_edit(rig: Rig, rng: random.Random) -> Times:
    rig.write_settings(rng.choice(["tuning.octve = 1", "sound.ceiling_db = 20", "[[[", "\0"]))
    rig.seconds_until(
        lambda: Subsystem.SETTINGS in [f.part for f in rig.status().faults], "a refusal"
    )
    rig.seconds_to_sound()
    return edit(rig, rng)


def preset(rig: Rig, rng: random.Random) -> Times:
    with connected() as client:
        client.ask(ChoosePreset(rng.choice(client.status().presets)))
    return {}


def mute(rig: Rig, rng: random.Random) -> Times:
    with connected() as client:
        client.ask(Mute(True))
        fade_s = rig.seconds_to_silence()
        client.ask(Mute(False))
    return {FADE: fade_s, RESUME: rig.seconds_to_sound()}


def command(rig: Rig, rng: random.Random) -> Times:
    take = rig.folder / "take.wav", rig.folder / "take.mkv"
    commands = [
        ["status", "--json"],
        ["snapshot", str(rig.folder / "snapshot.png")],
        ["record", str(take[0]), "--video", str(take[1]), "--seconds", "2"],
    ]
    subprocess.run([*THEREMIN, *rng.choice(commands)], check=True, stdout=subprocess.DEVNULL)
    for path in take:
        path.unlink(missing_ok=True)
    return {}


def misbehaving_client(rig: Rig, rng: random.Random) -> Times:
    """It sends nonsense, or asks for everything and reads nothing."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as client:
        client.connect(str(app_paths().socket))
        client.send(rng.choice([rng.randbytes(200), msgpack.encode(Watch(1000, sound=True))]))
        time.sleep(2)
    return {}


def lose_child(rig: Rig, rng: random.Random) -> Times:
    name, pid = rng.choice(list(rig.processes().items())[1:])
    os.kill(pid, rng.choice([signal.SIGKILL, signal.SIGSTOP]))
    if name == "outputs":
        rig.seconds_until(lambda: rig.processes().get(name, pid) != pid, "new outputs")
        return {}
    began_s, fade_s = time.monotonic(), rig.seconds_to_silence()
    rig.seconds_to_sound()
    return {FADE: fade_s, "Killed or frozen to sound": time.monotonic() - began_s}


def lose_camera(rig: Rig, rng: random.Random) -> Times:
    away = rig.camera.rename(rig.folder / "away")
    os.kill(rig.processes()["vision"], signal.SIGKILL)  # it holds the file open
    fade_s = rig.seconds_to_silence()
    time.sleep(rng.uniform(0, 4))
    away.rename(rig.camera)
    return {FADE: fade_s, RESUME: rig.seconds_to_sound()}


def lose_card(rig: Rig, rng: random.Random) -> Times:
    rig.unplug_card()
    fade_s = rig.seconds_to_silence()
    time.sleep(rng.uniform(0, 4))
    rig.plug_card()
    return {FADE: fade_s, RESUME: rig.seconds_to_sound()}


ROUTINE: list[Event] = [edit, bad_edit, preset, preset, mute, command, misbehaving_client]
FAULTS: list[Event] = [lose_child, lose_camera, lose_card]
