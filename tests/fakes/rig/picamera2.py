"""On a service's PYTHONPATH, the fake Pi camera. A file says what it sees and how it fares."""

import json
import os
from functools import lru_cache
from pathlib import Path

from tests.fakes.picamera2 import PiCameraRig
from tests.support.stage import Hand, picture

_picture = lru_cache(8)(picture)


def _told(key):
    return json.loads(Path(os.environ["RIG_CAMERA"]).read_text())[key]


class _FileDrivenRig(PiCameraRig):
    model = property(lambda _: "virtual" if _told("present") else None, lambda *_: None)


Picamera2 = (
    _FileDrivenRig(
        scene=lambda _: _picture(tuple(Hand(*hand) for hand in _told("hands"))),
        hung=lambda _: _told("hung"),
    )
    .module()
    .Picamera2
)
