"""Check each operation and tensor of a TFLite model against the Edge TPU's published rules."""

import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ai_edge_litert import schema_py_generated as schema

from appliance.errors import ThereminError

COMPILED = "edgetpu-custom-op"
MAPPED = {"ADD", "CONV_2D", "DEPTHWISE_CONV_2D", "LOGISTIC", "MUL", "PAD", "QUANTIZE"}
MAPPED |= {"RELU", "RELU6", "RESHAPE"}
MAPPED_WITHOUT_ACTIVATION = {"AVERAGE_POOL_2D", "CONCATENATION", "MAX_POOL_2D"}
# Half-pixel centres make either resize version 3, which compilers 14.1 and 15.0 leave on the CPU.
NEWEST_MAPPED_RESIZE = 2
_RESIZE_DOUBT = "is of the kind that is mapped, unless the compiler finds it too large"
DOUBTFUL = {
    "RESIZE_BILINEAR": _RESIZE_DOUBT,
    "RESIZE_NEAREST_NEIGHBOR": _RESIZE_DOUBT,
    "TRANSPOSE_CONV": "is listed as supported, but often fails to compile",
}
_OPERATIONS = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
_TYPES = {code: name.lower() for name, code in vars(schema.TensorType).items() if name.isupper()}


@dataclass
class Review:
    operations: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)  # the compiler would not map these
    doubts: list[str] = field(default_factory=list)  # only the compiler can tell

    def lines(self) -> list[str]:
        counts = ", ".join(f"{count} {name}" for name, count in self.operations.most_common())
        return [
            f"Checked {self.operations.total()} operations against the Edge TPU's rules: {counts}.",
            *([f"Fault: {fault}." for fault in self.faults] or ["None breaks a rule."]),
            *(f"Doubt: {doubt}." for doubt in self.doubts),
        ]


def review(content: bytes, origin: Path) -> Review:
    """`origin` is the file to blame if the content is no model."""
    try:
        if schema.Model.ModelBufferHasIdentifier(content, 0):
            return _review(schema.ModelT.InitFromPackedBuf(content))
    except (struct.error, IndexError, KeyError, TypeError, ValueError):
        pass  # flatbuffers has no error of its own for a damaged file
    raise ThereminError(f"{origin} is not a TFLite model, or is cut short. Name a whole .tflite.")


def _review(model: Any) -> Review:
    found = Review()
    if len(model.subgraphs) != 1:
        found.faults.append(f"it has {len(model.subgraphs)} graphs, and control flow is not mapped")
    graph = model.subgraphs[0]
    for number, operation in enumerate(graph.operators):
        code = model.operatorCodes[operation.opcodeIndex]
        # Older converters fill only the deprecated field.
        builtin = _OPERATIONS[max(code.builtinCode, code.deprecatedBuiltinCode)]
        name = code.customCode.decode() if code.customCode else builtin
        found.operations[name] += 1
        shape = _spelt(graph.tensors[operation.outputs[0]].shape)
        title = f"operation {number}, {name} version {code.version} to {shape},"
        if name.startswith("RESIZE_") and code.version > NEWEST_MAPPED_RESIZE:
            found.faults.append(f"{title} would stay on the CPU, with all that follows it")
        elif name in DOUBTFUL:
            found.doubts.append(f"{title} {DOUBTFUL[name]}")
        else:
            faults = _operation_faults(name, operation.builtinOptions)
            found.faults += [f"{title} {fault}" for fault in faults]
    for number, tensor in enumerate(graph.tensors):
        faults = _tensor_faults(tensor, constant=model.buffers[tensor.buffer].data is not None)
        found.faults += [f"tensor {number}, {_spelt(tensor.shape)}, {fault}" for fault in faults]
    return found


def _operation_faults(name: str, options: Any) -> Iterator[str]:
    if name not in MAPPED | MAPPED_WITHOUT_ACTIVATION:
        yield "is not among the operations known to be mapped"
    elif name in MAPPED_WITHOUT_ACTIVATION and options.fusedActivationFunction:
        yield "has a fused activation"
    elif name.endswith("CONV_2D") and options.dilationWFactor != options.dilationHFactor:
        yield "has unequal dilations"


def _tensor_faults(tensor: Any, constant: bool) -> Iterator[str]:
    kind = _TYPES[tensor.type]
    if constant and kind == "int32":  # biases, paddings and sizes
        return
    if kind not in ("int8", "uint8"):
        yield f"is {kind}, not 8-bit"
    elif tensor.quantization is None or tensor.quantization.scale is None:
        yield "has no quantization scale"
    if tensor.shapeSignature is not None and min(tensor.shapeSignature, default=0) < 0:
        yield "has a dynamic shape"
    if not constant and tensor.shape is not None and any(size > 1 for size in tensor.shape[:-3]):
        yield "has a batch of more than one"


def _spelt(shape: Any) -> str:
    return "x".join(map(str, () if shape is None else shape)) or "a scalar"
