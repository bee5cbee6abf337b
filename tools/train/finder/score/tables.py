"""The model card's tables, as Markdown."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from appliance.media.pictures import read_picture
from tools.bench.figures import markdown
from tools.train.data import sources
from tools.train.data.parts import Part
from tools.train.data.stock import Photo, labelled_photos
from tools.train.finder.score import conditions, recall
from tools.train.finder.score.overlap import Model, iou

MOST_CONDITION_COST, MOST_QUANTIZATION_COST = 0.03, 0.01
SCENE_PREFIX = 4  # letters of a label file's name, as in ml01018
MOVED_BACK_SIZE = 0.25


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> str:
        return f"{value:.3f}" if isinstance(value, float) else str(value)

    return markdown(header, (map(cell, row) for row in rows)) + "\n"


def _cost(reference: float, score: float, most: float) -> tuple[float, str]:
    return reference - score, f"{most}, {'met' if reference - score <= most else 'missed'}"


def labelled_tables(
    model: Model, float_model: Model | None, photos: Iterable[tuple[str, Photo]]
) -> Iterator[str]:
    by_scene, by_condition, floats = defaultdict(list), defaultdict(list), []
    for name, photo in photos:
        for condition, changed in conditions.altered(photo).items():
            by_condition[condition].append(iou(model, changed))
        by_scene[name[:SCENE_PREFIX]].append(by_condition[conditions.UNALTERED][-1])
        if float_model:
            floats.append(iou(float_model, photo))
    plain = by_condition.pop(conditions.UNALTERED)
    yield table(
        ("Scene", "Pictures", "Mean IoU", "5th percentile"),
        (
            (n, len(s), np.mean(s), np.percentile(s, 5))
            for n, s in (by_scene | {"All": plain}).items()
        ),
    )
    plain_iou = float(np.mean(plain))
    means = {name: float(np.mean(scores)) for name, scores in by_condition.items()}
    yield table(
        ("Condition", "Mean IoU", "Cost", "Goal"),
        (
            (name, score, *_cost(plain_iou, score, MOST_CONDITION_COST))
            for name, score in means.items()
        ),
    )
    if floats:
        float_iou = float(np.mean(floats))
        yield table(
            ("Float IoU", "Int8 IoU", "Cost of quantization", "Goal"),
            [(float_iou, plain_iou, *_cost(float_iou, plain_iou, MOST_QUANTIZATION_COST))],
        )


def set_aside_tables(model: Model, data: Path, cache: Path) -> Iterator[str]:
    """Against the teacher's labels, so only photos in which it outlined a hand take part."""
    by_source, by_band = defaultdict(list), defaultdict(list)
    for source in (*sources.BOXED, *sources.SHARED_BOX, *sources.MASKED):
        for photo in labelled_photos(data, cache, source, set_aside=True):
            if photo.label.max() >= Part.HAND:
                far = conditions.moved_back(photo, MOVED_BACK_SIZE)
                scores = iou(model, photo), iou(model, far)
                by_source[f"`{source}`"].append(scores)
                by_band[conditions.skin_band(photo)].append(scores)
    in_order = {band: by_band[band] for band in conditions.SKIN_BANDS_DEG if band in by_band}
    for title, groups in (("Set-aside source", by_source), ("Measured skin tone", in_order)):
        yield table(
            (title, "Pictures", "Mean IoU", "Mean IoU, moved back to playing size"),
            ((name, len(scores), *np.mean(scores, axis=0)) for name, scores in groups.items()),
        )


def recall_table(model: Model, data: Path, cache: Path) -> str:
    landmarks = json.loads((cache / "landmarks.json").read_bytes())
    found: dict[tuple[str, str], list[list[bool]]] = defaultdict(list)
    for source in (*sources.BOXED, *sources.SHARED_BOX):
        boxes, hand_count = sources.boxes(data, source), 2 if source in sources.SHARED_BOX else 1
        for path in filter(sources.is_set_aside, sources.pictures(data, source)):
            bgr = read_picture(path)
            theirs = [
                recall.box_of(np.array(marks)[:, :2]) for marks in landmarks[sources.key_of(path)]
            ]
            ours = recall.accepted_boxes(model, bgr)
            for box in np.array(boxes.get(path.stem, []), float).reshape(-1, 2, 2):
                hits = [recall.is_found(box, hand_count, each) for each in (ours, theirs)]
                playing = recall.is_playing_size(box, hand_count, bgr)
                for size in ("Playing", "Any") if playing else ("Any",):
                    found[size, f"`{source}`"].append(hits)
                    found[size, "All"].append(hits)
    return table(
        ("Size", "Set-aside source", "Boxes", "Found by this model", "Found by MediaPipe"),
        (
            (
                *key,
                len(found[key]),
                *(f"{n} ({n / len(found[key]):.0%})" for n in np.sum(found[key], 0)),
            )
            for key in sorted(found, reverse=True)
        ),
    )
