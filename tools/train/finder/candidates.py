"""Train the network at each depth for a short while, and print accuracy against time."""

import time
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from safetensors.torch import load_file

from appliance.vision.detection.network import Network
from tools.convert.quantize import quantize
from tools.train.common.fit import Plan
from tools.train.data import sources
from tools.train.data.parts import Part
from tools.train.data.public import check_public
from tools.train.data.stock import Photo, labelled_photos, public_stock
from tools.train.finder.network import STAGES, from_imagenet
from tools.train.finder.score import conditions
from tools.train.finder.score.overlap import mask_iou
from tools.train.finder.score.tables import MOVED_BACK_SIZE, table
from tools.train.finder.training import fit_finder, typical_scenes


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("runs", type=click.Path(file_okay=False, path_type=Path))
@click.option("--steps", type=click.IntRange(1), default=300, show_default=True)
def main(data: Path, cache: Path, runs: Path, steps: int) -> None:
    check_public(data, cache)
    stock = public_stock(data, cache)
    photos = [
        conditions.moved_back(photo, MOVED_BACK_SIZE)
        for source in (*sources.BOXED, *sources.SHARED_BOX)
        for photo in labelled_photos(data, cache, source, set_aside=True)
        if photo.label.max() >= Part.HAND
    ]
    rows = []
    for stages in range(2, STAGES + 1):
        torch.manual_seed(0)
        network, run = from_imagenet(stages), runs / f"{stages}-stages"
        network.load_state_dict(load_file(fit_finder(network, stock, Plan(steps, 0.008, 0.5), run)))
        (run / "hands.tflite").write_bytes(quantize(network, typical_scenes(stock)))
        model = Network(str(run / "hands.tflite"))
        mean_iou = np.mean([_raw_iou(model, photo) for photo in photos])
        began_s = time.thread_time()
        for photo in photos:
            model(photo.bgr)
        run_ms = 1000 * (time.thread_time() - began_s) / len(photos)
        weights = sum(weight.numel() for weight in network.parameters())
        rows.append((stages, f"{weights:,}", f"{run_ms:.1f}", mean_iou))
    click.echo(table(("Stages", "Weights", "CPU ms a run", f"IoU on {len(photos)} photos"), rows))


def _raw_iou(model: Network, photo: Photo) -> float:
    """Of the mask as it comes: after so little training, no hand is sure enough to be accepted."""
    return mask_iou(cv2.resize(model(photo.bgr).hand, photo.label.shape[::-1]), photo)


if __name__ == "__main__":
    main()
