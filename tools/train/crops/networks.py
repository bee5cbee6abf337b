"""The hand-crop network and the edge-strip network, which are trained together.

`appliance.vision.measurement.measurer` describes their inputs and outputs.
"""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from tools.train.common.layers import Conv, DoubleSize, Rise, UNet, backbone
from tools.train.finder.network import SHIPPED_CHECKPOINT as FINDER_CHECKPOINT

SHIPPED_CHECKPOINT = Path(__file__).with_name("crops.safetensors")


class CropNetwork(UNet):
    def __init__(self, inputs: int, stages: list[nn.Sequential], outputs: int) -> None:
        super().__init__()
        self.stem = Conv(inputs, 32, 3, 2)
        self.blocks = nn.ModuleList(stages)
        deepest = [(128, 96, 80), (80, 64, 48)] if len(stages) == 4 else [(96, 64, 48)]
        widths = [*deepest, (48, 32, 24)]
        self.rises = nn.ModuleList(Rise(*each, DoubleSize()) for each in widths)
        last = nn.Conv2d(48, outputs, 1)
        self.head = nn.Sequential(Conv(24, 24, 3, groups=24), Conv(24, 48, 1), last)


class CropNetworks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        *early, last = backbone()
        # The last stage has only 2x2 cells here, so two of its six blocks see the whole hand.
        self.hand = CropNetwork(4, [*early, last[:2]], 10)
        self.edge = CropNetwork(5, backbone()[:3], 8)


def from_finder() -> CropNetworks:
    """Start from the whole-frame network, which already knows hands, wherever the shapes agree."""
    finder, networks = load_file(FINDER_CHECKPOINT), CropNetworks()
    for network in (networks.hand, networks.edge):
        own = network.state_dict()
        for name, weight in own.items():
            part, *rest = name.split(".")
            if part == "rises":
                rest[0] = str(int(rest[0]) + (network is networks.edge))  # it lacks the first
            theirs = finder[".".join([part, *rest])]
            if theirs.shape == weight.shape:
                own[name] = theirs
        own["stem.conv.weight"] *= 0.1
        own["stem.conv.weight"][:, :3] = finder["stem.conv.weight"].flip(1)  # from RGB to BGR
        network.load_state_dict(own)
    return networks


def load(checkpoint: Path) -> CropNetworks:
    networks = CropNetworks()
    networks.load_state_dict(load_file(checkpoint))
    return networks


def to_input(pixels: Tensor) -> Tensor:
    """A batch of 8-bit crops as the networks take them."""
    return (pixels.permute(0, 3, 1, 2).to(torch.float32) - 128) / 128
