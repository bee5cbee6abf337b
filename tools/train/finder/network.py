"""The hand network: MobileNetV4-Conv-Small's first four stages under a light decoder."""

from pathlib import Path

import torch
from torch import Tensor, nn

from tools.train.common.layers import Conv, Rise, UNet, backbone

BACKBONE = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
STAGES = 4  # `tools.train.finder.candidates` compares this with fewer
SHIPPED_CHECKPOINT = Path(__file__).with_name("hands.safetensors")


class HandNetwork(UNet):
    """RGB in -1..1 to the logits that `appliance.vision.detection.network` describes.

    The output stays at a quarter of the input's size and holds four mask pixels a cell: the Edge
    TPU may refuse a larger resize or a transposed convolution.
    """

    def __init__(self, stages: int = STAGES) -> None:
        super().__init__()
        # Edge filters need no retraining, and their gradient costs a fifth of each step.
        self.stem = Conv(3, 32, 3, 2).requires_grad_(False)
        self.blocks = nn.ModuleList(backbone()[:stages])
        # The first rise takes the deepest stage's own width.
        widths = [(128, 96, 80), (80, 64, 48), (48, 32, 24)][STAGES - stages :]
        widths[0] = ((32, 64, 96, 128)[stages - 1], *widths[0][1:])
        self.rises = nn.ModuleList(
            Rise(*each, nn.Upsample(scale_factor=2, mode="bilinear")) for each in widths
        )
        self.head = nn.Sequential(Conv(24, 24, 3, groups=24), Conv(24, 24, 1), nn.Conv2d(24, 5, 1))


def from_imagenet(stages: int = STAGES) -> HandNetwork:
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    weights = load_file(hf_hub_download(BACKBONE, "model.safetensors"))
    network = HandNetwork(stages)
    own = network.state_dict()
    for name in own:
        if name.startswith(("stem", "blocks")):
            theirs = name.replace("stem.conv", "conv_stem").replace("stem.bn", "bn1")
            own[name] = weights[theirs if theirs in weights else theirs.replace(".bn.", ".bn1.")]
    network.load_state_dict(own)
    return network


def load(checkpoint: Path) -> HandNetwork:
    from safetensors.torch import load_file

    network = HandNetwork()
    network.load_state_dict(load_file(checkpoint))
    return network


def to_input(bgr: Tensor) -> Tensor:
    """A batch of 8-bit pictures as the network takes them."""
    return (bgr.flip(-1).permute(0, 3, 1, 2).to(torch.float32) - 128) / 128
