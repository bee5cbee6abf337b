"""Write the mean of a checkpoint and one trained on from it, which often beats both."""

from pathlib import Path

import click

from appliance.cli.options import PATH
from appliance.media.files import staged
from tools.train.common.command import Tool


@click.command(cls=Tool, help=__doc__)
@click.argument("checkpoints", type=PATH, nargs=2)
@click.option("--out", type=PATH, required=True, metavar="FILE", help="The checkpoint to write.")
def main(checkpoints: tuple[Path, Path], out: Path) -> None:
    from safetensors.torch import save_file

    from tools.train.finder.checkpoint import read_checkpoint

    first, second = (read_checkpoint(path).state_dict() for path in checkpoints)
    mean = {
        name: (weight + second[name]) / 2 if weight.is_floating_point() else weight
        for name, weight in first.items()
    }
    with staged([out], checkpoints) as drafts:
        save_file({name: weight.contiguous() for name, weight in mean.items()}, drafts[out])


if __name__ == "__main__":
    main()
