"""Cache frames of whole people, whose heads and clothes teach what is not a hand.

Their hands are too small and blurred to label, so a disc round each is marked unknown. Runs in the
benchmark environment, which has MediaPipe.
"""

from itertools import islice
from pathlib import Path

import click
import cv2
import mediapipe
import numpy as np
from tqdm import tqdm

from appliance.media.video import read_video
from tools.train.data import sources
from tools.train.data.parts import Part
from tools.train.data.sprites import write

EVERY_FRAMES = 5
HAND_MARKS = ([15, 17, 19], [16, 18, 20])  # wrist, little finger and index finger of each side
RADIUS_SHARE = 0.075  # of the picture's width


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
def main(data: Path, cache: Path) -> None:
    finder = mediapipe.solutions.pose.Pose(static_image_mode=True)
    folder = cache / "bodies"
    folder.mkdir(parents=True, exist_ok=True)
    for video in tqdm([path for path in sources.videos(data) if not sources.is_set_aside(path)]):
        for number, (frame, _) in enumerate(islice(read_video(video), 0, None, EVERY_FRAMES)):
            body = finder.process(cv2.cvtColor(frame.bgr, cv2.COLOR_BGR2RGB)).pose_landmarks
            if body is None:
                continue
            label = np.zeros(frame.bgr.shape[:2], np.uint8)
            marks = np.array([(mark.x, mark.y) for mark in body.landmark]) * label.shape[::-1]
            for hand in HAND_MARKS:
                x, y = marks[hand].mean(axis=0).astype(int).tolist()
                cv2.circle(
                    label, (x, y), int(RADIUS_SHARE * frame.bgr.shape[1]), int(Part.UNKNOWN), -1
                )
            write(folder / f"{video.stem}_{number}.png", np.dstack([frame.bgr, label]))


if __name__ == "__main__":
    main()
