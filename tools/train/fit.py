"""The training loop, shared by training from ImageNet weights and by owners' fine-tuning."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
import torch.nn.functional as functional
from safetensors.torch import save_file
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from appliance.vision.preprocess import INPUT_SIZE
from tools.train.network import HandNetwork, to_input
from tools.train.optimiser import Optimiser
from tools.train.scenes import compose
from tools.train.stock import Stock

SMALL_SIZE = (160, 128)
SAVE_EVERY = 50


@dataclass(frozen=True)
class Plan:
    steps: int
    rate: float
    # Small scenes hold more hand for the time spent; the last steps use the real input's size.
    small_share: float = 0.0

    def rate_at(self, step: int) -> float:
        return self.rate * min((step + 1) / 60, 1, (1 - step / self.steps) / 0.6)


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


def fit(network: HandNetwork, stock: Stock, plan: Plan, run: Path) -> Path:
    """Train, carrying on from the state in the folder `run`. Returns the checkpoint there."""
    run.mkdir(parents=True, exist_ok=True)
    state_path, checkpoint, partial = run / "state.pt", run / "hands.safetensors", run / "partial"
    network = network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99), use_buffers=True)
    optimiser = Optimiser(network)
    parts = {"network": network, "average": average, "adam": optimiser.adam}
    done = 0
    if state_path.exists():
        state = torch.load(state_path)
        done, optimiser.momenta = state["done"], state["momenta"]
        for name, part in parts.items():
            part.load_state_dict(state[name])
    steps = range(done, plan.steps)
    batches = DataLoader(Batches(stock, plan), batch_size=None, sampler=steps, num_workers=1)
    progress = tqdm(batches, "Training", plan.steps, initial=done, mininterval=5, smoothing=0.02)
    losses = []
    for step, (pictures, targets) in zip(steps, progress, strict=True):
        loss = loss_of(network(to_input(pictures)), targets)
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step(plan.rate_at(step))
        average.update_parameters(network)
        losses.append(loss.item())
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == plan.steps:
            progress.set_postfix(loss=f"{np.mean(losses[-200:]):.4f}")
            weights = average.module.state_dict().items()
            save_file({name: weight.contiguous() for name, weight in weights}, partial)
            partial.replace(checkpoint)
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save(state | {"done": step + 1, "momenta": optimiser.momenta}, partial)
            partial.replace(state_path)
    return checkpoint
