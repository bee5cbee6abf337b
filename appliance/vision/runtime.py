"""The only module that imports the TFLite runtime, under either of its names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

try:
    from ai_edge_litert.interpreter import Interpreter, load_delegate
except ModuleNotFoundError:
    from tflite_runtime.interpreter import Interpreter, load_delegate

__all__ = ["Interpreter", "cpu_interpreter", "load_delegate"]


@contextmanager
def _stderr_closed() -> Iterator[None]:
    """The runtime announces its delegate from C++, which no Python setting silences."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as sink:
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def cpu_interpreter(content: bytes) -> Interpreter:
    with _stderr_closed():
        interpreter = Interpreter(model_content=content, num_threads=1)
        interpreter.allocate_tensors()
    return interpreter
