"""Muon for the convolutions that mix channels, and Adam for the rest."""

import torch
from torch import Tensor, nn

from tools.train.common.layers import Conv

MOMENTUM = 0.92


def orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps. Torch's own Muon takes no kernels, and its bfloat16 crawls on CPUs."""
    tall = matrix.shape[0] > matrix.shape[1]
    x = (matrix.T if tall else matrix) / (matrix.norm() + 1e-12)
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.T if tall else x


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        learnt = [weight for weight in network.parameters() if weight.requires_grad]
        convs = [layer.conv for layer in network.modules() if isinstance(layer, Conv)]
        self._kernels = [c.weight for c in convs if c.groups == 1 and c.weight.requires_grad]
        self.momenta = [torch.zeros_like(kernel) for kernel in self._kernels]
        mixing = set(self._kernels)
        self.adam = torch.optim.Adam([w for w in learnt if w not in mixing], betas=(0.9, 0.98))

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Move each kernel by the share `rate` of its own length, and clear the gradients."""
        for kernel, momentum in zip(self._kernels, self.momenta, strict=True):
            assert kernel.grad is not None
            momentum.lerp_(kernel.grad, 1 - MOMENTUM)
            update = orthogonalised(kernel.grad.lerp(momentum, MOMENTUM).flatten(1))
            length = kernel.norm()
            kernel -= update.reshape(kernel.shape) * (rate * length / (update.norm() + 1e-12))
            # Batch norm follows, so length means nothing; holding it replaces weight decay.
            kernel *= length / kernel.norm()
            kernel.grad = None
        self.adam.param_groups[0]["lr"] = 0.3 * rate
        self.adam.step()
        self.adam.zero_grad()
