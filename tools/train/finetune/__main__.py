"""Fine-tune the shipped network on the LabelMe folder LABELS, and convert it for the box.

Run the same command again to resume.
"""

import hashlib
import shlex
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING

import click

from appliance.cli.options import PATH
from appliance.cli.terminal import say
from appliance.errors import ThereminError
from appliance.media.files import check_input, staged
from tools.train.common.command import Tool

if TYPE_CHECKING:
    from tools.train.data.stock import Photo


def split(photos: "dict[str, Photo]") -> "tuple[list[Photo], list[Photo]]":
    from tools.train.data.parts import Part
    from tools.train.finetune.own_photos import hold_out

    trained, held = ([photos[name] for name in names] for names in hold_out(list(photos)))
    for group, purpose in ((trained, "to train on"), (held, "held out for the score")):
        if all(photo.label.max() < Part.HAND for photo in group):
            raise ThereminError(
                f"No picture {purpose} has an outlined hand. "
                "Draw polygons named `hand`, from the video's start to its end."
            )
    empty = sum(not photo.label.any() for photo in photos.values())
    say(f"Read {len(photos)} labelled pictures, {empty} of them without hands.")
    if boxed := sum(Part.UNKNOWN in photo.label for photo in photos.values()):
        say(f"{boxed} have a rectangle or circle for a hand. What is inside those is left out.")
    say(f"Training on {len(trained)}, and holding out {len(held)} for the score.")
    return trained, held


def report(model: Path, held: "list[Photo]") -> None:
    from appliance.vision.detection.network import Network
    from tools.train.finder.score.overlap import iou

    before, after = (mean(iou(n, p) for p in held) for n in (Network(), Network(str(model))))
    say(f"Mean int8 IoU on the held-out pictures: {before:.3f} before, {after:.3f} after.")
    if round(after, 3) <= round(before, 3):
        say("That is no better. Keep the shipped model, or label more pictures where it fails.")
    setting = shlex.quote(f"vision.model={model.absolute()}")
    say(f"Wrote {model}. To play with it, here or at its path on the box:")
    say(f"  theremin play --set {setting}")


@click.command(cls=Tool, help=__doc__)
@click.argument("labels", type=PATH)
@click.option("--out", type=PATH, required=True, metavar="DIR", help="A folder for this run.")
@click.option("--steps", type=click.IntRange(1), default=200, show_default=True)
@click.option("--label", "names", multiple=True, metavar="NAME", help="Another name for a hand.")
@click.option("--public", type=PATH, nargs=2, metavar="DATA CACHE", help="Mix the public data in.")
def main(
    labels: Path, out: Path, steps: int, names: tuple[str, ...], public: tuple[Path, Path] | None
) -> None:
    from tools.train.data.labelling.labelme import read_folder
    from tools.train.data.public import check_public
    from tools.train.data.stock import public_stock
    from tools.train.finetune.own_photos import as_seen, mixed_in, rehearsal_stock
    from tools.train.finetune.resume import claim, fingerprint

    if public:
        check_public(*public)
    photos = {name: as_seen(photo) for name, photo in read_folder(labels, names)}
    trained, held = split(photos)

    from tools.convert.quantize import quantize
    from tools.train.finder.network import SHIPPED_CHECKPOINT
    from tools.train.finder.training import typical_scenes
    from tools.train.finetune.training import tune

    check_input(SHIPPED_CHECKPOINT, "checkpoint")
    terms = {
        "The labelled pictures": fingerprint(photos),
        "The shipped checkpoint": hashlib.sha256(SHIPPED_CHECKPOINT.read_bytes()).hexdigest(),
        "--steps": steps,
        "--public": bool(public),
    }
    if claim(out, terms):
        say(f"Resuming the run in {out}.")
    stock = mixed_in(trained, public_stock(*public)) if public else rehearsal_stock(trained)
    model = out / "hands.tflite"
    try:
        with staged([model]) as drafts:
            network = tune(stock, steps, out)
            say("Converting to int8.")
            drafts[model].write_bytes(quantize(network, typical_scenes(stock)))
    except KeyboardInterrupt:
        raise ThereminError("Stopped. Run the same command again to resume.") from None
    report(model, held)


if __name__ == "__main__":
    main()
