"""The commands that read videos and pictures, other than `gestures`."""

from appliance.settings.file.presets import BUILT_IN, PLAIN
from tools.bench.commands.inputs import Inputs
from tools.bench.commands.timing import row, timed

USUAL = "20 s, 480p"


def videos(inputs: Inputs) -> None:
    row("", "demo")
    for name in ("2 s, 240p", "2 s, 4K", USUAL, "20 s, 4K", "20 min, 480p"):
        row(name, "play", inputs.video(name), "--wav", "out.wav")
    for option, name in ("--trace", "out.csv"), ("--midi", "out.mid"), ("--overlay", "out.mp4"):
        row(f"{USUAL}, `{option}`", "play", inputs.video(USUAL), option, name)
    row("4 s, 480p", "calibrate", inputs.poses(), "--out", "field.json")


def presets(inputs: Inputs) -> None:
    play = "play", inputs.video(USUAL), "--wav", "out.wav", "--preset"
    slowest = max((PLAIN, *BUILT_IN), key=lambda name: timed(*play, name)[1])
    row(f"{USUAL}, the slowest preset: `{slowest}`", *play, slowest)


def pictures(inputs: Inputs) -> None:
    for count, size in (1, "480p"), (1, "4K"), (1000, "480p"):
        case = f"{count:,} picture{'s' * (count > 1)}, {size}"
        row(case, "segment", *inputs.pictures(count, size), "--out", "masks")
