"""Writes LabelMe files, and runs the training commands."""

import base64
import json

import cv2
import numpy as np
from click.testing import CliRunner

from appliance.demo.hands import random_hand

SQUARE = [[10.2, 10.0], [29.0, 9.8], [29.0, 29.0], [10.0, 29.0]]  # 400 pixels


def encoded(picture):
    return base64.b64encode(cv2.imencode(".png", picture)[1]).decode()


def grey(width_px=80, height_px=60, level=90):
    return np.full((height_px, width_px, 3), level, np.uint8)


def shape(points=SQUARE, label="hand", shape_type="polygon", **more):
    return {"label": label, "points": points, "group_id": None, "shape_type": shape_type} | more


def write_label(path, shapes, beside=None, **more):
    """`beside` is the picture to save beside it; without one, the labels are for 80x60."""
    path.parent.mkdir(exist_ok=True)
    if beside is not None:
        cv2.imwrite(str(path.with_suffix(".png")), beside)
    height_px, width_px = (60, 80) if beside is None else beside.shape[:2]
    document = {"version": "5.5.0", "flags": {}, "shapes": shapes, "imageData": None}
    document |= {"imagePath": f"{path.stem}.png", "imageHeight": height_px, "imageWidth": width_px}
    path.write_text(json.dumps(document | more, ensure_ascii=False), "utf-8")
    return path


def write_drawn_hands(folder, count):
    """One labelled hand a picture, its arm leaving by the bottom."""
    for index in range(count):
        sprite = random_hand(np.random.default_rng(1000 + index))
        margins_px = ((40, 0), (100, 188))
        bgra, hand = np.pad(sprite.bgra, (*margins_px, (0, 0))), np.pad(sprite.coverage, margins_px)
        alpha = bgra[..., 3:] / 255
        bgr = (bgra[..., :3] * alpha + (1 - alpha) * (170, 150, 120)).astype(np.uint8)
        outlines, _ = cv2.findContours(hand // 128, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        points = max(outlines, key=len)[:, 0].tolist()
        write_label(folder / f"take{index}.json", [shape(points)], bgr)
    return folder


def succeed(command, *arguments):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def refuse(command, *arguments):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code != 0
    assert 1 <= len(result.stderr.splitlines()) <= 2, result.stderr
    return result.stderr
