"""What the whole-frame network is trained on, and its loss."""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import Dataset

from appliance.vision.detection.preprocess import INPUT_SIZE
from tools.train.common.fit import Plan, fit
from tools.train.common.precision import fast_floats
from tools.train.data.stock import Stock
from tools.train.finder.network import HandNetwork, to_input
from tools.train.scenes.compose import compose

SMALL_SIZE = (160, 128)
CALIBRATION_SCENES = 60


class Batches(Dataset[tuple[Tensor, Tensor]]):
    """Seeded by the step, so that a resumed run sees what an unbroken one would."""

    def __init__(self, stock: Stock, plan: Plan) -> None:
        self._stock, self._plan = stock, plan

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor]:
        cv2.setNumThreads(0)
        rng = np.random.default_rng([self._plan.steps, step])
        small = step < self._plan.small_share * self._plan.steps
        size, count = (SMALL_SIZE, 28) if small else (INPUT_SIZE, 14)
        pictures, targets = zip(
            *(compose(self._stock, size, rng) for _ in range(count)), strict=True
        )
        return torch.from_numpy(np.stack(pictures)), torch.from_numpy(np.stack(targets))


def loss_of(logits: Tensor, targets: Tensor) -> Tensor:
    coverage, palms, known = targets.split(1, dim=1)
    hand = functional.pixel_shuffle(logits[:, :4], 2)
    # Outlines decide the pitch, and are few among the pixels.
    outline = (functional.avg_pool2d(coverage, 3, 1, 1) - coverage).abs().gt(0.05)
    entropy = functional.binary_cross_entropy_with_logits
    pixels = entropy(hand, coverage, known * (1 + 2 * outline))
    # Overlap by picture, so that a small hand, or a false one in an empty room, counts in full.
    error = ((hand.sigmoid() - coverage).square() * known).sum((1, 2, 3))
    overlap = (error / (coverage.sum((1, 2, 3)) + error + 100)).mean()
    palm = entropy(logits[:, 4:], *(functional.avg_pool2d(plane, 2) for plane in (palms, known)))
    return pixels + 0.7 * overlap + palm


def fit_finder(network: HandNetwork, stock: Stock, plan: Plan, run: Path) -> Path:
    def losses(batch: list[Tensor]) -> dict[str, Tensor]:
        with fast_floats():
            logits = network(to_input(batch[0]))
        return {"loss": loss_of(logits.float(), batch[1])}

    return fit(network, Batches(stock, plan), losses, plan, run / "hands.safetensors")


def typical_scenes(stock: Stock) -> Tensor:
    """The same on every run, so that converting again gives the same model."""
    rng = np.random.default_rng(1)
    pictures = [compose(stock, INPUT_SIZE, rng)[0] for _ in range(CALIBRATION_SCENES)]
    return to_input(torch.from_numpy(np.stack(pictures)))
