"""Convert a float network to a full-integer TFLite model."""

import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
import torch
from numpy.typing import NDArray
from torch import fx, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from appliance.vision.measurement.measurer import LOGIT_LIMIT
from tools.train.common.layers import Conv, DoubleSize, traced


def _convolve(conv: nn.Conv2d, x: Any) -> Any:
    assert conv.bias is not None
    weight, stride, pad = conv.weight.detach().numpy(), conv.stride[0], conv.kernel_size[0] // 2
    padding = "SAME"
    if stride > 1:  # TensorFlow would pad the far side only
        x, padding = tf.pad(x, [[0, 0], [pad, pad], [pad, pad], [0, 0]]), "VALID"
    if conv.groups > 1:
        x = tf.nn.depthwise_conv2d(x, weight.transpose(2, 3, 0, 1), [1, stride, stride, 1], padding)
    else:
        x = tf.nn.conv2d(x, weight.transpose(2, 3, 1, 0), stride, padding)
    return tf.nn.bias_add(x, conv.bias.detach().numpy())


def _doubled(x: Any) -> Any:
    """Bilinear, with old cell n at new cell 2n. The Edge TPU's compilers map this kind."""
    return tf.raw_ops.ResizeBilinear(images=x, size=(2 * x.shape[1], 2 * x.shape[2]))


def _doubled_about_centres(x: Any) -> Any:
    """Bilinear with half-pixel centres, as torch has it, from operations that the compilers map.

    Each of its cells is the mean of a cell of `_doubled` and the one before, in both directions.
    A nearest-neighbour doubling and a wider filter would also do, but XNNPACK does not run those.
    """
    x = _doubled(x)
    kernel = np.zeros((3, 3, x.shape[3], 1), np.float32)
    kernel[:2, :2] = 1 / 4
    means = tf.nn.depthwise_conv2d(x, kernel, [1, 1, 1, 1], "SAME")
    # Half of each mean in the first row and column is padding.
    gains = np.ones(x.shape, np.float32)
    gains[:, 0] *= 2
    gains[:, :, 0] *= 2
    return means * gains


class _InTensorFlow(fx.Interpreter):
    """Replays the torch graph with TensorFlow operations, so that the network is defined once."""

    def call_module(self, target: Any, args: Any, kwargs: Any) -> Any:
        layer, (x,) = self.fetch_attr(target), args
        if isinstance(layer, Conv):
            x = _convolve(fuse_conv_bn_eval(layer.conv, layer.bn), x)
            return tf.nn.relu(x) if layer.relu else x
        if isinstance(layer, nn.Upsample):
            assert (layer.scale_factor, layer.mode) == (2, "bilinear"), layer
            return _doubled_about_centres(x)
        if isinstance(layer, DoubleSize):
            return _doubled(x)
        return _convolve(layer, x)

    def call_function(self, target: Any, args: Any, kwargs: Any) -> Any:
        assert target is operator.add, target
        return tf.add(*args)


def _with_limited_output(network: nn.Module, shape: Sequence[int]) -> Any:
    replay = _InTensorFlow(traced(network))

    def forward(x: Any) -> Any:
        return tf.quantization.fake_quant_with_min_max_args(
            replay.run(x), -LOGIT_LIMIT, LOGIT_LIMIT
        )

    return tf.function(forward, autograph=False).get_concrete_function(tf.TensorSpec(shape))


def quantize(network: nn.Module, inputs: torch.Tensor) -> bytes:
    """`inputs` is a batch of typical ones. They set the range of each tensor."""
    pictures = inputs.permute(0, 2, 3, 1).contiguous().numpy()[:, None].copy()
    # Black and white, so that the input's integers are the picture's own bytes.
    pictures[0, 0, 0, 0, :2] = -1, 127 / 128

    def examples() -> Iterator[list[NDArray[np.float32]]]:
        return ([picture] for picture in pictures)

    function = _with_limited_output(network.eval(), pictures[0].shape)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function], tf.Module())
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = examples
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type, converter.inference_output_type = tf.uint8, tf.int8
    return bytes(converter.convert())
