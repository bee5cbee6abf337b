"""Rescale a network's channels, so that 8 bits hold each of them well. Its results stay the same.

All the channels of a tensor share one range, so a single large channel leaves the others a few
levels each. The rounding errors then differ from frame to frame, and are heard as jitter.
"""

from typing import Any

import torch
from torch import Tensor, fx, nn

from tools.train.common.layers import Conv, traced

# Of the way to equal ranges, in logarithms. The rest spares the next layer's 8-bit weights.
EQUALISED_SHARE = 0.75
SMALLEST_SHARE = 0.05  # of the usual channel's range; a smaller channel is nearly unused


class _Ranges(fx.Interpreter):
    """Runs a graph, and keeps the largest magnitude in each channel of each of its tensors."""

    def __init__(self, graph: fx.GraphModule) -> None:
        super().__init__(graph)
        self.largest: dict[fx.Node, Tensor] = {}

    def run_node(self, n: fx.Node) -> Any:
        tensor = super().run_node(n)
        self.largest[n] = tensor.abs().amax((0, 2, 3))
        return tensor


@torch.no_grad()
def equalise(network: nn.Module, inputs: Tensor) -> None:
    """In place. `inputs` is a batch of typical ones."""
    graph = traced(network.eval())
    ranges = _Ranges(graph)
    ranges.run(inputs)
    layers = {
        node: layer
        for node in graph.graph.find_nodes(op="call_module")
        if isinstance(layer := graph.get_submodule(node.target), Conv | nn.Conv2d)
    }
    # Tensors that are added or resized carry the same channels, and must be scaled together.
    groups = {node: {node} for node, layer in layers.items() if isinstance(layer, Conv)}
    for node in graph.graph.nodes:
        if node not in layers and node.op.startswith("call"):
            joined = {node}.union(*(groups[source] for source in node.all_input_nodes))
            groups.update(dict.fromkeys(joined, joined))
    for group in dict.fromkeys(map(frozenset, groups.values())):
        largest = torch.stack([ranges.largest[node] for node in group]).amax(0)
        usual = largest[largest > 0].median()
        gains = (usual / largest.clamp_min(SMALLEST_SHARE * usual)) ** EQUALISED_SHARE
        for node in group:
            if isinstance(maker := layers.get(node), Conv):
                maker.bn.weight *= gains
                maker.bn.bias *= gains
            for user in layers.keys() & node.users:
                conv = layer.conv if isinstance(layer := layers[user], Conv) else layer
                conv.weight /= gains.reshape((-1, 1, 1, 1) if conv.groups > 1 else (1, -1, 1, 1))
