"""Convert the hand-crop and edge-strip networks to full-integer TFLite, in --out."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from appliance.cli.options import PATH
from appliance.cli.terminal import say
from appliance.media.files import check_input, output_folder, staged
from tools.train.common.command import Tool

if TYPE_CHECKING:
    from torch import Tensor

    from tools.train.crops.networks import CropNetworks

CALIBRATION_BATCHES = 6


def converted(networks: "CropNetworks", batches: "list[dict[str, Tensor]]") -> dict[str, bytes]:
    """By file name. One network's inputs come from another, so both are run."""
    import torch

    from appliance.vision.measurement.measurer import EDGE_MODEL, HAND_MODEL
    from tools.convert.equalise import equalise
    from tools.convert.quantize import quantize
    from tools.train.crops.loss import losses

    named = {HAND_MODEL: networks.hand, EDGE_MODEL: networks.edge}
    inputs: dict[Any, list[Tensor]] = {network: [] for network in named.values()}
    hooks = [
        network.register_forward_pre_hook(lambda module, given: inputs[module].append(given[0]))
        for network in inputs
    ]
    with torch.no_grad():
        for batch in batches:
            losses(networks.eval(), batch)
    for hook in hooks:
        hook.remove()
    for network, given in inputs.items():
        equalise(network, torch.cat(given))
    return {name: quantize(network, torch.cat(inputs[network])) for name, network in named.items()}


@click.command(cls=Tool, help=__doc__)
@click.argument("data", type=PATH)
@click.argument("cache", type=PATH)
@click.option("--out", type=PATH, required=True, metavar="DIR", help="Such as models/quantized.")
@click.option("--checkpoint", type=PATH, metavar="FILE", help="[default: the shipped one]")
def main(data: Path, cache: Path, out: Path, checkpoint: Path | None) -> None:
    from tools.convert.rules import review
    from tools.train.data.public import check_public

    check_public(data, cache)
    from tools.train.crops.networks import SHIPPED_CHECKPOINT, load
    from tools.train.crops.scenes import crop_stock
    from tools.train.crops.views import Batches

    checkpoint = checkpoint or SHIPPED_CHECKPOINT
    check_input(checkpoint, "checkpoint")
    batches = Batches(crop_stock(data, cache))
    models = converted(load(checkpoint), [batches[step] for step in range(CALIBRATION_BATCHES)])
    with output_folder(out), staged([out / name for name in models], [checkpoint]) as drafts:
        for name, content in models.items():
            drafts[out / name].write_bytes(content)
            say(f"{out / name}, {len(content) / 1e6:.2f} MB.", *review(content, out / name).lines())


if __name__ == "__main__":
    main()
