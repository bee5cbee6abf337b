"""Convert a float checkpoint to full-integer TFLite, calibrated on scenes from DATA and CACHE."""

from pathlib import Path

import click

from appliance.cli.options import PATH
from appliance.cli.terminal import say
from appliance.media.files import staged
from tools.train.common.command import Tool


@click.command(cls=Tool, help=__doc__)
@click.argument("data", type=PATH)
@click.argument("cache", type=PATH)
@click.option("--out", type=PATH, required=True, metavar="FILE", help="The .tflite to write.")
@click.option("--checkpoint", type=PATH, metavar="FILE", help="[default: the shipped one]")
def main(data: Path, cache: Path, out: Path, checkpoint: Path | None) -> None:
    from tools.convert.rules import review
    from tools.train.data.public import check_public
    from tools.train.data.stock import public_stock

    check_public(data, cache)
    from tools.train.finder.checkpoint import read_checkpoint
    from tools.train.finder.network import SHIPPED_CHECKPOINT

    checkpoint = checkpoint or SHIPPED_CHECKPOINT
    network = read_checkpoint(checkpoint)
    with staged([out], [checkpoint]) as drafts:
        from tools.convert.quantize import quantize
        from tools.train.finder.training import typical_scenes

        content = quantize(network, typical_scenes(public_stock(data, cache)))
        drafts[out].write_bytes(content)
    say(f"Wrote {out}, {len(content) / 1e6:.2f} MB.", *review(content, out).lines())


if __name__ == "__main__":
    main()
