"""Train the hand network from ImageNet weights on the public data. Run it again to resume."""

from pathlib import Path

import click
import torch

from tools.train.common.fit import Plan
from tools.train.data.public import check_public
from tools.train.data.stock import public_stock
from tools.train.finder.network import SHIPPED_CHECKPOINT, from_imagenet, load
from tools.train.finder.training import fit_finder


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("run", type=click.Path(file_okay=False, path_type=Path))
@click.option("--steps", type=click.IntRange(1), default=13200, show_default=True)
@click.option("--further", is_flag=True, help="Start from the shipped checkpoint instead.")
@click.option("--rate", type=click.FloatRange(0, 1), help="[default: 0.008, or 0.005 further]")
def main(data: Path, cache: Path, run: Path, steps: int, further: bool, rate: float | None) -> None:
    torch.manual_seed(0)
    usual_rate, small_share = (0.005, 0.25) if further else (0.008, 0.5)
    plan = Plan(steps, rate or usual_rate, small_share)
    check_public(data, cache)
    network = load(SHIPPED_CHECKPOINT) if further else from_imagenet()
    click.echo(fit_finder(network, public_stock(data, cache), plan, run))


if __name__ == "__main__":
    main()
