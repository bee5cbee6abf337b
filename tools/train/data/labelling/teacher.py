"""Label the training photos with a box-prompted teacher, once, into the cache.

Each label is a picture of `Part` codes. Photos whose masks fail the checks keep their boxes as
"unknown", so that they still teach what is not a hand.
"""

import json
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm
from transformers import Sam2Config, Sam2Model

from appliance.vision.frame import Picture
from tools.train.common.precision import fast_floats
from tools.train.data import sources
from tools.train.data.parts import KNUCKLE, WRIST, Part, split_at_wrist
from tools.train.data.sprites import read, write

TEACHER = "facebook/sam2.1-hiera-tiny"
# The hands are under 300 px across, so the teacher's native 1024 px would take seven times as long
# to show it nothing more. At 256 px it webs fingers together.
CROP_PX = 384
LEAST_SCORE = 0.8
# Neighbouring frames in these are nearly alike.
STRIDES = {"subhi_webcam": 2, "hands_backs": 2, "bisindo_webcam": 3, "hands_tiwari": 2}
Points = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Teacher:
    def __init__(self) -> None:
        config = Sam2Config.from_pretrained(TEACHER)
        config.prompt_encoder_config.image_size = CROP_PX
        config.vision_config.backbone_feature_sizes = [[CROP_PX // n] * 2 for n in (4, 8, 16)]
        self._model = Sam2Model.from_pretrained(TEACHER, config=config).eval()

    @torch.inference_mode()
    def mask(self, bgr: Picture, boxes: list[Points]) -> Mask | None:
        """The mean answer to several boxes round one hand, or None if the teacher is unsure."""
        box = boxes[0]
        zoom = CROP_PX / (1.3 * np.ptp(box, axis=0).max())
        shift = CROP_PX / 2 - zoom * box.mean(axis=0)
        to_crop = np.c_[zoom * np.eye(2), shift]
        crop = cv2.warpAffine(
            bgr, to_crop, (CROP_PX, CROP_PX), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        rgb = (crop[..., ::-1] / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        with fast_floats():
            answer = self._model(
                pixel_values=torch.tensor(rgb).float().permute(2, 0, 1)[None],
                input_boxes=torch.tensor(np.array(boxes) * zoom + shift).float().reshape(1, -1, 4),
                multimask_output=False,
            )
        if answer.iou_scores.max() < LEAST_SCORE:
            return None
        logits = cv2.resize(answer.pred_masks[0, :, 0].float().mean(0).numpy(), (CROP_PX, CROP_PX))
        # Shaded fingers score just under zero, in speckles.
        logits = cv2.GaussianBlur(logits, (0, 0), 2) + 0.25
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(logits, to_crop, bgr.shape[1::-1], flags=flags, borderValue=-9) > 0


def bounds(points: Points, margin: float = 0) -> Points:
    margin_px = margin * np.ptp(points, axis=0).max()
    return np.array([points.min(axis=0) - margin_px, points.max(axis=0) + margin_px])


def holds(box: Points, points: Points) -> bool:
    return bool(((points >= box[0]) & (points <= box[1])).all(axis=1).mean() > 0.7)


def covers(mask: Mask, marks: Points) -> bool:
    """Whether the mask has every finger, and nothing far from the skeleton."""
    palm_px = np.ptp(marks, axis=0).max() / 2
    gap_px = cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 3)
    x, y = np.clip(marks, 0, np.array(mask.shape[::-1]) - 1).astype(int).T
    hull = cv2.convexHull(marks.astype(np.int32))
    beyond = cv2.fillConvexPoly(np.ones(mask.shape, np.uint8), hull, 0)
    stray = cv2.distanceTransform(beyond, cv2.DIST_L2, 3)[mask] > 0.45 * palm_px
    return bool(mask.any() and gap_px[y, x].max() < 0.12 * palm_px and stray.mean() < 0.03)


def paint(label: Picture, limb: Mask | None, box: Points, marks: Points | None) -> None:
    if limb is not None:
        hand = limb if marks is None else split_at_wrist(limb, marks)
        if marks is None or covers(hand, marks):
            label[limb & (label == Part.NOTHING)] = Part.ARM
            label[hand] = max(Part.HAND, label.max() + 1)
            return
    (x0, y0), (x1, y1) = np.maximum(bounds(box, 0.08), 0).astype(int)
    label[y0:y1, x0:x1] = np.maximum(label[y0:y1, x0:x1], Part.UNKNOWN)


def label_boxed(
    teacher: Teacher, bgr: Picture, boxes: list[Points], hands: list[Points], shared: bool
) -> Picture:
    label = np.zeros(bgr.shape[:2], np.uint8)
    for marks in hands:
        # The prompts reach past the wrist, so that the wrist is cut in one way for every source.
        arm = marks[WRIST] - marks[KNUCKLE]
        prompts = [
            bounds(np.vstack([bounds(marks, margin), marks[WRIST] + reach * arm]))
            for margin, reach in ((0.08, 0.5), (0.06, 0.9), (0.11, 0.7))
        ]
        paint(label, teacher.mask(bgr, prompts), bounds(marks, 0.1), marks)
    for box in boxes:
        found = sum(holds(bounds(box, 0.1), marks) for marks in hands)
        if not found and not shared:
            paint(label, teacher.mask(bgr, [box]), box, None)
        elif (shared and found < 2) or (label == Part.UNKNOWN).any():
            paint(label, None, box, None)
    return label


def label_masked(limbs: Mask, hands: list[Points]) -> Picture:
    """These sources have masks already, but with the forearm in them."""
    label = np.where(limbs, Part.UNKNOWN, Part.NOTHING).astype(np.uint8)
    count, numbered = cv2.connectedComponents(limbs.astype(np.uint8))
    for limb in (numbered == number for number in range(1, count)):
        for marks in hands:
            if covers(split_at_wrist(limb, marks), marks):
                label[limb] = Part.NOTHING
                paint(label, limb, bounds(marks), marks)
                break
    return label


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path, cache: Path) -> None:
    landmarks = json.loads((cache / "landmarks.json").read_bytes())
    boxes = {name: sources.boxes(data, name) for name in sources.BOXED + sources.SHARED_BOX}
    (cache / "labels").mkdir(exist_ok=True)
    teacher = Teacher()
    boxes |= {name: {} for name in sources.UNBOXED}
    photos = [p for name in boxes for p in sources.pictures(data, name)[:: STRIDES.get(name, 1)]]
    # Shuffled, so that training can start on a part of the labels and still see every source.
    shuffled = [photos[index] for index in np.random.default_rng(0).permutation(len(photos))]
    for path in tqdm(sources.pictures(data, *sources.MASKED) + shuffled):
        source, key = sources.source_of(path), sources.key_of(path)
        target = cache / "labels" / f"{key}.png"
        hands = [np.array(marks)[:, :2] for marks in landmarks[key]]
        if target.exists() or (source in sources.UNBOXED and not hands):
            continue
        if source in sources.MASKED:
            mask = data / source / sources.MASKED[source] / f"{path.stem}.png"
            label = label_masked(read(mask, cv2.IMREAD_GRAYSCALE) > 127, hands)
        else:
            drawn = [np.reshape(box, (2, 2)) * 1.0 for box in boxes[source].get(path.stem, [])]
            shared = source in sources.SHARED_BOX
            label = label_boxed(teacher, read(path, cv2.IMREAD_COLOR), drawn, hands, shared)
        write(target, label)


if __name__ == "__main__":
    main()
