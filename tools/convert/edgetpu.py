"""Check MODEL against the Edge TPU's rules, compile it, and copy the result to the box.

MODEL is an int8 .tflite; the default is the shipped one. Needs neither torch nor TensorFlow.
"""

import subprocess
from importlib.resources import files
from pathlib import Path

import click

from appliance.cli.options import PATH
from appliance.cli.terminal import say
from appliance.devices.coral.compiled_model import sealed
from appliance.errors import ThereminError
from appliance.media.files import check_input, output_folder, staged
from appliance.settings.schema import Vision
from appliance.storage.paths import BOX
from appliance.vision.detection.network import MOST_MODEL_BYTES
from tools.convert.compiler import compile_model, last_words
from tools.convert.rules import COMPILED, review
from tools.train.common.command import Tool

ON_THE_BOX = BOX.config_folder / Vision().coral_model


def checked(model: Path) -> bytes:
    check_input(model, "model")
    with model.open("rb") as file:
        content = file.read(MOST_MODEL_BYTES)
    found = review(content, model)
    if COMPILED in found.operations:
        raise ThereminError(f"{model} is compiled already. Name the model that it was made from.")
    say(*found.lines())
    if found.faults:
        raise ThereminError(
            f"{model} breaks the Edge TPU's rules. Make it again from its checkpoint, "
            "with `python -m tools.convert DATA CACHE --checkpoint FILE --out FILE`."
        )
    return content


def copy_to_box(compiled: Path, destination: str) -> None:
    if ":" not in destination:
        destination += f":{ON_THE_BOX}"
    command = ["scp", "--", str(compiled.absolute()), destination]
    try:
        done = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace")
    except FileNotFoundError:
        raise ThereminError(
            f"scp is not installed. Install OpenSSH's client, or copy {compiled} yourself."
        ) from None
    if done.returncode != 0:
        raise ThereminError(
            f"Cannot copy to {destination} ({last_words(done.stderr)}). "
            f"Check that ssh reaches the box and that you are in its theremin group, "
            f"or copy {compiled} yourself."
        )
    say(f"Copied it to {destination}")


@click.command(cls=Tool, help=__doc__)
@click.argument("model", type=PATH, required=False)
@click.option(
    "--out", type=PATH, default="build", show_default=True, metavar="DIR", help="Where to write."
)
@click.option(
    "--copy-to",
    metavar="USER@BOX[:PATH]",
    help=f"Copy the result there with scp. PATH is {ON_THE_BOX} unless given.",
)
@click.option("--check-only", is_flag=True, help="Stop after the check.")
def main(model: Path | None, out: Path, copy_to: str | None, check_only: bool) -> None:
    if check_only and copy_to:
        raise ThereminError("--check-only makes nothing to copy. Leave out it or --copy-to.")
    model = model or Path(str(files("theremin_models") / "hands.tflite"))
    content = checked(model)
    if check_only:
        return
    target = out / f"{model.stem}_edgetpu.tflite"
    with output_folder(out), staged([target], [model]) as drafts:
        compiled = compile_model(content)
        drafts[target].write_bytes(sealed(compiled.content, content))
    say(f"Wrote {target}. The compiler mapped {compiled.mapped_count} operations to the Edge TPU.")
    say(*(f"Left on the CPU, which is slower: {row}." for row in compiled.left_on_cpu))
    if copy_to:
        copy_to_box(target, copy_to)
    say(
        f"The box looks for it at vision.coral_model, which is {ON_THE_BOX} unless set. "
        f"It is used only while vision.model is the same model as {model}."
    )


if __name__ == "__main__":
    main()
