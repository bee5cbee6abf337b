"""The training loop, shared by all networks and by owners' fine-tuning."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from tools.train.common.optimiser import Optimiser

SAVE_EVERY = 50


@dataclass(frozen=True)
class Plan:
    steps: int
    rate: float
    # Small scenes hold more hand for the time spent; the last steps use the real input's size.
    small_share: float = 0.0

    def rate_at(self, step: int) -> float:
        return self.rate * min((step + 1) / 60, 1, (1 - step / self.steps) / 0.6)


def fit(
    network: nn.Module,
    batches: Dataset[Any],
    losses_of: Callable[[Any], dict[str, Tensor]],
    plan: Plan,
    checkpoint: Path,
) -> Path:
    """Lower the sum of the losses, carrying on from the state that lies beside the checkpoint."""
    torch.set_flush_denormal(True)  # gradients of idle channels would slow every step
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    state_path, partial = checkpoint.with_name("state.pt"), checkpoint.with_name("partial")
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
    loader = DataLoader(batches, batch_size=None, sampler=steps, num_workers=1, prefetch_factor=8)
    progress = tqdm(loader, "Training", plan.steps, initial=done, mininterval=5, smoothing=0.02)
    recent: deque[list[float]] = deque(maxlen=200)
    for step, batch in zip(steps, progress, strict=True):
        losses = losses_of(batch)
        torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step(plan.rate_at(step))
        average.update_parameters(network)
        recent.append([loss.item() for loss in losses.values()])
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == plan.steps:
            progress.set_postfix(dict(zip(losses, np.mean(recent, axis=0), strict=True)))
            weights = average.module.state_dict().items()
            save_file({name: weight.contiguous() for name, weight in weights}, partial)
            partial.replace(checkpoint)
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save(state | {"done": step + 1, "momenta": optimiser.momenta}, partial)
            partial.replace(state_path)
    return checkpoint
