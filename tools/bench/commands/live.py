"""Live play on a clocked device, and the commands that talk to it."""

import os
from contextlib import ExitStack
from pathlib import Path

from tools.bench.clocked_device import DEVICE, clocked_device
from tools.bench.commands.gestures import FEW, MANY
from tools.bench.commands.inputs import Inputs
from tools.bench.commands.timing import row, timed
from tools.bench.soak.rig import Rig

WATCH_S = 10
ON = "gestures.enabled=true"


def watching(inputs: Inputs) -> None:
    """File play has no gestures. Live, they cost most while one hand is held still."""
    camera = inputs.video("2 min, 480p", one_hand=True)
    play = "play", "--set", f"camera.device={camera}", "--set", f"sound.device={DEVICE}"
    case = f"Live for {WATCH_S} s, one hand"
    with clocked_device() as variables:
        os.environ.update(variables)
        row(f"{case}, gestures off", *play, stop_after_s=WATCH_S)
        for count in (FEW, MANY):  # the larger set includes the smaller
            timed("gestures", "import", inputs.gestures(count))
            row(f"{case}, {count} gestures", *play, "--set", ON, stop_after_s=WATCH_S)
    with ExitStack() as stack:
        _started(stack, f", {MANY} gestures", ON)


def commands(_: Inputs) -> None:
    with ExitStack() as stack:
        rig = _started(stack)
        rig.seconds_until(lambda: rig.status().heard.volume > 0, "a note")
        for arguments in (
            ["--help"],
            ["status"],
            ["config", "get", "tuning.lowest"],
            ["config", "set", "tuning.octave", "1"],
            ["preset", "cello"],
            ["mute"],
            ["snapshot", "seen.png"],
            ["record", "take.wav", "--video", "take.mkv", "--seconds", "5"],
            ["doctor"],
        ):
            row(f"`{' '.join(arguments[1:])}`" if arguments[1:] else "", *arguments)


def _started(stack: ExitStack, case: str = "", settings: str = "") -> Rig:
    rig = Rig(stack, Path.cwd(), 120, settings)
    print(f"| `serve` | Start to first sound{case} | {rig.seconds_to_sound():.2f} | |", flush=True)
    return rig
