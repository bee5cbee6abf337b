"""Train the hand-crop and edge-strip networks. Run it again to resume."""

from functools import partial
from pathlib import Path

import click
import torch

from tools.train.common.fit import Plan, fit
from tools.train.crops.loss import losses
from tools.train.crops.networks import SHIPPED_CHECKPOINT, from_finder, load
from tools.train.crops.scenes import crop_stock
from tools.train.crops.views import Batches
from tools.train.data.public import check_public


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("run", type=click.Path(file_okay=False, path_type=Path))
@click.option("--steps", type=click.IntRange(1), default=30000, show_default=True)
@click.option("--further", is_flag=True, help="Start from the shipped checkpoint instead.")
@click.option("--rate", type=click.FloatRange(0, 1), default=0.006, show_default=True)
def main(data: Path, cache: Path, run: Path, steps: int, further: bool, rate: float) -> None:
    torch.manual_seed(0)
    check_public(data, cache)
    networks = load(SHIPPED_CHECKPOINT) if further else from_finder()
    batches, checkpoint = Batches(crop_stock(data, cache)), run / SHIPPED_CHECKPOINT.name
    click.echo(fit(networks, batches, partial(losses, networks), Plan(steps, rate), checkpoint))


if __name__ == "__main__":
    main()
