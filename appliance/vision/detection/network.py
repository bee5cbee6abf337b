"""Run the int8 network that finds hands in the whole frame.

The network takes 256x192 RGB bytes. Each cell of its 64x48 output holds five logits: a 2x2 block of
the hand mask, row by row, and whether the cell lies in the middle of a palm.
"""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.errors import ThereminError
from appliance.vision.detection.preprocess import INPUT_SIZE, brighten, shrink
from appliance.vision.frame import Picture
from appliance.vision.runtime import cpu_interpreter

INPUT_SHAPE = (1, INPUT_SIZE[1], INPUT_SIZE[0], 3)
OUTPUT_SHAPE = (1, INPUT_SIZE[1] // 4, INPUT_SIZE[0] // 4, 5)
MOST_MODEL_BYTES = 100_000_000
_CURE = "Clear vision.model for the shipped one, or make one as docs/training.md describes."


@dataclass(frozen=True)
class Logits:
    """Two maps that each cover the whole picture, the right way up."""

    hand: NDArray[np.float32]
    palm: NDArray[np.float32]


def unpack(cells: NDArray[np.float32], portrait: bool) -> Logits:
    rows, columns, _ = cells.shape
    blocks = cells[..., :4].reshape(rows, columns, 2, 2)
    maps = blocks.transpose(0, 2, 1, 3).reshape(2 * rows, 2 * columns), cells[..., 4]
    return Logits(*(np.ascontiguousarray(plane.T if portrait else plane) for plane in maps))


def pixels_for(bgr: Picture) -> NDArray[np.uint8]:
    """The network's input tensor."""
    return np.asarray(cv2.cvtColor(brighten(shrink(bgr)), cv2.COLOR_BGR2RGB), np.uint8)[None]


def _read(model: str) -> bytes:
    source = Path(model).expanduser() if model else files("theremin_models") / "hands.tflite"
    try:
        with source.open("rb") as file:
            return file.read(MOST_MODEL_BYTES)
    except OSError as error:
        raise ThereminError(f"Cannot read the model {model!r}: {error.strerror}. {_CURE}") from None


class Network:
    def __init__(self, model: str = "") -> None:
        """`model` is the path of a .tflite file, or empty for the shipped one."""
        self.content = _read(model)
        try:
            self._interpreter = cpu_interpreter(self.content)
        except (ValueError, RuntimeError):
            message = f"{model!r} is not a TFLite model that runs on a CPU. {_CURE}"
            raise ThereminError(message) from None
        ends = self._interpreter.get_input_details() + self._interpreter.get_output_details()
        kinds = [(tuple(end["shape"]), end["dtype"]) for end in ends]
        if kinds != [(INPUT_SHAPE, np.uint8), (OUTPUT_SHAPE, np.int8)]:
            raise ThereminError(f"{model!r} is not an int8 hand-segmentation model. {_CURE}")
        self._input, self._output = (end["index"] for end in ends)
        self._scale, self._zero = ends[1]["quantization"]

    def __call__(self, bgr: Picture) -> Logits:
        return self.logits(self.cells(pixels_for(bgr)), bgr)

    def cells(self, pixels: NDArray[np.uint8]) -> NDArray[np.int8]:
        """The step that a Coral can take over."""
        self._interpreter.set_tensor(self._input, pixels)
        self._interpreter.invoke()
        return self._interpreter.get_tensor(self._output)

    def logits(self, cells: NDArray[np.int8], bgr: Picture) -> Logits:
        values = (cells[0].astype(np.float32) - self._zero) * np.float32(self._scale)
        return unpack(values, bgr.shape[0] > bgr.shape[1])
