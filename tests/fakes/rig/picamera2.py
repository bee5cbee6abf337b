"""On a service's PYTHONPATH, this is the Pi camera. The file RIG_CAMERA sets scene and faults."""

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
