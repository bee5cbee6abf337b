"""Train the shipped network a little further without losing what it knows."""

from pathlib import Path
from typing import Self

from tools.train.common.fit import Plan
from tools.train.data.stock import Stock
from tools.train.finder.checkpoint import read_checkpoint
from tools.train.finder.network import SHIPPED_CHECKPOINT, HandNetwork
from tools.train.finder.training import fit_finder

# A twentieth of the rate of training from ImageNet weights.
RATE = 0.0004


class _FixedStatistics(HandNetwork):
    """Batch norm would otherwise come to take one room's light and colours for the world's."""

    def train(self, mode: bool = True) -> Self:
        super().train(False)
        return self


def tune(stock: Stock, steps: int, run: Path) -> HandNetwork:
    network = _FixedStatistics()
    network.load_state_dict(read_checkpoint(SHIPPED_CHECKPOINT).state_dict())
    return read_checkpoint(fit_finder(network, stock, Plan(steps, RATE), run))
