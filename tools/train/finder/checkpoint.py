"""Open a float checkpoint, and run it as the instrument runs the int8 model."""

from pathlib import Path

import torch
from safetensors import SafetensorError

from appliance.errors import ThereminError
from appliance.media.files import check_input
from appliance.vision.detection.network import Logits, unpack
from appliance.vision.detection.preprocess import brighten, shrink
from appliance.vision.frame import Picture
from tools.train.finder.network import HandNetwork, load, to_input


def read_checkpoint(path: Path) -> HandNetwork:
    check_input(path, "checkpoint")
    try:
        return load(path).eval()
    except (SafetensorError, RuntimeError):
        raise ThereminError(
            f"{path} is not a checkpoint of this network. "
            "Name a hands.safetensors that pretrain or finetune wrote."
        ) from None


class FloatNetwork:
    def __init__(self, checkpoint: Path) -> None:
        self._network = read_checkpoint(checkpoint)

    def __call__(self, bgr: Picture) -> Logits:
        with torch.inference_mode():
            cells = self._network(to_input(torch.from_numpy(brighten(shrink(bgr))[None])))
        return unpack(cells[0].permute(1, 2, 0).numpy(), bgr.shape[0] > bgr.shape[1])
