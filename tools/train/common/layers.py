"""The layers that all three networks are built from."""

import torch
from torch import Tensor, fx, nn
from torch.nn import functional


class Conv(nn.Module):
    """Convolution, batch norm and ReLU, which become one operation in TFLite."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        size: int,
        stride: int = 1,
        groups: int = 1,
        relu: bool = True,
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
        self.bn = nn.BatchNorm2d(outputs)
        self.relu = relu
        # In bfloat16, torch takes up to 60 times as long over the gradients of these.
        self._needs_float32 = groups > 1 and (stride > 1 or size > 3)

    def forward(self, x: Tensor) -> Tensor:
        if self._needs_float32:
            with torch.autocast("cpu", enabled=False):
                x = self.conv(x.float()).to(x.dtype)
        else:
            x = self.conv(x)
        x = self.bn(x)
        return x.relu_() if self.relu else x


class Bottleneck(nn.Module):
    """`start` and `mid` are the sizes of the two depthwise kernels; 0 leaves one out."""

    def __init__(
        self, inputs: int, wide: int, outputs: int, start: int, mid: int, stride: int = 1
    ) -> None:
        super().__init__()
        self.dw_start = Conv(inputs, inputs, start, groups=inputs, relu=False) if start else None
        self.pw_exp = Conv(inputs, wide, 1)
        self.dw_mid = Conv(wide, wide, mid, stride, groups=wide) if mid else None
        self.pw_proj = Conv(wide, outputs, 1, relu=False)
        self.residual = inputs == outputs and stride == 1

    def forward(self, x: Tensor) -> Tensor:
        y = x
        for layer in self.children():
            y = layer(y)
        return x + y if self.residual else y


class DoubleSize(nn.Module):
    """Bilinear, without half-pixel centres, which the Edge TPU's compilers leave on the CPU.

    Old cell n becomes new cell 2n, which is where a convolution of stride 2 had taken it from.
    """

    def forward(self, x: Tensor) -> Tensor:
        size = (2 * x.shape[2] + 1, 2 * x.shape[3] + 1)
        padded = functional.pad(x, (0, 1, 0, 1), "replicate")
        return functional.interpolate(padded, size, mode="bilinear", align_corners=True)[
            ..., :-1, :-1
        ]


class Rise(nn.Module):
    """Doubles the resolution and adds the backbone's features at that resolution."""

    def __init__(self, inputs: int, skipped: int, outputs: int, double_size: nn.Module) -> None:
        super().__init__()
        self.deep = Conv(inputs, outputs, 1, relu=False)
        self.double_size = double_size
        self.side = Conv(skipped, outputs, 1, relu=False)
        self.mix = Bottleneck(outputs, 2 * outputs, outputs, 0, 3)

    def forward(self, deep: Tensor, skipped: Tensor) -> Tensor:
        mixed: Tensor = self.mix(self.double_size(self.deep(deep)) + self.side(skipped))
        return mixed


def backbone() -> list[nn.Sequential]:
    """MobileNetV4-Conv-Small's first four stages, which follow a stem of 32 channels."""
    return [
        nn.Sequential(Conv(32, 32, 3, 2), Conv(32, 32, 1)),
        nn.Sequential(Conv(32, 96, 3, 2), Conv(96, 64, 1)),
        nn.Sequential(
            Bottleneck(64, 192, 96, 5, 5, 2),
            *(Bottleneck(96, 192, 96, 0, 3) for _ in range(4)),
            Bottleneck(96, 384, 96, 3, 0),
        ),
        nn.Sequential(
            Bottleneck(96, 576, 128, 3, 3, 2),
            Bottleneck(128, 512, 128, 5, 5),
            Bottleneck(128, 512, 128, 0, 5),
            Bottleneck(128, 384, 128, 0, 5),
            Bottleneck(128, 512, 128, 0, 3),
            Bottleneck(128, 512, 128, 0, 3),
        ),
    ]


class UNet(nn.Module):
    """A stem, the backbone's stages, and rises back to a quarter of the input's size."""

    stem: Conv
    blocks: nn.ModuleList
    rises: nn.ModuleList
    head: nn.Sequential

    def forward(self, x: Tensor) -> Tensor:
        x = self.stem(x)
        features = []
        for stage in self.blocks:
            x = stage(x)
            features.append(x)
        for rise, skipped in zip(self.rises, features[-2::-1], strict=True):
            x = rise(x, skipped)
        logits: Tensor = self.head(x)
        return logits


class _Tracer(fx.Tracer):
    def is_leaf_module(self, m: nn.Module, module_qualified_name: str) -> bool:
        return isinstance(m, Conv | DoubleSize) or super().is_leaf_module(m, module_qualified_name)


def traced(network: nn.Module) -> fx.GraphModule:
    """The network as a graph of the layers above, with which it shares its weights."""
    return fx.GraphModule(network, _Tracer().trace(network))
