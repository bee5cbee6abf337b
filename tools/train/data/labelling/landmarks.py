"""Find wrists and knuckles in the training photos, so that every label ends at the same place.

Runs in the benchmark environment, which has MediaPipe.
"""

import json
from pathlib import Path

import click
import cv2
import mediapipe
import numpy as np
from tqdm import tqdm

from tools.train.data import sources
from tools.train.data.sprites import read


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
def main(data: Path, cache: Path) -> None:
    finder = mediapipe.solutions.hands.Hands(static_image_mode=True, min_detection_confidence=0.4)
    found = {}
    for path in tqdm(sources.pictures(data, *sources.HANDS)):
        bgr = read(path, cv2.IMREAD_COLOR)
        # The palm detector misses hands that fill the picture.
        pad_px = 0 if sources.source_of(path).endswith("webcam") else len(bgr) // 4
        rgb = np.pad(bgr[..., ::-1], ((pad_px, pad_px), (pad_px, pad_px), (0, 0)))
        # Depth comes in the same unit as x, so that the bones' lengths can be measured.
        scale_px, corner_px = np.array(rgb.shape)[[1, 0, 1]], (pad_px, pad_px, 0)
        found[sources.key_of(path)] = [
            (np.array([(p.x, p.y, p.z) for p in hand.landmark]) * scale_px - corner_px).tolist()
            for hand in finder.process(rgb).multi_hand_landmarks or ()
        ]
    cache.mkdir(parents=True, exist_ok=True)
    (cache / "landmarks.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main()
